/* Lines in which a logger speaks of other lines: boot marks, headings that name a host, and repeats. */
#pragma once

#include "decoders/log/files/log_file.h"
#include "decoders/log/lines/line.h"
#include "decoders/log/prefix/prefix.h"

/* A template whose anchors are in every such line. */
#define NOTICE_ANCHORS "-- Reboot --|-- Boot |last message repeated|---------------|rdmadiag: SIMULATED LOG"

/* What they have said so far in one file. Release it with strbuf_deinit(&last_known). */
struct notices {
    const char *file;
    bool simulated;         /* the file came from rdmadiag replay */
    char boot_id[40];       /* from journalctl's "-- Boot ID --" */
    char section_host[256]; /* from the heading over a host's lines */
    uint64_t title;         /* a hash of the last heading that need not be a host's, or 0 */
    char heading[256];
    int heading_progress;     /* how many of a heading's three lines have been seen */
    struct strbuf last_known; /* the line that "last message repeated" would mean */
    int64_t last_known_number;
};

enum notice {
    NOTICE_NONE,     /* an ordinary line */
    NOTICE_TAKEN,    /* nothing is left to do */
    NOTICE_NEW_HOST, /* the lines that follow are another host's */
    NOTICE_REBOOT,
    NOTICE_REPEAT, /* the line and its prefix are now those of the message that is repeated */
};

void notices_begin(struct notices *notices, const struct log_file *file);
/* Starts a line's prefix with what the notices before it said. */
void notices_start_prefix(const struct notices *notices, struct log_prefix *prefix, int64_t number);
/* For each line of a file that may have headings. Returns whether this line and the next are another host's. */
bool notices_read_heading(struct notices *notices, const char *text, struct prefix_hints hints);
/* For a line with one of the anchors, and for any while notices_need_every_line(). */
enum notice notices_read(struct notices *notices, struct line *line, struct log_prefix *prefix,
                         struct prefix_hints hints);
/* A rule knew this line, so a repeat of it would matter. */
void notices_remember(struct notices *notices, const struct line *line, const struct log_prefix *prefix);

static inline bool notices_need_every_line(const struct notices *notices)
{
    return notices->heading_progress != 0;
}
