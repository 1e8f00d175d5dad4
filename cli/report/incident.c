#include "cli/report/incident.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/report/causes.h"
#include "cli/report/event.h"
#include "cli/report/known_issue.h"
#include "diagnosis/incident/describe.h"

enum { LABEL_WIDTH = 10, LONGEST_QUOTE = 300, MOST_QUOTED_LINES = 6, MOST_BRIEF_IMPACTS = 3 };

static void emit_title(struct output *output, const struct incident *incident, const char *title)
{
    AUTO_STRBUF struct strbuf time = {0};
    event_format_time(incident->trigger, &time);
    emit_gap(output);
    emit_text(output, STYLE_STRONG, "%s%s%s%s%s%s", title, incident->host ? " on " : "", text_or(incident->host, ""),
              time.length ? " at " : "", strbuf_text(&time), incident->trigger->simulated ? " (simulated)" : "");
    emit_string(output, "host", NULL, incident->host);
    emit_prose(output, "summary", STYLE_BAD, "Failure   ", incident->summary);
    emit_object_begin(output, "failure");
    emit_string(output, "class", NULL, cause_class_name(incident->failure.class));
    emit_string(output, "text", NULL, incident->failure.text);
    emit_object_end(output);
}

static void emit_impacts(struct output *output, const struct incident *incident, struct strbuf *text)
{
    emit_array_begin(output, "impact");
    FOR_EACH (impact, incident->impacts, incident->impact_count) {
        emit_object_begin(output, NULL);
        emit_string(output, "subject", NULL, impact->subject);
        emit_string(output, "text", NULL, impact->text);
        emit_object_end(output);
        if (impact - incident->impacts < MOST_BRIEF_IMPACTS)
            strbuf_printf(text, "%s ", impact->text);
    }
    emit_array_end(output);
    if (incident->impact_count > MOST_BRIEF_IMPACTS)
        strbuf_printf(text, "(%zu more below.) ", incident->impact_count - MOST_BRIEF_IMPACTS);
}

static void print_further_impacts(struct output *output, const struct incident *incident)
{
    if (incident->impact_count > MOST_BRIEF_IMPACTS)
        emit_heading(output, "Also affected");
    for (size_t i = MOST_BRIEF_IMPACTS; i < incident->impact_count; i++)
        emit_prose(output, NULL, STYLE_PLAIN, "  - ", incident->impacts[i].text);
}

static void emit_outcome(struct output *output, const struct incident *incident)
{
    AUTO_STRBUF struct strbuf text = {0};
    if (incident->came_back) {
        strbuf_add(&text, incident->recovered ? "Recovered" : "Something came back");
        if (incident->recovered_after.known) {
            strbuf_add(&text, " after ");
            describe_seconds(incident->recovered_after.value, &text);
        }
        if (incident->recovery) {
            strbuf_add(&text, " (");
            describe_event_and_place(incident->recovery, &text);
            strbuf_add(&text, ")");
        }
        strbuf_add(&text, incident->recovered ? "." : ", but not for good or not in full.");
    } else if (text_contains(incident->trigger->rule, ".fabric.")) {
        strbuf_add(&text, "Nothing shows a repair.");
    } else {
        strbuf_add(&text, incident->trigger->kind == EVENT_CHECK ? "It was still so when the host was read."
                                                                 : "The log shows no recovery.");
    }
    if (incident->flush_count > 1)
        strbuf_printf(&text, " %" PRIu64 " flushed requests are folded in.", incident->flush_count);
    emit_string(output, "outcome", NULL, strbuf_text(&text));
    AUTO_STRBUF struct strbuf cost = {0};
    emit_impacts(output, incident, &cost);
    strbuf_add(&cost, strbuf_text(&text));
    emit_prose(output, NULL, STYLE_PLAIN, "Impact    ", strbuf_text(&cost));
    emit_bool(output, "recovered", NULL, incident->recovered);
    if (incident->recovered)
        emit_seconds(output, "recovered_after", NULL, incident->recovered_after);
    emit_int(output, "event_count", NULL, some_int((int64_t)incident->event_count));
    emit_int(output, "flush_count", NULL, some_int((int64_t)incident->flush_count));
}

