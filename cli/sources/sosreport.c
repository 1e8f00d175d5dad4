#include "cli/sources/sosreport.h"

#include "base/lines.h"
#include "cli/sources/paste.h"
#include "decoders/sosreport/sosreport.h"
#include "live/sysfs/devices.h"
#include "live/sysfs/host.h"
#include "live/sysfs/process.h"
#include "model/snapshot.h"

/* contrib/rdmadiag-collect lists the steps that it gave up on. */
static void note_unfinished_steps(const struct tree *tree, struct state *state)
{
    char *rest = tree_text(tree, &state->arena, "/sos_commands/infiniband/unfinished");
    for (const char *step; (step = lines_next(&rest));) {
        struct error error;
        error_set(&error, ERROR_TRUNCATED, "%s gave the collector no answer in time", step);
        state_add_gap(state, GAP_FILE, NULL, &error, "Look in the kernel's log for stalled firmware or a hung task.");
    }
}

void sosreport_load_tree(const struct tree *tree, struct state *state)
{
    /* sos itself copies /sys/class/infiniband only where a site's or vendor's plugin asks. */
    struct error no_copy;
    sysfs_read_state(tree, ALL_SECTIONS, state, &no_copy);
    sosreport_read_layout(tree, state);
    sysfs_read_connections(tree, state);
    host_facts_read(tree, state, false);
    host_counters_read(tree, state, false);
    process_facts_read_all(tree, state);
    sosreport_read_details(tree, state);
    note_unfinished_steps(tree, state);
}

bool sosreport_load(const char *path, bool takes_paste, struct state *state, struct error *error)
{
    CLEANUP(sosreport_close) struct sosreport report = {.takes_any_file = takes_paste};
    if (!sosreport_open(&report, path, error))
        return false;
    if (!report.tree && !snapshot_probe_bytes(report.lone_file.bytes, report.lone_file.length))
        return paste_load_state(path, &report.lone_file, state, error);
    if (!report.tree)
        return snapshot_parse(path, report.lone_file.bytes, report.lone_file.length, state, error);
    sosreport_load_tree(report.tree, state);
    if (report.damage.kind != ERROR_NONE)
        state_add_gap(state, GAP_FILE, path, &report.damage, "Copy the archive again.");
    return true;
}
