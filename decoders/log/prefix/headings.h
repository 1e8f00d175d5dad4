/* Lines that say whose output follows, in a file that holds the output of several hosts. */
#pragma once

#include "decoders/log/prefix/prefix.h"

enum heading_kind {
    HEADING_NONE,
    HEADING_HOST,   /* from Ansible or pssh */
    HEADING_PROMPT, /* a shell's, with its host */
    HEADING_TITLE,  /* a lone name or a file's, which need not be a host's */
};

struct heading {
    enum heading_kind kind;
    const char *name;
    int length;
    const char *rest; /* of its line */
};

struct heading heading_read(const char *text);
/* Whether the line is the row of dashes above or below a name, from clush -b or dshbak. */
bool heading_is_dashes(const char *text);

/* Looks for headings in the sample of a file. A zeroed one is ready for use. */
struct heading_survey {
    size_t lines;
    bool follows_heading;
    bool has_tool_heading;
    bool begins_with_heading; /* above a stamped line */
    bool names_hosts;
    uint64_t dmesg_host; /* a hash of the last prompt's at which dmesg was run */
    bool has_dmesg_of_several;
};

void heading_survey_add(struct heading_survey *survey, const char *text);
/* `whole` says that the sample is all of the file. */
void heading_survey_conclude(const struct heading_survey *survey, bool whole, struct prefix_hints *hints);
