#include "decoders/log/match/matcher.h"

#include <assert.h>
#include <stdlib.h>

#include "decoders/log/prefix/device.h"

enum { MOST_SPANS = 1 << 16 };

void matcher_init(struct log_matcher *matcher, struct rule_table *table, bool exhaustive)
{
    *matcher = (struct log_matcher){.table = table, .exhaustive = exhaustive};
    candidates_init(&matcher->candidates, table);
}

void matcher_deinit(struct log_matcher *matcher)
{
    candidates_deinit(&matcher->candidates);
    folds_deinit(&matcher->folds);
    free(matcher->spans.items);
    free(matcher->values.items);
}

static void add_users(void *candidates, uint32_t anchor, const char *place)
{
    (void)place;
    candidates_add_users(candidates, anchor);
}

void matcher_set_scanned_line(struct log_matcher *matcher, struct line *line, const struct line_hits *hits)
{
    matcher->line = line;
    candidates_clear(&matcher->candidates);
    struct fold *fold = matcher->fold = matcher->exhaustive ? NULL : folds_find(&matcher->folds, &line->subject);
    bool may_spare_scan = fold && !hits;
    if (!may_spare_scan || !fold_recall_candidates(fold, &line->subject, &matcher->candidates)) {
        scan_line(matcher->table->scanner, line, hits, (struct anchor_visitor){add_users, &matcher->candidates});
        if (may_spare_scan)
            fold_remember_candidates(fold, &line->subject, &matcher->candidates);
    }
    matcher->candidates.anchored = matcher->candidates.count != 0;
    if (matcher->exhaustive)
        candidates_add_all(&matcher->candidates);
}

static bool search(struct log_matcher *matcher, const struct template *template, size_t from, long *budget,
                   struct template_match *match)
{
    const struct subject *subject = &matcher->line->subject;
    return matcher->fold ? fold_search(matcher->fold, template, subject, from, budget, match)
                         : template_search(template, subject, from, budget, match);
}

static void add_span(struct log_matcher *matcher, uint32_t rule, const struct template_match *match)
{
    *ARRAY_PUSH(&matcher->spans) =
        (struct span){rule, match->start, match->end, match->literal_length, matcher->values.count, match->value_count};
    for (unsigned i = 0; i < match->value_count; i++)
        *ARRAY_PUSH(&matcher->values) = match->values[i];
}

static void find_rule(struct log_matcher *matcher, uint32_t index)
{
    struct compiled_rule *rule = &matcher->table->rules.items[index];
    const struct subject *subject = &matcher->line->subject;
    bool guarded = !matcher->exhaustive && !matcher->fold;
    if (guarded && !guard_passes(&rule->guard, subject))
        return;
    size_t earlier = matcher->spans.count;
    long budget = template_budget(subject);
    struct template_match match;
    for (size_t from = 0; from < subject->length && matcher->spans.count < MOST_SPANS &&
                          search(matcher, rule->template, from, &budget, &match);) {
        add_span(matcher, index, &match);
        /* The rest of the event may have been joined onto this line. */
        for (size_t i = 0; i < rule->completers.count; i++)
            candidates_add(&matcher->candidates, rule->completers.items[i]);
        from = match.end > match.start ? match.end : match.start + 1;
    }
    if (matcher->spans.count == earlier && guarded)
        guard_note_failure(&rule->guard, rule->template, subject, &matcher->table->store.arena);
}

bool span_is_better(const struct span *a, const struct span *b)
{
    if (a->literal_length != b->literal_length)
        return a->literal_length > b->literal_length;
    return a->rule != b->rule ? a->rule < b->rule : a->start < b->start;
}

static int compare_places(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->rule > b->rule) - (a->rule < b->rule);
}

void matcher_find(struct log_matcher *matcher, enum rule_role role)
{
    const struct candidates *candidates = &matcher->candidates;
    matcher->spans.count = 0;
    matcher->values.count = 0;
    for (size_t i = 0; candidates_have(candidates, role) && i < candidates->count; i++)
        if (matcher->table->rules.items[candidates->rules[i]].role == role)
            find_rule(matcher, candidates->rules[i]);
    if (matcher->spans.count > 1 &&
        (matcher->spans.count > 2 || compare_places(matcher->spans.items, matcher->spans.items + 1) > 0))
        qsort(matcher->spans.items, matcher->spans.count, sizeof(struct span), compare_places);
}

