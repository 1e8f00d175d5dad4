#include "decoders/log/match/rule_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "decoders/log/prefix/notices.h"
#include "decoders/log/records/json_lines.h"

struct anchor_rules {
    ARRAY_OF(uint32_t) rules;
};

static struct rule_table *built_in_table;

/* Only the anchors are used, and dispatch_is_hex_row() looks closer. */
static const char hex_row[] = "{|00000000 |00 00 00 }";

/* Lines that matter without matching a rule. Only their anchors are used. */
static const char framing_lines[] = "{|" NOTICE_ANCHORS "|" JSON_LINE_ANCHORS "|[ 0.000000]}";

static void add_anchor(struct rule_table *table, const char *text, uint32_t rule)
{
    void **slot = map_slot(&table->anchors, text);
    if (!*slot) {
        *slot = arena_alloc(&table->store.arena, sizeof(struct anchor_rules));
        scanner_add(table->scanner, text);
    }
    struct anchor_rules *users = *slot;
    *ARRAY_PUSH(&users->rules) = rule;
}

static bool add_template(struct rule_table *table, struct compiled_rule compiled, struct error *error)
{
    const struct log_rule *rule = compiled.rule;
    compiled.template = template_compile(&table->store, compiled.source, rule && rule->exact_case, error);
    if (!compiled.template)
        return false;
    if (!rule || !rule->partial || !rule->completes) {
        compiled.anchors = anchors_choose(compiled.template, table->scanner, &table->store.arena);
        if (!compiled.anchors.count)
            return FAIL(error, ERROR_CORRUPT, "some match would hold no %d literal characters in a row",
                        ANCHOR_SHORTEST);
    }
    for (size_t i = 0; i < compiled.anchors.count; i++)
        add_anchor(table, compiled.anchors.texts[i], (uint32_t)table->rules.count);
    *ARRAY_PUSH(&table->rules) = compiled;
    return true;
}

static bool add_rule(struct rule_table *table, const struct compiled_set *set, const struct log_rule *rule,
                     struct error *error)
{
    struct compiled_rule compiled = {
        .role = rule->fallback ? ROLE_FALLBACK : ROLE_SPECIFIC, .rule = rule, .set = set, .source = rule->template};
    if (!rule->id || !rule->template)
        return FAIL(error, ERROR_CORRUPT, "a rule of %s lacks an id or a template", set->set->name);
    if (!fixed_fields_parse(&compiled.constants, rule->fields, &table->store.arena, error) ||
        !add_template(table, compiled, error))
        return FAIL_WITHIN(error, "log rule %s", rule->id);
    return true;
}

static bool add_set(struct rule_table *table, const struct log_rule_set *set, struct error *error)
{
    struct compiled_set *compiled = arena_alloc(&table->store.arena, sizeof(*compiled));
    compiled->set = set;
    if (set->context)
        compiled->context = template_compile(&table->store, set->context, false, error);
    if ((set->context && !compiled->context) ||
        !fixed_fields_parse(&compiled->constants, set->fields, &table->store.arena, error))
        return FAIL_WITHIN(error, "log rule set %s", set->name);
    for (size_t i = 0; i < set->rule_count; i++)
        if (!add_rule(table, compiled, &set->rules[i], error))
            return false;
    for (const char *const *marker = set->markers; marker && *marker; marker++)
        if (!add_template(table, (struct compiled_rule){ROLE_MARKER, .set = compiled, .source = *marker}, error))
            return FAIL_WITHIN(error, "marker \"%s\" of log rule set %s", *marker, set->name);
    return true;
}

static bool add_sets(struct rule_table *table, const struct log_rule_set *const *sets, struct error *error)
{
    for (; *sets; sets++)
        if (!add_set(table, *sets, error))
            return false;
    return true;
}

static void learn_samples(struct scanner *scanner, const struct log_rule_set *const *sets)
{
    for (; *sets; sets++)
        for (size_t i = 0; i < (*sets)->rule_count; i++)
            scanner_learn(scanner, text_or((*sets)->rules[i].sample, ""));
}

static void add_collectors(struct rule_table *table, const struct log_collector *const *collectors)
{
    for (; collectors && *collectors; collectors++)
        *ARRAY_PUSH(&table->collectors) = *collectors;
}

