/* What doctor, snapshot and diff share: gathering everything about a host, and judging it. */
#pragma once

#include "cli/source.h"
#include "diagnosis/checks/checkup.h"
#include "vendor_tables/site.h"

#define PID_OPTION \
    { \
        .name = "pid", .value_name = "PID", .help = "judge by this process's memlock limit and NCCL or UCX settings" \
    }
#define INTERVAL_OPTION \
    { \
        .name = "interval", .value_name = "SECONDS", \
        .help = "how long to watch the counters (default 1; 0 reads them once)" \
    }

/* As source_init(), and of this host also the facts, the counters' rise and the kernel log. Reads --pid and --interval.
 */
bool source_init_whole(struct source *source, const struct invocation *call, struct error *error);
/* Reports on standard error what was lost of a damaged file. Whether anything was. */
bool source_report_damage(const struct state *state);

/* Empty when zeroed. */
struct examination {
    struct diagnosis *diagnosis;
    const struct findings *findings; /* NULL without a kernel log */
    struct checkup checkup;
};

bool examination_run(struct examination *examination, const struct state *state, const struct site *site,
                     struct opt_int pid, struct error *error);
void examination_deinit(struct examination *examination);
