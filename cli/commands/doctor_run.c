#include "cli/commands/doctor_run.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "decoders/log/decoder.h"
#include "diagnosis/diagnosis.h"
#include "model/snapshot.h"

bool source_report_damage(const struct state *state)
{
    const char *last = NULL;
    for (size_t i = 0; i < state->gaps.count; i++) {
        const struct state_gap *gap = state->gaps.items[i];
        if (text_equal(gap->section, GAP_FILE) && !text_equal(gap->cause, last)) {
            report_problem("%s: %s", text_or(gap->subject, "the file"), text_or(gap->cause, "it is damaged"));
            last = text_or(gap->cause, "");
        }
    }
    return last != NULL;
}

static bool diagnose_log(struct diagnosis *diagnosis, const struct state *state, const char *file, struct error *error)
{
    if (!*state->kernel_log)
        return true;
    struct log_decoder_options options = {
        .sink = diagnosis_sink(diagnosis), .host = state->identity.host, .boot_id = state->identity.boot_id};
    struct log_decoder *decoder = log_decoder_create(&options, error);
    if (!decoder)
        return false;
    log_decoder_read_memory(decoder, text_or(file, STATE_LOG_NAME), state->kernel_log, strlen(state->kernel_log));
    log_decoder_destroy(decoder);
    return true;
}

bool doctor_run_checks(struct doctor_run *run, const struct state *state, const struct site *site, struct opt_int pid,
                       struct error *error)
{
    struct check_input input = {.state = state,
                                .site = site,
                                .pid = pid,
                                .expected = run->expected,
                                .is_elsewhere = run->is_elsewhere,
                                .file = run->file};
    if (state->kernel_log) {
        run->diagnosis = diagnosis_create(site);
        const char *file = run->is_elsewhere ? text_or(run->file, "-") : NULL;
        if (!diagnose_log(run->diagnosis, state, file, error))
            return false;
        diagnosis_add_state(run->diagnosis, &(struct state_source){.state = state, .file = file, .pid = pid});
        input.findings = run->findings = diagnosis_finish(run->diagnosis);
    }
    checks_run(&run->results, &input);
    return !interrupt_pending() || FAIL(error, ERROR_INTERRUPTED, "interrupted");
}

void doctor_run_deinit(struct doctor_run *run)
{
    check_results_deinit(&run->results);
    diagnosis_destroy(run->diagnosis);
    *run = (struct doctor_run){0};
}