static void emit_known_issues(struct output *output, const struct incident *incident)
{
    if (incident->known_issue_count)
        emit_heading(output, "Known issue%s", text_plural(incident->known_issue_count));
    emit_array_begin(output, "known_issues");
    emit_indent(output, 2);
    for (size_t i = 0; i < incident->known_issue_count; i++)
        report_issue_brief(output, &incident->known_issues[i]);
    emit_indent(output, -2);
    emit_array_end(output);
    output->label_width = LABEL_WIDTH;
}

static void emit_quote(struct output *output, const char *text)
{
    for (int lines = 0; text && *text; lines++) {
        size_t length = strcspn(text, "\n");
        if (lines == MOST_QUOTED_LINES) {
            emit_verbatim(output, NULL, STYLE_FAINT, "| ", "...");
            return;
        }
        AUTO_FREE char *line = xasprintf("%.*s%s", length > LONGEST_QUOTE ? LONGEST_QUOTE : (int)length, text,
                                         length > LONGEST_QUOTE ? "..." : "");
        emit_verbatim(output, NULL, STYLE_FAINT, "| ", line);
        text += length + (text[length] != '\0');
    }
}

static void emit_adapter(struct output *output, const struct adapter *adapter)
{
    const char *const names[][2] = {
        {"device", adapter->device},     {"netdev", adapter->netdev}, {"pci", adapter->pci},
        {"driver", adapter->driver},     {"model", adapter->model},   {"pci_id", adapter->pci_id},
        {"firmware", adapter->firmware},
    };
    if (!adapter->device && !adapter->netdev && !adapter->pci)
        return;
    AUTO_STRBUF struct strbuf text = {0};
    emit_object_begin(output, "adapter");
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        emit_string(output, names[i][0], NULL, names[i][1]);
        if (names[i][1])
            strbuf_join(&text, text_equal(names[i][0], "firmware") ? ", firmware " : ", ", names[i][1]);
    }
    emit_object_end(output);
    emit_string(output, NULL, "adapter", strbuf_text(&text));
}

static void emit_peer(struct output *output, const struct incident *incident)
{
    emit_string(output, "peer", NULL, incident->peer);
    emit_string(output, "peer_host", NULL, incident->peer_host);
    report_event_object(output, "peer_event", incident->peer_event);
    AUTO_STRBUF struct strbuf text = {0};
    strbuf_add(&text, text_or(incident->peer_host, ""));
    if (incident->peer_presumed) {
        emit_bool(output, "peer_presumed", NULL, true);
        strbuf_add(&text, " (presumed: the only other log)");
    }
    if (incident->peer && !text_equal(incident->peer, incident->peer_host))
        strbuf_join(&text, ", ", incident->peer);
    if (incident->peer_event) {
        strbuf_add(&text, "; there ");
        describe_event(incident->peer_event, &text);
        add_line_reference(incident->peer_event, incident->trigger, &text);
    }
    emit_string(output, NULL, "peer", text.length ? text.bytes : NULL);
}

static void emit_codes(struct output *output, const struct incident *incident)
{
    emit_array_begin(output, "codes");
    FOR_EACH (code, incident->codes, incident->code_count) {
        emit_object_begin(output, NULL);
        emit_string(output, "code", NULL, code->code);
        emit_string(output, "meaning", NULL, code->meaning);
        emit_string(output, "grade", NULL, grade_name(code->grade));
        emit_string(output, "source", NULL, code->source);
        AUTO_FREE char *text =
            code->grade ? xasprintf("%s: %s (evidence: %s)", code->code, code->meaning, grade_name(code->grade))
                        : xasprintf("%s: %s", code->code, code->meaning);
        emit_string(output, NULL, "code", text);
        emit_object_end(output);
    }
    emit_array_end(output);
}