static void fill_from_context(struct log_matcher *matcher, const struct template *context, struct rule_match *match)
{
    long budget = template_budget(&matcher->line->subject);
    /* In a very long line, one search for each of many matches would take quadratic time. */
    if (matcher->line->subject.length > EXCERPT_LENGTH)
        budget = EXCERPT_LENGTH;
    struct template_match found;
    if (!search(matcher, context, 0, &budget, &found))
        return;
    size_t count = 0;
    for (unsigned i = 0; i < found.value_count; i++) {
        const struct template_step *step = found.values[i].step;
        const struct field *field = step->kind == STEP_CONSTANT ? step->constant.field : step->capture.field;
        if (field && !field_is_present(field, &match->event))
            found.values[count++] = found.values[i];
    }
    template_store_values(found.values, count, &matcher->line->scratch, match);
}

static void begin_match(struct log_matcher *matcher, const struct log_line *line, size_t start, size_t end,
                        struct rule_match *match)
{
    for (size_t i = 0; i < RULE_SCRATCH_COUNT; i++) {
        match->numbers[i] = (struct opt_int){0};
        match->strings[i] = NULL;
    }
    match->start = matcher->line->subject.text + start;
    match->end = matcher->line->subject.text + end;
    match->line = line;
    match->arena = &matcher->line->scratch.arena;
}

bool matcher_build(struct log_matcher *matcher, const struct span *span, const struct log_line *line,
                   struct rule_match *match)
{
    const struct compiled_rule *compiled = &matcher->table->rules.items[span->rule];
    const struct log_rule *rule = compiled->rule;
    begin_match(matcher, line, span->start, span->end, match);
    struct event *event = &match->event;
    *event = *line->origin;
    event->kind = rule->kind;
    event->symptom = rule->symptom;
    event->rule = rule->id;
    event->meaning = rule->meaning;
    event->generic = rule->generic;
    event->text = line_excerpt(matcher->line, span->start, span->end);
    if (!event->device && !event->pci && !event->netdev && matcher->line->subject.length <= EXCERPT_LENGTH)
        device_prefix_search(line->message, match->start, &matcher->line->scratch, event);
    fixed_fields_fill(&compiled->set->constants, event);
    fixed_fields_apply(&compiled->constants, event);
    if (span->value_count)
        template_store_values(matcher->values.items + span->first_value, span->value_count, &matcher->line->scratch,
                              match);
    if (compiled->set->context)
        fill_from_context(matcher, compiled->set->context, match);
    if (event->device && !event->driver)
        event->driver = device_family(event->device);
    return !rule->fix_up || rule->fix_up(match);
}

static const struct template *compile_once(struct log_matcher *matcher, const char *source)
{
    void **slot = map_slot_bytes(&matcher->table->loose_templates, &source, sizeof(source));
    if (!*slot) {
        struct error error;
        *slot = (void *)template_compile(&matcher->table->store, source, false, &error);
        assert(*slot && "the template given to log_line_match() is malformed");
    }
    return *slot;
}

bool log_line_match(const struct log_line *line, const char *from, const char *template, struct rule_match *match)
{
    struct log_matcher *matcher = line->matcher;
    const struct subject *subject = &matcher->line->subject;
    long budget = template_budget(subject);
    struct template_match found;
    if (!search(matcher, compile_once(matcher, template), (size_t)(from - subject->text), &budget, &found))
        return false;
    begin_match(matcher, line, found.start, found.end, match);
    match->event = (struct event){0};
    template_store_values(found.values, found.value_count, &matcher->line->scratch, match);
    return true;
}

void matcher_try(struct log_matcher *matcher, struct match_quality *quality)
{
    matcher_find(matcher, ROLE_SPECIFIC);
    quality->specific = matcher->spans.count != 0;
    if (!quality->specific)
        matcher_find(matcher, ROLE_FALLBACK);
    for (size_t i = 0; i < matcher->spans.count; i++) {
        const struct span *span = &matcher->spans.items[i];
        *ARRAY_PUSH(&quality->stretches) = (struct matched_stretch){span->start, span->end, span->literal_length};
    }
}
