/* One run of `diagnose`, `log` or `dmesg`: the decoder, the filters, and diagnosis or a listing at the far end. */
#pragma once

#include "cli/args/event_filter.h"
#include "cli/output/progress.h"
#include "cli/report/leftovers.h"
#include "cli/sources/paste.h"
#include "diagnosis/diagnosis.h"
#include "diagnosis/history/host_facts.h"
#include "live/follow/kmsg.h"
#include "vendor_tables/site.h"

struct log_reading {
    struct invocation *call;
    struct log_decoder *decoder;
    const struct kmsg *kmsg; /* set while the running kernel's buffer is being read */

    struct site site;
    struct diagnosis *diagnosis;
    struct event_filter filter;
    const char *device;
    struct boot *device_names; /* joins an adapter's names, for listing its events */
    bool lists_events;
    bool lists_unrecognized;
    bool checks;
    uint64_t selected; /* events that passed the filters */
    bool device_seen;
    struct progress progress;
    struct leftovers leftovers;

    bool weighs_states;               /* failed checks are incidents, and the report lists the checks */
    const struct state *log_owner;    /* set while a state's own kernel log is being read */
    struct map state_log_lines;       /* so that a copy of such a log among the inputs counts once */
    struct log_statistics read_twice; /* a sosreport's dmesg is its state's log and one of its files */
    ARRAY_OF(struct state *) states;
    struct paste_evidence tool_output;
    bool input_lost;
};

/* Adds `part` to `total`, or with a `sign` of -1 takes it away. */
void log_statistics_add(struct log_statistics *total, const struct log_statistics *part, int sign);

/* `reading` must stay where it is. Deinit it even after a failure. */
bool log_reading_init(struct log_reading *reading, struct invocation *call, struct error *error);
void log_reading_deinit(struct log_reading *reading);
/* Reads the state's own kernel log, if `with_log`, and weighs the state. It must outlast the reading. */
void log_reading_add_state(struct log_reading *reading, struct state_source source, bool with_log);
/* Takes `*state` over, and leaves it zeroed. */
const struct state *log_reading_keep_state(struct log_reading *reading, struct state *state);
/* Prints the report, unless lines were listed instead. */
enum exit_status log_reading_finish(struct log_reading *reading);
