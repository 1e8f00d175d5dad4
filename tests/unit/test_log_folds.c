/* A matcher that folds repeats against one that has never seen the line, on each rule's sample with other numbers. */
#include <ctype.h>
#include <stdlib.h>

#include "decoders/log/match/matcher.h"
#include "decoders/log/prefix/prefix.h"
#include "tests/unit/unit.h"

enum { LINES_BEFORE_FOLDING = 100, VARIANTS = 12 };

static struct log_matcher folding;
static struct log_matcher fresh;
static struct line line;
static size_t lines_compared;
static size_t lines_folded;

/* Few different digits, so that they often spell what a template names. */
static void vary_numbers(char *text, unsigned *seed)
{
    bool in_number = false;
    for (; *text; text++) {
        in_number = isdigit((unsigned char)*text) || (in_number && isxdigit((unsigned char)*text));
        if (!in_number || text[1] == 'x' || rand_r(seed) % 3)
            continue;
        const char *choices = isdigit((unsigned char)*text)   ? "00012459"
                              : islower((unsigned char)*text) ? "acdeffff"
                                                              : "ACDEFFFF";
        *text = choices[rand_r(seed) % 8];
    }
}

/* The candidates, and every match with its values. */
static char *describe_matches(struct log_matcher *matcher, const char *text)
{
    struct strbuf description = {0};
    line_load(&line, text, strlen(text));
    scratch_reset(&line.scratch);
    matcher_set_line(matcher, &line);
    prefix_read(&(struct log_prefix){0}, &line.subject, (struct prefix_hints){0}, &line.scratch);
    uint64_t candidates = 0;
    FOR_EACH (rule, matcher->candidates.rules, matcher->candidates.count)
        candidates += map_hash(rule, sizeof(*rule));
    strbuf_printf(&description, "%s: candidates %llx", text, (unsigned long long)candidates);
    for (enum rule_role role = ROLE_SPECIFIC; role <= ROLE_MARKER; role++) {
        matcher_find(matcher, role);
        FOR_EACH (span, matcher->spans.items, matcher->spans.count) {
            strbuf_printf(&description, "; rule %u at %zu-%zu", span->rule, span->start, span->end);
            for (size_t i = 0; i < span->value_count; i++) {
                const struct captured *value = &matcher->values.items[span->first_value + i].captured;
                strbuf_printf(&description, " [%.*s]=%lld", value->end ? (int)(value->end - value->start) : 0,
                              value->start, (long long)value->number);
            }
        }
    }
    return strbuf_release(&description);
}

static void fold(const char *text)
{
    folds_deinit(&folding.folds);
    line_load(&line, text, strlen(text));
    for (int i = 1; i < LINES_BEFORE_FOLDING; i++)
        matcher_set_line(&folding, &line);
    free(describe_matches(&folding, text));
}

static void expect_same_matches(const char *text)
{
    if (lines_compared % 8 == 0)
        folds_deinit(&fresh.folds);
    AUTO_FREE char *expected = describe_matches(&fresh, text);
    AUTO_FREE char *actual = describe_matches(&folding, text);
    assert_null(fresh.fold);
    assert_string_equal(actual, expected);
    lines_compared++;
    lines_folded += folding.fold && fold_recall_candidates(folding.fold, &line.subject, &folding.candidates);
}

/* The fold is made from the sample, and then from a line that may no longer match. */
static void check_sample(const char *sample, unsigned seed)
{
    AUTO_FREE char *variant = xstrdup(sample);
    for (int round = 0; round < 2; round++) {
        fold(variant);
        expect_same_matches(sample);
        for (int i = 0; i < VARIANTS; i++) {
            memcpy(variant, sample, strlen(sample) + 1);
            vary_numbers(variant, &seed);
            expect_same_matches(variant);
        }
    }
}

TEST(a_fold_changes_no_match)
{
    unsigned seed = 0;
    FOR_EACH (compiled, folding.table->rules.items, folding.table->rules.count)
        if (compiled->rule && strpbrk(compiled->rule->sample, "0123456789"))
            check_sample(compiled->rule->sample, seed++);
    assert_true(lines_folded > lines_compared * 3 / 4);
}

TEST(a_number_that_a_rule_names_is_seen_in_a_storm_of_others)
{
    static const char *const pairs[][2] = {
        {"nvme nvme0: I/O 12 QID 7 timeout", "nvme nvme0: I/O 12 QID 0 timeout"},
        {"pci 0000:5e:00.0: BAR 7: failed to assign [mem size 0x02000000]",
         "pci 0000:5e:00.0: BAR 0: failed to assign [mem size 0x02000000]"},
        {"mlx7_core 0000:5e:00.0: something new", "mlx5_core 0000:5e:00.0: something new"},
        {"00000001 00000002 00000003 00000004", "00000000 00008813 08000123 00000004"},
        {"nvme nvme0: new ctrl: NQN \"nqn.a\", addr 192.0.2.999:4420",
         "nvme nvme0: new ctrl: NQN \"nqn.a\", addr 192.0.2.100:4420"},
    };
    for (size_t i = 0; i < 2 * ARRAY_SIZE(pairs); i++) {
        fold(pairs[i / 2][i % 2]);
        expect_same_matches(pairs[i / 2][1 - i % 2]);
        assert_non_null(folding.fold);
    }
}

int main(void)
{
    struct error error;
    struct rule_table *table = rule_table_open(NULL, NULL, &error);
    if (!table)
        return 1;
    matcher_init(&folding, table, false);
    matcher_init(&fresh, table, false);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fold_changes_no_match),
        cmocka_unit_test(a_number_that_a_rule_names_is_seen_in_a_storm_of_others),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    matcher_deinit(&folding);
    matcher_deinit(&fresh);
    line_deinit(&line);
    return failures;
}
