/* What loggers, launchers and mailers put in front of a message, in any order and number. */
#pragma once

#include "base/map.h"
#include "decoders/log/ascii.h"
#include "decoders/log/prefix/last_header.h"
#include "decoders/log/template/template.h"

struct log_prefix {
    struct event origin;
    struct last_header *last_header; /* or NULL */
    const char *start;               /* past mail quoting */
    const char *message;
    uint64_t stream;              /* the host and rank that loggers and launchers name; 0 for none */
    struct timestamp yearless;    /* its month is 0 unless origin.time still needs a year */
    struct timestamp inner_stamp; /* one without a year, behind the whole one that gave origin.time */
    const char *bare_stamp;       /* where a stamp without brackets begins and ends */
    const char *bare_stamp_end;
    bool prefixed;    /* by more than mail quoting */
    bool from_kernel; /* by its own time stamp, level or syslog tag */
    bool names_device;
    bool unreadable_date; /* it has one, in a spelling that we do not know */
};

/* What the start of a file shows about all its lines. */
struct prefix_hints {
    bool labelled; /* they begin with "host: " or "rank: " */
    bool listed;   /* they begin with a bullet */
    bool numbered; /* they begin with their number, from cat -n or grep -n */
    bool headed;   /* any line may be a heading, so none is skipped */
    bool headings_name_hosts;
    bool prompts_name_hosts; /* dmesg was run on several */
    bool newest_first;
    bool stamped_late; /* the outer of two stamps says when old lines were collected or shown */
};

/*
 * Adds to `prefix`, which the caller zeroes or fills from an enclosing record, and sets the subject's
 * message starts.
 */
void prefix_read(struct log_prefix *prefix, struct subject *subject, struct prefix_hints hints,
                 struct scratch *scratch);

static inline void prefix_set_hashed_host(struct log_prefix *prefix, const char *host, uint64_t hash)
{
    /* Every host may call itself that. */
    if (!prefix->origin.host || !skip_prefix(host, "localhost"))
        prefix->origin.host = host;
    prefix->stream = prefix->stream * 31 + hash;
}

static inline void prefix_set_host(struct log_prefix *prefix, const char *host)
{
    prefix_set_hashed_host(prefix, host, map_hash(host, strlen(host)));
}

/* Whether a prefix begins here that no message of a driver has inside it. */
bool prefix_is_at(const char *text);
/* Past "> > ". */
const char *prefix_skip_quoting(const char *text);
/* Past "node01: " or " 12: ", or NULL. */
const char *prefix_skip_label(const char *text);