static void emit_trigger(struct output *output, const struct incident *incident)
{
    const struct event *trigger = incident->trigger;
    if (trigger->kind == EVENT_CHECK)
        emit_heading(output, "Seen in the state of %s", text_or(trigger->file, "this host"));
    else if (trigger->file && trigger->line.known)
        emit_heading(output, "First error, %s:%" PRId64, trigger->file, trigger->line.value);
    else
        emit_heading(output, "First error");
    report_event_object(output, "trigger", trigger);
    report_event_object(output, "crash", incident->crash);
    emit_indent(output, 2);
    emit_quote(output, trigger->text);
    emit_codes(output, incident);
    if (trigger->reported_opcode.known || trigger->reported_length.known) {
        AUTO_STRBUF struct strbuf note = {0};
        describe_undefined_fields(trigger, &note);
        emit_string(output, "note", "note", strbuf_text(&note));
    }
    emit_adapter(output, &incident->adapter);
    emit_string(output, "switch_port", "cabled to", incident->switch_port);
    emit_peer(output, incident);
    emit_string(output, "peer_switch_port", "peer on", incident->peer_switch_port);
    emit_string(output, "route", "route", incident->route);
    emit_string(output, "kernel", "kernel", incident->kernel);
    emit_indent(output, -2);
}

static void emit_entry(struct output *output, const struct incident_entry *entry, const struct event *trigger)
{
    static const char *const roles[] = {
        [ROLE_TRIGGER] = "trigger",   [ROLE_ERROR] = "error",     [ROLE_ECHO] = "echo",
        [ROLE_RECOVERY] = "recovery", [ROLE_CONTEXT] = "context",
    };
    static const enum style styles[] = {[ROLE_TRIGGER] = STYLE_BAD,
                                        [ROLE_RECOVERY] = STYLE_GOOD,
                                        [ROLE_ECHO] = STYLE_FAINT,
                                        [ROLE_CONTEXT] = STYLE_FAINT};
    AUTO_STRBUF struct strbuf text = {0};
    describe_event_and_place(entry->event, &text);
    emit_object_begin(output, NULL);
    emit_string(output, "role", NULL, roles[entry->role]);
    emit_string(output, "text", NULL, strbuf_text(&text));
    emit_int(output, "count", NULL, some_int((int64_t)entry->count));
    emit_seconds(output, "offset", NULL, entry->offset);
    emit_seconds(output, "duration", NULL, entry->duration);
    report_event_object(output, "event", entry->event);

    if (entry->count > 1)
        strbuf_printf(&text, ", %" PRIu64 " times", entry->count);
    if (entry->duration.value > 0) {
        strbuf_add(&text, " in ");
        describe_seconds(entry->duration.value, &text);
    }
    add_line_reference(entry->event, trigger, &text);
    AUTO_STRBUF struct strbuf offset = {0};
    if (entry->offset.known && entry->role != ROLE_TRIGGER) {
        strbuf_add(&offset, entry->offset.value < 0 ? "-" : "+");
        describe_seconds(entry->offset.value, &offset);
    }
    AUTO_FREE char *lead = xasprintf("  %-8s %8s  ", roles[entry->role], strbuf_text(&offset));
    emit_prose(output, NULL, styles[entry->role], lead, strbuf_text(&text));
    emit_object_end(output);
}

static void emit_timeline(struct output *output, const struct incident *incident)
{
    FILE *text = output->text;
    if (incident->event_count == 1) /* it would only repeat the summary */
        output->text = NULL;
    emit_heading(output, "Timeline");
    emit_array_begin(output, "timeline");
    for (size_t i = 0; i < incident->entry_count; i++)
        emit_entry(output, &incident->entries[i], incident->trigger);
    emit_array_end(output);
    output->text = text;
}

void report_incident(struct output *output, const struct incident *incident, const char *title)
{
    size_t label_width = output->label_width;
    output->label_width = LABEL_WIDTH;
    emit_object_begin(output, NULL);
    emit_title(output, incident, title);
    emit_outcome(output, incident);
    report_causes(output, incident);
    report_next_steps(output, incident);
    emit_known_issues(output, incident);
    report_later_fixes(output, incident);
    print_further_impacts(output, incident);
    emit_trigger(output, incident);
    emit_timeline(output, incident);
    emit_object_end(output);
    output->label_width = label_width;
}
