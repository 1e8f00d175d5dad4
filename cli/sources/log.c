#include "cli/sources/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/args/options.h"
#include "cli/output/redact.h"
#include "cli/report/event.h"
#include "cli/report/log.h"
#include "cli/report/suspects.h"
#include "cli/sources/hosts_file.h"
#include "cli/sources/kernel_changelog.h"
#include "cli/sources/site_file.h"

enum { GIBIBYTE_SHIFT = 30, MOST_GIBIBYTES = 1 << 30 };

static bool is_on_device(struct log_reading *reading, const struct event *event)
{
    if (!reading->device)
        return true;
    if (!reading->device_names)
        reading->device_names = boot_create(event);
    const struct device_track *device = boot_learn(reading->device_names, event, &(struct log_time){0});
    return device && adapter_is_named(&device->names, reading->device);
}

static void learn_host_names(const struct log_reading *reading, const struct event *event)
{
    filter_learn_host(&reading->call->output->json.filter, event->host);
    filter_learn_host(&reading->call->output->json.filter, event->peer);
    filter_learn_log(&reading->call->output->json.filter, event->text);
}

static void take_event(struct log_reading *reading, const struct event *event)
{
    learn_host_names(reading, event);
    if (!event_filter_takes_host(&reading->filter, event))
        return;
    /* What the host is was logged at boot, and still matters in a later window. */
    bool in_window = event_filter_takes_time(&reading->filter, event);
    bool on_device = is_on_device(reading, event);
    reading->selected += in_window;
    reading->device_seen |= on_device;
    bool diagnoses = reading->checks || !(reading->lists_events || reading->lists_unrecognized);
    if (diagnoses && (in_window || event->kind == EVENT_IDENTITY) && !paste_evidence_take(&reading->tool_output, event))
        diagnosis_add(reading->diagnosis, event);
    if (reading->lists_events && on_device && in_window) {
        progress_erase(&reading->progress);
        report_event(reading->call->output, event);
    }
}

/* Whether a state's kernel log had this very line. Those of such a log are remembered. */
static bool repeats_state_log(struct log_reading *reading, const struct event *event)
{
    if (!event->uptime.known || (!reading->log_owner && !reading->state_log_lines.entries.count))
        return false;
    AUTO_FREE char *key = xasprintf("%.6f %s", event->uptime.value, text_or(event->rule, ""));
    if (reading->log_owner) {
        *map_slot(&reading->state_log_lines, key) = (void *)reading->log_owner;
        return false;
    }
    const struct state *owner = map_get(&reading->state_log_lines, key);
    return owner && (!event->host || text_equal(event->host, owner->identity.host));
}

/* The state says what time it was at one uptime, which places its log among the others. */
static void locate_in_state(const struct state_identity *identity, struct event *event)
{
    event->host = text_or(identity->host, event->host);
    event->boot_id = text_or(identity->boot_id, event->boot_id);
    if (!event->time.known && event->uptime.known && identity->time.known && identity->uptime.known) {
        event->time = identity->time;
        event->time.seconds -= identity->uptime.value - event->uptime.value;
    }
}

static void accept_event(void *context, const struct event *event)
{
    struct log_reading *reading = context;
    if (repeats_state_log(reading, event))
        return;
    if (!reading->kmsg && !reading->log_owner) {
        take_event(reading, event);
        return;
    }
    struct event located = *event;
    if (reading->kmsg)
        kmsg_locate(reading->kmsg, &located);
    else
        locate_in_state(&reading->log_owner->identity, &located);
    take_event(reading, &located);
}

static void accept_unrecognized(void *context, const struct event *line)
{
    struct log_reading *reading = context;
    if (!event_filter_takes_host(&reading->filter, line) || !event_filter_takes_time(&reading->filter, line))
        return;
    if (leftovers_add_line(&reading->leftovers, line) || reading->lists_unrecognized)
        learn_host_names(reading, line);
    if (reading->lists_unrecognized) {
        progress_erase(&reading->progress);
        report_unrecognized(reading->call->output, line);
    }
}

static void accept_opening(void *context, const char *file, const char *text, size_t size)
{
    struct log_reading *reading = context;
    leftovers_add_opening(&reading->leftovers, file, text, size);
}

const struct state *log_reading_keep_state(struct log_reading *reading, struct state *state)
{
    struct state *kept = xcalloc(1, sizeof(*kept));
    *kept = *state;
    *state = (struct state){0};
    *ARRAY_PUSH(&reading->states) = kept;
    return kept;
}

void log_reading_add_state(struct log_reading *reading, struct state_source source, bool with_log)
{
    const struct state *state = source.state;
    filter_learn_host(&reading->call->output->json.filter, state->identity.host);
    filter_learn_log(&reading->call->output->json.filter, state->kernel_log);
    if (with_log && state->kernel_log) {
        reading->log_owner = state;
        AUTO_STRBUF struct strbuf log = {0};
        kmsg_to_text(state->kernel_log, &log); /* the first release saved raw records */
        log_decoder_read_memory(reading->decoder, text_or(source.file, STATE_LOG_NAME), strbuf_text(&log), log.length);
        reading->log_owner = NULL;
    }
    source.checks_are_incidents = reading->weighs_states;
    if (event_filter_takes_host(&reading->filter, &(struct event){.host = state->identity.host}))
        diagnosis_add_state(reading->diagnosis, &source);
}

static void accept_snapshot(void *context, const char *file, struct state *state)
{
    struct log_reading *reading = context;
    state_join(state);
    log_reading_add_state(reading, (struct state_source){log_reading_keep_state(reading, state), file}, false);
}

