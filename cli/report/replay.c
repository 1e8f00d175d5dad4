#include "cli/report/replay.h"

#include <math.h>

#include "base/text.h"
#include "cli/report/table.h"
#include "model/scenario_file.h"
#include "replay/bundled.h"
#include "replay/defaults.h"
#include "vendor_tables/timers.h"

enum { LABEL_WIDTH = 16 };

static void format_number(double seconds, struct strbuf *text)
{
    if (isinf(seconds))
        strbuf_add(text, "any");
    else
        strbuf_printf(text, seconds < 99.95 ? "%.3g" : "%.0f", seconds < 0.0001 ? 0 : seconds);
}

void format_seconds(double seconds, struct strbuf *text)
{
    format_number(seconds, text);
    strbuf_add(text, isinf(seconds) ? " length" : " s");
}

void format_range(struct range range, struct strbuf *text)
{
    format_seconds(range.typical, text);
    if (!(range.most > range.least * 1.005))
        return;
    strbuf_add(text, " (");
    format_number(range.least, text);
    strbuf_add(text, " to ");
    format_seconds(range.most, text);
    strbuf_add(text, ")");
}

void report_range_keys(struct output *output, const char *key, struct range range)
{
    AUTO_FREE char *least = xasprintf("%s_min", key);
    AUTO_FREE char *most = xasprintf("%s_max", key);
    emit_seconds(output, key, NULL, some_real(range.typical));
    emit_seconds(output, least, NULL, some_real(range.least));
    emit_seconds(output, most, NULL, some_real(range.most));
}

void report_bundled_scenarios(struct output *output)
{
    static const struct table_column columns[] = {{.title = "SCENARIO"}, {.title = "SHOWS", .wraps = true}};
    struct table *table = table_create(output, columns, ARRAY_SIZE(columns));
    emit_begin(output);
    emit_array_begin(output, "scenarios");
    for (const struct bundled_scenario *bundled = bundled_scenarios; bundled->name; bundled++) {
        emit_object_begin(output, NULL);
        emit_string(output, "name", NULL, bundled->name);
        emit_string(output, "title", NULL, bundled->title);
        emit_object_end(output);
        table_add(table, STYLE_COMMAND, bundled->name);
        table_add(table, STYLE_PLAIN, bundled->title);
    }
    emit_array_end(output);
    emit_end(output);
    table_finish(table);
}

static void describe_fault(const struct fault *fault, struct strbuf *text)
{
    static const char *const phrases[FAULT_KIND_COUNT] = {
        [FAULT_SILENT] = "silent loss",
        [FAULT_PORT_DOWN] = "port down",
        [FAULT_ONE_WAY] = "loss towards the peer",
        [FAULT_REPLIES_LOST] = "loss from the peer",
        [FAULT_FLAP] = "port down",
        [FAULT_DEAD_PEER] = "peer dead",
        [FAULT_NO_RECEIVE] = "peer without receives",
    };
    strbuf_printf(text, "%s for ", phrases[fault->kind]);
    if (isinf(fault->duration))
        strbuf_add(text, "ever");
    else
        format_seconds(fault->duration, text);
    if (fault->start > 0)
        strbuf_printf(text, " from %g s", fault->start);
    if (fault->times > 1)
        strbuf_printf(text, ", %u times %.3g s apart", fault->times, fault->period);
}

static void emit_fault(struct output *output, const struct fault *fault)
{
    AUTO_STRBUF struct strbuf kind = {0};
    fault_kind_format(fault->kind, &kind);
    emit_object_begin(output, NULL);
    emit_string(output, "kind", NULL, strbuf_text(&kind));
    emit_seconds(output, "start", NULL, some_real(fault->start));
    emit_seconds(output, "duration", NULL, some_real(fault->duration));
    emit_seconds(output, "period", NULL, (struct opt_real){fault->times > 1, fault->period});
    emit_int(output, "times", NULL, some_int(fault->times));
    emit_object_end(output);
}

