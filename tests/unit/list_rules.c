/* Prints every log rule and marker as a line of JSON: its template, source, anchors, sample and what it reads there. */
#include <string.h>

#include "decoders/log/match/matcher.h"
#include "decoders/log/prefix/prefix.h"

static void write_match(struct json_writer *writer, const struct rule_match *match)
{
    json_write_object_begin(writer, "match");
    record_write(&event_record, &match->event, writer);
    for (int i = 0; i < RULE_SCRATCH_COUNT; i++) {
        const char key[] = {(char)('0' + i), '\0'};
        if (match->numbers[i].known)
            json_write_int(writer, key, match->numbers[i].value);
        else
            json_write_string(writer, key, match->strings[i]);
    }
    json_write_object_end(writer);
}

/* The rule's own match, before it is joined to other lines or given to a collector. */
static void write_sample_match(struct json_writer *writer, struct log_matcher *matcher, uint32_t index)
{
    const struct compiled_rule *compiled = &matcher->table->rules.items[index];
    struct log_prefix prefix = {0};
    CLEANUP(line_deinit) struct line loaded = {0};
    line_load(&loaded, compiled->rule->sample, strlen(compiled->rule->sample));
    matcher_set_line(matcher, &loaded);
    prefix_read(&prefix, &loaded.subject, (struct prefix_hints){0}, &loaded.scratch);
    candidates_add(&matcher->candidates, index);
    matcher_find(matcher, compiled->role);
    struct log_line line = {loaded.subject.text, prefix.message, &prefix.origin, matcher};
    struct rule_match match;
    FOR_EACH (span, matcher->spans.items, matcher->spans.count) {
        if (span->rule == index && matcher_build(matcher, span, &line, &match)) {
            write_match(writer, &match);
            return;
        }
    }
}

static void write_rule(struct json_writer *writer, struct log_matcher *matcher, uint32_t index)
{
    const struct compiled_rule *compiled = &matcher->table->rules.items[index];
    static const char *const roles[ROLE_COUNT] = {"specific", "fallback", "marker", "hex_row", "framing"};
    json_write_document_begin(writer);
    json_write_string(writer, "role", roles[compiled->role]);
    json_write_string(writer, "set", compiled->set ? compiled->set->set->name : NULL);
    json_write_string(writer, "template", compiled->source);
    const struct log_rule *rule = compiled->rule;
    if (rule && compiled->set) {
        json_write_string(writer, "id", rule->id);
        json_write_string(writer, "kind", event_kind_name(rule->kind));
        json_write_string(writer, "symptom", symptom_name(rule->symptom));
        json_write_string(writer, "source", rule->source ? rule->source : compiled->set->set->source);
        json_write_string(writer, "sample", rule->sample);
        json_write_string(writer, "near_miss", rule->near_miss);
        json_write_string(writer, "fields", rule->fields);
        if (rule->sample)
            write_sample_match(writer, matcher, index);
    }
    json_write_array_begin(writer, "anchors");
    for (size_t i = 0; i < compiled->anchors.count; i++)
        json_write_string(writer, NULL, compiled->anchors.texts[i]);
    json_write_array_end(writer);
    json_write_document_end(writer);
}

int main(void)
{
    struct error error;
    struct rule_table *table = rule_table_open(NULL, NULL, &error);
    if (!table) {
        fprintf(stderr, "list_rules: %s\n", error.message);
        return 1;
    }
    struct json_writer writer = {.stream = stdout};
    struct log_matcher matcher;
    matcher_init(&matcher, table, false);
    for (uint32_t i = 0; i < table->rules.count; i++)
        write_rule(&writer, &matcher, i);
    matcher_deinit(&matcher);
    return fflush(stdout) != 0;
}
