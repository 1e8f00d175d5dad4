#include "cli/report/snapshot.h"

#include "base/text.h"
#include "cli/report/state.h"

void report_saved_snapshot(struct output *output, const struct state *state, const char *path)
{
    emit_string(output, "file", NULL, path);
    emit_object_begin(output, "counts");
    for (enum section section = 0; section < SECTION_GAPS; section++)
        emit_int(output, section_types[section].key, NULL, some_int((int64_t)state->sections[section].count));
    emit_object_end(output);
    emit_text(output, STYLE_PLAIN, "Saved %s: %zu device%s, %zu QP%s, %zu connection%s and %s kernel log.", path,
              state->devices.count, text_plural(state->devices.count), state->qps.count, text_plural(state->qps.count),
              state->connections.count, text_plural(state->connections.count), state->kernel_log ? "the" : "no");
    report_gaps(output, state, ALL_SECTIONS);
}