void report_scenario(struct output *output, const struct scenario *scenario)
{
    AUTO_STRBUF struct strbuf text = {0};
    strbuf_printf(&text, "%s on %s: ", scenario_protocol(scenario)->title, scenario_provider(scenario)->name);
    emit_array_begin(output, "faults");
    for (size_t i = 0; i < scenario->fault_count; i++) {
        strbuf_add(&text, i ? "; " : "");
        describe_fault(&scenario->faults[i], &text);
        emit_fault(output, &scenario->faults[i]);
    }
    emit_array_end(output);
    emit_prose(output, "summary", STYLE_STRONG, "", strbuf_text(&text));
    emit_prose(output, "title", STYLE_PLAIN, "", *scenario->title ? scenario->title : NULL);
}

void report_scenario_file(struct output *output, const struct scenario *scenario)
{
    AUTO_STRBUF struct strbuf text = {0};
    scenario_format(scenario, &text);
    emit_verbatim(output, "scenario", STYLE_PLAIN, "", strbuf_text(&text));
}

void report_outcome_keys(struct output *output, const struct outcome *outcome)
{
    emit_bool(output, "survives", NULL, outcome->survives);
    emit_seconds(output, "stall", NULL, some_real(outcome->stall));
    emit_bool(output, "application_error", NULL, outcome->application_error);
    emit_bool(output, "cut_off", NULL, outcome->cut_off);
    emit_bool(output, "still_waiting", NULL, outcome->still_waiting);
    emit_seconds(output, "qp_failed_at", NULL, outcome->qp_failed_at);
    emit_seconds(output, "error_at", NULL, outcome->error_at);
}

static void emit_line(struct output *output, const char *label, enum style style, struct strbuf *text)
{
    AUTO_FREE char *lead = xasprintf("%-*s", LABEL_WIDTH, label);
    FILE *json = output->json.stream;
    output->json.stream = NULL; /* or within an array the line would become an element */
    emit_prose(output, NULL, style, lead, strbuf_text(text));
    output->json.stream = json;
    strbuf_truncate(text, 0);
}

/* Over the paces at which it happens at all. */
static struct range failure_time(const struct verdict *verdict, enum goal goal)
{
    double times[PACE_COUNT] = {0};
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        const struct outcome *outcome = &verdict->outcomes[pace];
        struct opt_real time = goal == GOAL_KEEP_QP ? outcome->qp_failed_at : outcome->error_at;
        times[pace] = time.known ? time.value : times[PACE_TYPICAL];
    }
    return range_of(times);
}

static void print_goal(struct output *output, const struct verdict *verdict, enum goal goal)
{
    const struct outcome *typical = &verdict->outcomes[PACE_TYPICAL];
    bool keeping = goal == GOAL_KEEP_QP;
    bool fails = keeping ? !typical->survives : typical->application_error;
    const char *failing = keeping ? "fails" : "gets an error";
    bool certain = verdict->agreed[goal] && !verdict->timers_assumed;
    AUTO_STRBUF struct strbuf text = {0};
    strbuf_add(&text, certain ? "" : "probably ");
    if (fails) {
        strbuf_printf(&text, "%s after ", failing);
        format_range(failure_time(verdict, goal), &text);
    } else if (typical->still_waiting) {
        strbuf_add(&text, keeping ? "survives, but carries nothing" : "sees no error, and hangs");
    } else {
        strbuf_add(&text, keeping ? "survives" : "sees no error");
    }
    if (!verdict->agreed[goal])
        strbuf_printf(&text, "; at one end of the timers' range it %s", fails ? "does not" : failing);
    else if (verdict->timers_assumed && keeping)
        strbuf_add(&text, "; the adapter's TCP timers are assumed");
    enum style style = fails && !keeping ? STYLE_BAD : STYLE_WARNING;
    emit_line(output, keeping ? "QP" : "Application", verdict->met[goal] ? STYLE_GOOD : style, &text);
}

static void print_stall(struct output *output, const struct scenario *scenario, const struct verdict *verdict)
{
    const struct outcome *typical = &verdict->outcomes[PACE_TYPICAL];
    AUTO_STRBUF struct strbuf text = {0};
    if (typical->still_waiting) {
        strbuf_add(&text, "at least ");
        format_seconds(typical->stall, &text);
        strbuf_add(&text, ": it is still waiting where the replay is cut off");
    } else if (!scenario_get(scenario, SETTING_OUTSTANDING)) {
        strbuf_add(&text, "none: the connection is idle");
    } else {
        format_range(verdict->stall, &text);
        strbuf_add(&text, typical->cut_off ? "; the replay is cut off later" : "");
    }
    emit_line(output, "I/O stall", STYLE_PLAIN, &text);
}