static bool link_completer(struct rule_table *table, const struct map *by_id, uint32_t index, struct error *error)
{
    const struct log_rule *rule = table->rules.items[index].rule;
    for (const char *id = rule->completes; *(id += strspn(id, " ")); id += strcspn(id, " ")) {
        struct compiled_rule *first = map_get_bytes(by_id, id, strcspn(id, " "));
        if (!first)
            return FAIL(error, ERROR_CORRUPT, "log rule %s completes \"%.*s\", which is no rule", rule->id,
                        (int)strcspn(id, " "), id);
        *ARRAY_PUSH(&first->completers) = index;
        if (first->patience < rule_patience(rule))
            first->patience = rule_patience(rule);
    }
    return true;
}

static bool link_rules(struct rule_table *table, struct error *error)
{
    CLEANUP(map_deinit) struct map by_id = {0};
    for (size_t i = 0; i < table->rules.count; i++) {
        struct compiled_rule *compiled = &table->rules.items[i];
        if (!compiled->rule)
            continue;
        void **slot = map_slot(&by_id, compiled->rule->id);
        if (*slot)
            return FAIL(error, ERROR_CORRUPT, "two log rules are called %s", compiled->rule->id);
        *slot = compiled;
    }
    for (uint32_t i = 0; i < table->rules.count; i++) {
        const struct log_rule *rule = table->rules.items[i].rule;
        if (rule && rule->completes && !link_completer(table, &by_id, i, error))
            return false;
    }
    return true;
}

static struct rule_table *create_table(const struct log_rule_set *const *sets,
                                       const struct log_collector *const *collectors, struct error *error)
{
    struct rule_table *table = xcalloc(1, sizeof(*table));
    table->scanner = scanner_create();
    add_collectors(table, collectors);
    learn_samples(table->scanner, sets);
    if (add_sets(table, sets, error) &&
        add_template(table, (struct compiled_rule){ROLE_HEX_ROW, .source = hex_row}, error) &&
        add_template(table, (struct compiled_rule){ROLE_FRAMING, .source = framing_lines}, error) &&
        link_rules(table, error))
        return table;
    rule_table_close(table);
    return NULL;
}

struct rule_table *rule_table_open(const struct log_rule_set *const *sets,
                                   const struct log_collector *const *collectors, struct error *error)
{
    if (sets)
        return create_table(sets, collectors, error);
    if (!built_in_table)
        built_in_table = create_table(all_rule_sets, all_collectors, error);
    return built_in_table;
}

void rule_table_close(struct rule_table *table)
{
    if (table == built_in_table)
        return;
    for (size_t i = 0; i < table->rules.count; i++)
        free(table->rules.items[i].completers.items);
    for (size_t i = 0; i < table->anchors.entries.count; i++)
        free(((struct anchor_rules *)table->anchors.entries.items[i].value)->rules.items);
    free(table->rules.items);
    free(table->collectors.items);
    map_deinit(&table->anchors);
    scanner_destroy(table->scanner);
    map_deinit(&table->loose_templates);
    arena_deinit(&table->store.arena);
    free(table);
}

void candidates_init(struct candidates *candidates, const struct rule_table *table)
{
    *candidates = (struct candidates){.table = table,
                                      .rules = xcalloc(table->rules.count, sizeof(*candidates->rules)),
                                      .listed = xcalloc(table->rules.count, sizeof(*candidates->listed))};
}

void candidates_deinit(struct candidates *candidates)
{
    free(candidates->rules);
    free(candidates->listed);
}

void candidates_add_users(struct candidates *candidates, uint32_t anchor)
{
    const struct anchor_rules *users = candidates->table->anchors.entries.items[anchor].value;
    for (size_t i = 0; i < users->rules.count; i++)
        candidates_add(candidates, users->rules.items[i]);
}

void candidates_add_all(struct candidates *candidates)
{
    const struct rule_table *table = candidates->table;
    for (uint32_t i = 0; i < table->rules.count; i++)
        if (table->rules.items[i].anchors.count && table->rules.items[i].role != ROLE_FRAMING)
            candidates_add(candidates, i);
}

void candidates_clear(struct candidates *candidates)
{
    while (candidates->count)
        candidates->listed[candidates->rules[--candidates->count]] = false;
    candidates->roles = 0;
}
