/* Checks every built-in rule against its own sample and near miss, and reports all that fail. */
#include "tests/unit/unit.h"

#include <string.h>

#include "decoders/log/match/matcher.h"
#include "decoders/log/prefix/prefix.h"

static struct rule_table *table;
static struct log_matcher matcher;
static struct line loaded;

static const struct log_rule *rule_of(const struct span *span)
{
    return table->rules.items[span->rule].rule;
}

static bool stands(const struct span *span, const struct log_prefix *prefix)
{
    struct log_line line = {loaded.subject.text, prefix->message, &prefix->origin, &matcher};
    struct rule_match match;
    return matcher_build(&matcher, span, &line, &match);
}

/* The rule's match in `text`, found through its anchors as in a real log. NULL if there is none. */
static const struct span *find(uint32_t index, const char *text, struct log_prefix *prefix)
{
    const struct compiled_rule *rule = &table->rules.items[index];
    *prefix = (struct log_prefix){0};
    line_load(&loaded, text, strlen(text));
    matcher_set_line(&matcher, &loaded);
    prefix_read(prefix, &loaded.subject, (struct prefix_hints){0}, &loaded.scratch);
    prefix->origin.text = loaded.subject.text;
    if (!rule->anchors.count)
        candidates_add(&matcher.candidates, index);
    matcher_find(&matcher, rule->role);
    for (size_t i = 0; i < matcher.spans.count; i++)
        if (matcher.spans.items[i].rule == index && stands(&matcher.spans.items[i], prefix))
            return &matcher.spans.items[i];
    return NULL;
}

static const char *find_stronger(const struct span *span, const struct log_prefix *prefix)
{
    bool is_fallback = rule_of(span)->fallback;
    for (const struct span *other = matcher.spans.items; other < matcher.spans.items + matcher.spans.count; other++)
        if (rule_of(other)->kind == rule_of(span)->kind && spans_overlap(other, span) && span_is_better(other, span) &&
            stands(other, prefix))
            return rule_of(other)->id;
    matcher_find(&matcher, ROLE_SPECIFIC);
    for (size_t i = 0; is_fallback && i < matcher.spans.count; i++)
        if (stands(&matcher.spans.items[i], prefix))
            return rule_of(&matcher.spans.items[i])->id;
    return NULL;
}

static bool fault(const struct log_rule *rule, const char *what, const char *detail)
{
    print_error("%s: %s%s\n", rule->id, what, detail);
    return false;
}

static void check_each_rule(bool (*check)(uint32_t index, const struct log_rule *rule))
{
    size_t faults = 0;
    for (uint32_t i = 0; i < table->rules.count; i++)
        faults += table->rules.items[i].rule && !check(i, table->rules.items[i].rule);
    assert_int_equal(faults, 0);
}

static bool wins_its_sample(uint32_t index, const struct log_rule *rule)
{
    if (!rule->sample)
        return fault(rule, "has no sample", "");
    struct log_prefix prefix;
    const struct span *span = find(index, rule->sample, &prefix);
    if (!span)
        return fault(rule, "does not match its sample: ", rule->sample);
    const char *stronger = find_stronger(span, &prefix);
    return !stronger || fault(rule, "loses its sample to ", stronger);
}

static bool rejects_its_near_miss(uint32_t index, const struct log_rule *rule)
{
    struct log_prefix prefix;
    if (!rule->near_miss)
        return fault(rule, "has no near miss", "");
    return !find(index, rule->near_miss, &prefix) || fault(rule, "matches its near miss: ", rule->near_miss);
}

static bool is_described(uint32_t index, const struct log_rule *rule)
{
    const struct compiled_rule *compiled = &table->rules.items[index];
    if (!rule->source && !compiled->set->set->source)
        return fault(rule, "has no source", "");
    if (rule->partial && !rule->completes && !compiled->completers.count)
        return fault(rule, "is partial, but joins no other rule", "");
    return !rule->collector || rule->collector->match || fault(rule, "names a collector without match()", "");
}

/* Each line that holds an anchor is parsed, so one such word would slow down every log. */
static bool has_rare_anchors(uint32_t index, const struct log_rule *rule)
{
    static const char ordinary[] = "session opened for user: error: connection failed, status timed out; timeout "
                                   "warning: cannot start, can't stop: request completed with invalid address";
    const struct anchor_set *anchors = &table->rules.items[index].anchors;
    for (size_t i = 0; i < anchors->count; i++)
        if (strlen(anchors->texts[i]) < 10 && strstr(ordinary, anchors->texts[i]))
            return fault(rule, "needs more literal text, since its best anchor is a common word: ", anchors->texts[i]);
    return true;
}

TEST(no_anchor_is_a_common_word)
{
    check_each_rule(has_rare_anchors);
}

TEST(each_rule_wins_its_sample)
{
    check_each_rule(wins_its_sample);
}

TEST(no_rule_matches_its_near_miss)
{
    check_each_rule(rejects_its_near_miss);
}

TEST(each_rule_is_described)
{
    check_each_rule(is_described);
}

int main(void)
{
    struct error error;
    /* This also finds ids that repeat, malformed templates and those without an anchor. */
    table = rule_table_open(NULL, NULL, &error);
    if (!table) {
        print_error("%s\n", error.message);
        return 1;
    }
    matcher_init(&matcher, table, false);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_wins_its_sample),
        cmocka_unit_test(no_rule_matches_its_near_miss),
        cmocka_unit_test(each_rule_is_described),
        cmocka_unit_test(no_anchor_is_a_common_word),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    matcher_deinit(&matcher);
    line_deinit(&loaded);
    return failures;
}