static void format_longest(struct range range, struct strbuf *text)
{
    if (isnan(range.typical))
        strbuf_add(text, "more than can be simulated");
    else if (range.most == 0)
        strbuf_add(text, "none");
    else
        format_range(range, text);
}

static void report_longest(struct output *output, const struct scenario *scenario, const struct verdict *verdict)
{
    AUTO_STRBUF struct strbuf text = {0};
    format_longest(verdict->longest_outage[GOAL_KEEP_QP], &text);
    strbuf_add(&text, " with the QP intact");
    emit_line(output, "Longest outage", STYLE_PLAIN, &text);
    if (scenario_protocol(scenario)->port) {
        format_longest(verdict->longest_outage[GOAL_NO_ERROR], &text);
        strbuf_add(&text, " without an error");
        emit_line(output, "", STYLE_PLAIN, &text);
    }
    report_range_keys(output, "longest_outage", verdict->longest_outage[GOAL_KEEP_QP]);
    report_range_keys(output, "longest_outage_without_error", verdict->longest_outage[GOAL_NO_ERROR]);
    emit_bool(output, "any_outage_survived", NULL, isinf(verdict->longest_outage[GOAL_KEEP_QP].typical));
    emit_bool(output, "any_outage_without_error", NULL, isinf(verdict->longest_outage[GOAL_NO_ERROR].typical));
}

static void emit_setting_value(struct output *output, const char *key, enum setting setting, int64_t value)
{
    AUTO_STRBUF struct strbuf word = {0};
    setting_format(setting, value, &word);
    if (setting_types[setting].words)
        emit_string(output, key, NULL, strbuf_text(&word));
    else
        emit_int(output, key, NULL, some_int(value));
}

static void report_advice(struct output *output, const struct advice *advice, struct strbuf *text)
{
    const struct remedy *remedy = advice->remedy;
    emit_object_begin(output, NULL);
    emit_string(output, "goal", NULL, remedy->goal == GOAL_KEEP_QP ? "survives" : "no_application_error");
    emit_object_begin(output, "settings");
    for (size_t i = 0; remedy->levers[i].spelling; i++) {
        const struct lever *lever = &remedy->levers[i];
        if (!advice->values[i].known)
            continue;
        emit_setting_value(output, setting_types[lever->setting].name, lever->setting, advice->values[i].value);
        strbuf_add(text, lever->spelling);
        if (lever->as_seconds)
            strbuf_printf(text, "%.4gs", ack_timeout_seconds((unsigned)advice->values[i].value));
        else
            setting_format(lever->setting, advice->values[i].value, text);
        strbuf_add_char(text, ' ');
    }
    emit_object_end(output);
    strbuf_printf(text, "(%s); the stall is then ", remedy->where);
    format_seconds(advice->stall, text);
    emit_seconds(output, "stall", NULL, some_real(advice->stall));
    emit_string(output, "text", NULL, strbuf_text(text));
    emit_object_end(output);
}

static void report_goal_advice(struct output *output, const struct verdict *verdict, enum goal goal, const char *label,
                               const char *none)
{
    AUTO_STRBUF struct strbuf text = {0};
    for (const struct advice *advice = verdict->advice; advice < verdict->advice + verdict->advice_count; advice++) {
        if (advice->remedy->goal != goal)
            continue;
        report_advice(output, advice, &text);
        emit_line(output, label, STYLE_PLAIN, &text);
        label = "  or";
        none = NULL;
    }
    if (none && !verdict->met[goal]) {
        strbuf_add(&text, none);
        emit_line(output, label, STYLE_PLAIN, &text);
    }
}

void report_verdict(struct output *output, const struct scenario *scenario, const struct verdict *verdict)
{
    const char *no_setting = isinf(scenario->faults[0].duration)
                                 ? "no setting outlasts a fault that never ends; try --outage"
                                 : "no setting would";
    report_outcome_keys(output, &verdict->outcomes[PACE_TYPICAL]);
    emit_seconds(output, "stall_min", NULL, some_real(verdict->stall.least));
    emit_seconds(output, "stall_max", NULL, some_real(verdict->stall.most));
    emit_bool(output, "certain", NULL,
              verdict->agreed[GOAL_KEEP_QP] && verdict->agreed[GOAL_NO_ERROR] && !verdict->timers_assumed);
    emit_gap(output);
    print_goal(output, verdict, GOAL_KEEP_QP);
    print_stall(output, scenario, verdict);
    print_goal(output, verdict, GOAL_NO_ERROR);
    report_longest(output, scenario, verdict);

    bool reconnects = scenario_protocol(scenario)->port;
    emit_array_begin(output, "advice");
    if (reconnects)
        report_goal_advice(output, verdict, GOAL_NO_ERROR, "To ride it out", no_setting);
    report_goal_advice(output, verdict, GOAL_KEEP_QP, reconnects ? "To keep the QP" : "To ride it out",
                       reconnects ? NULL : no_setting);
    emit_array_end(output);
}