static void accept_warning(void *context, const struct error *warning)
{
    struct log_reading *reading = context;
    progress_erase(&reading->progress);
    report_problem("%s", warning->message);
}

static void accept_progress(void *context, const char *file, const struct log_statistics *read)
{
    struct log_reading *reading = context;
    progress_update(&reading->progress, file, read);
}

bool log_reading_init(struct log_reading *reading, struct invocation *call, struct error *error)
{
    *reading = (struct log_reading){
        .call = call,
        .site = site_file_load(),
        .device = option_text(call, "device"),
        .lists_events = option_given(call, "events") || option_given(call, "follow"),
        .lists_unrecognized = option_given(call, "unrecognized"),
        .checks = option_given(call, "check"),
        .weighs_states = text_equal(call->command->name, "diagnose"),
    };
    reading->diagnosis = diagnosis_create(&reading->site);
    if (option_given(call, "why"))
        diagnosis_keep_dismissed(reading->diagnosis);
    diagnosis_select_adapter(reading->diagnosis, reading->device);
    if ((reading->lists_events || reading->lists_unrecognized) && option_given(call, "html"))
        return FAIL(error, ERROR_USAGE,
                    "--html draws the diagnosis, and cannot go with --events, --follow or --unrecognized");
    if (option_given(call, "drain-list") && (reading->lists_events || reading->lists_unrecognized ||
                                             option_given(call, "html") || option_given(call, "redact")))
        return FAIL(error, ERROR_USAGE,
                    "--drain-list prints real names and nothing else, and cannot go with --events, --unrecognized, "
                    "--html or --redact");
    const char *hosts_file = option_text(call, "hosts");
    struct opt_int expansion = {0};
    if (!event_filter_init(&reading->filter, call, error) || !kernel_changelog_load(call, &reading->site, error) ||
        !option_int(call, "max-expansion", 1, MOST_GIBIBYTES, &expansion, error) ||
        (hosts_file && !hosts_file_load(hosts_file, reading->diagnosis, error)))
        return false;

    struct log_decoder_options options = {
        .sink = {.accept = accept_event, .context = reading},
        .context = reading,
        .warning = accept_warning,
        .unrecognized = accept_unrecognized,
        .opening = accept_opening,
        .snapshot = reading->weighs_states ? accept_snapshot : NULL,
        .progress = option_given(call, "follow") ? NULL : accept_progress,
        .expansion_limit = (uint64_t)expansion.value << GIBIBYTE_SHIFT,
    };
    reading->decoder = log_decoder_create(&options, error);
    return reading->decoder != NULL;
}

void log_reading_deinit(struct log_reading *reading)
{
    progress_erase(&reading->progress);
    if (reading->decoder)
        log_decoder_destroy(reading->decoder);
    diagnosis_destroy(reading->diagnosis);
    paste_evidence_deinit(&reading->tool_output);
    for (size_t i = 0; i < reading->states.count; i++) {
        state_deinit(reading->states.items[i]);
        free(reading->states.items[i]);
    }
    free(reading->states.items);
    map_deinit(&reading->state_log_lines);
    leftovers_deinit(&reading->leftovers);
    boot_release(reading->device_names);
    site_deinit(&reading->site);
}

void log_statistics_add(struct log_statistics *total, const struct log_statistics *part, int sign)
{
    total->files += (uint64_t)sign * part->files;
    total->lines += (uint64_t)sign * part->lines;
    total->bytes += (uint64_t)sign * part->bytes;
    total->events += (uint64_t)sign * part->events;
    total->unrecognized += (uint64_t)sign * part->unrecognized;
}

enum exit_status log_reading_finish(struct log_reading *reading)
{
    progress_erase(&reading->progress);
    if (reading->filter.incomparable)
        report_problem("--since and --until could not be applied to lines without such a clock, which were kept. For a "
                       "log that has only uptimes, give seconds of uptime.");
    struct log_statistics counted = *log_decoder_statistics(reading->decoder), *read = &counted;
    log_statistics_add(&counted, &reading->read_twice, -1);
    if (read->events && !reading->selected)
        report_problem("--host, --since and --until left out all %" PRIu64 " events", read->events);
    else if (read->events && !reading->device_seen)
        report_problem("no line names the device %s", reading->device);
    struct error error;
    if (!paste_evidence_weigh(&reading->tool_output, reading->call, reading->diagnosis, &error)) {
        report_problem("%s", error.message);
        reading->input_lost = true;
    }
    reading->weighs_states |= reading->tool_output.paste.hosts.count > 0;
    const struct findings *findings = diagnosis_finish(reading->diagnosis);
    if (findings->interrupted) {
        report_problem("interrupted");
        return EXIT_TROUBLE;
    }
    struct log_report report = {
        .findings = findings,
        .read = read,
        .leftovers = &reading->leftovers,
        .site = &reading->site,
        .fabric = &reading->tool_output.fabric,
        .lists_checks = reading->weighs_states,
        .checked = reading->weighs_states ? diagnosis_checked_hosts(reading->diagnosis) : (struct checked_hosts){0},
        .every_detail = option_given(reading->call, "all"),
    };
    if (option_given(reading->call, "drain-list"))
        report_drain_list(reading->call->output, findings);
    else if (!reading->lists_events && !reading->lists_unrecognized)
        report_log(reading->call->output, &report);
    if (read->unreadable || reading->input_lost)
        return EXIT_TROUBLE;
    bool found = findings->incident_count > 0;
    if (option_given(reading->call, "drain-list")) {
        found = false;
        FOR_EACH (suspect, findings->suspects, findings->suspect_count)
            found |= suspect->action == ACTION_DRAIN;
    }
    return reading->checks && found ? EXIT_FOUND : EXIT_RAN;
}