static void report_settings(struct output *output, const struct scenario *scenario)
{
    AUTO_STRBUF struct strbuf text = {0};
    emit_array_begin(output, "settings");
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_value *value = &scenario->settings[setting];
        if (!value->known)
            continue;
        emit_object_begin(output, NULL);
        emit_string(output, "name", NULL, setting_types[setting].name);
        emit_setting_value(output, "value", setting, value->value);
        emit_string(output, "source", NULL, value->source);
        emit_object_end(output);
        if (setting > SETTING_ULP) {
            strbuf_join(&text, " ", setting_types[setting].name);
            strbuf_add_char(&text, '=');
            setting_format(setting, value->value, &text);
        }
    }
    emit_array_end(output);
    emit_line(output, "Settings", STYLE_PLAIN, &text);
}

static void report_profile(struct output *output, const char *name, bool checked, const char *source,
                           struct strbuf *notes)
{
    const char *basis =
        checked ? "Checked against Linux 6.1 and 6.12 on Soft-RoCE." : "Taken from source and not run on hardware.";
    AUTO_STRBUF struct strbuf text = {0};
    strbuf_add(&text, basis);
    if (notes->length)
        strbuf_join(&text, " ", strbuf_text(notes));
    emit_object_begin(output, NULL);
    emit_string(output, "name", NULL, name);
    emit_bool(output, "checked", NULL, checked);
    emit_string(output, "text", NULL, strbuf_text(&text));
    emit_string(output, "source", NULL, source);
    emit_line(output, name, STYLE_PLAIN, &text);
    emit_object_end(output);
    strbuf_truncate(notes, 0);
}

void report_scenario_basis(struct output *output, const struct scenario *scenario)
{
    const struct provider_profile *provider = scenario_provider(scenario);
    const struct protocol_profile *protocol = scenario_protocol(scenario);
    bool shares_cq = scenario->settings[SETTING_CQ].known && scenario_get(scenario, SETTING_CQ) == CQ_SHARED;
    AUTO_STRBUF struct strbuf notes = {0};
    AUTO_FREE char *provider_source = xasprintf("%s; %s", provider->source, provider->timing_source);
    emit_gap(output);
    report_settings(output, scenario);
    emit_array_begin(output, "profiles");
    strbuf_printf(&notes, "%s %s %s", provider->timing_note, provider->completion_note, provider->logging_note);
    report_profile(output, provider->name, provider->checked, provider_source, &notes);
    if (shares_cq)
        strbuf_add(&notes, "The shared CQ follows the report behind commit fc66448549bb.");
    else if (protocol->note)
        strbuf_add(&notes, protocol->note);
    report_profile(output, protocol->title, protocol->checked && !shares_cq, protocol->source, &notes);
    emit_array_end(output);
}

void report_replay_position(struct output *output, double now, size_t remains, const struct outcome *outcome)
{
    emit_seconds(output, "uptime", NULL, some_real(now));
    emit_int(output, "remaining", NULL, some_int((int64_t)remains));
    if (remains) {
        emit_text(output, STYLE_FAINT, "Paused at %.3f s, %zu event%s to go: step, run [SECONDS], or look with qps.",
                  now, remains, text_plural(remains));
        return;
    }
    AUTO_STRBUF struct strbuf stall = {0};
    format_seconds(outcome->stall, &stall);
    report_outcome_keys(output, outcome);
    emit_text(output, STYLE_STRONG, "The end: the QP %s, I/O stalled for %s%s, and the application %s.",
              outcome->survives ? "survived" : "failed", outcome->still_waiting ? "at least " : "", strbuf_text(&stall),
              outcome->application_error ? "got an error" : "saw no error");
}
