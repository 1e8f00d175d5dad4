#include "decoders/log/match/fold.h"

#include <stdlib.h>

enum {
    SLOT_COUNT = 1 << 14,
    MOST_BYTES = 8 << 20,
    MOST_REFUSALS = 1 << 21, /* of a new fold for lack of room; then all are forgotten */
    LONGEST_FOLDED = 512,
    /* Remembering costs about as much as so many lines do without it. */
    REPEATS_WORTH_FOLDING = 16,
    SCANS_WORTH_SPARING = 64,
    MOST_SEARCHES = 48,
    MOST_TESTS = 32,
};

struct fold_slot {
    uint32_t hash;
    uint32_t repeats; /* less the lines of other shapes that came to this slot */
    struct fold *fold;
};

struct kept_tests {
    const struct shape_test *items;
    size_t count; /* above MOST_TESTS, the result is not worth keeping */
};

struct kept_value {
    const struct template_step *step;
    int64_t number;
    uint16_t start;
    uint16_t end;
    bool varies;
};

struct kept_search {
    const struct template *template;
    struct kept_search *next;
    struct kept_tests tests;
    uint16_t from;
    bool found;
    uint16_t start;
    uint16_t end;
    uint16_t literal_length;
    uint16_t value_count;
    struct kept_value values[];
};

struct fold {
    struct folds *folds;
    struct shape shape;

    const uint32_t *candidates; /* NULL until they are remembered */
    size_t candidate_count;
    unsigned scans;
    struct kept_tests anchor_tests;

    /* The searches hold for lines whose prefixes end in these places. */
    size_t first;
    uint32_t starts[SUBJECT_START_LIMIT];
    bool layout_agrees; /* is known to, in the current line */
    struct kept_search *searches;
    struct kept_search *expected; /* each line asks for them in the same order */
    size_t search_count;
};

void folds_deinit(struct folds *folds)
{
    free(folds->slots);
    free(folds->anchors.items);
    arena_deinit(&folds->arena);
    *folds = (struct folds){0};
}

struct fold *folds_find(struct folds *folds, const struct subject *subject)
{
    if (subject->length > LONGEST_FOLDED || subject->has_seams)
        return NULL;
    if (folds->refusals == MOST_REFUSALS)
        folds_deinit(folds);
    if (!folds->slots)
        folds->slots = xcalloc(SLOT_COUNT, sizeof(*folds->slots));
    uint32_t hash = shape_hash(subject->text, subject->length);
    struct fold_slot *slot = &folds->slots[hash % SLOT_COUNT];
    if (slot->hash != hash || (slot->fold && !shape_fits(&slot->fold->shape, subject->text, subject->length))) {
        if (!slot->repeats--)
            *slot = (struct fold_slot){hash, 1};
        return NULL;
    }
    if (slot->repeats < REPEATS_WORTH_FOLDING) {
        slot->repeats++;
    } else if (!slot->fold && folds->size > MOST_BYTES) {
        folds->refusals++;
    } else if (!slot->fold) {
        folds->size += sizeof(*slot->fold) + 4 * subject->length;
        slot->fold = arena_alloc(&folds->arena, sizeof(*slot->fold));
        *slot->fold = (struct fold){folds, shape_of(subject->text, subject->length, &folds->arena)};
    }
    if (slot->fold) {
        slot->fold->expected = slot->fold->searches;
        slot->fold->layout_agrees = false;
    }
    return slot->fold;
}

static struct kept_tests keep_tests(struct shape_tests tests, struct folds *folds)
{
    size_t size = tests.count <= MOST_TESTS ? tests.count * sizeof(*tests.items) : 0;
    struct kept_tests kept = {arena_memdup(&folds->arena, tests.items, size), tests.count};
    folds->size += size;
    free(tests.items);
    return kept;
}

static bool tests_agree(struct kept_tests tests, const struct subject *subject)
{
    return !tests.count || (tests.count <= MOST_TESTS && shape_tests_agree(tests.items, tests.count, subject));
}

bool fold_recall_candidates(const struct fold *fold, const struct subject *subject, struct candidates *candidates)
{
    if (!fold->candidates || !tests_agree(fold->anchor_tests, subject))
        return false;
    for (size_t i = 0; i < fold->candidate_count; i++)
        candidates_add(candidates, fold->candidates[i]);
    return true;
}

void fold_remember_candidates(struct fold *fold, const struct subject *subject, const struct candidates *candidates)
{
    if (fold->candidates || ++fold->scans < SCANS_WORTH_SPARING)
        return;
    fold->candidates =
        arena_memdup(&fold->folds->arena, candidates->rules, candidates->count * sizeof(*candidates->rules));
    fold->candidate_count = candidates->count;
    struct shape_literals *anchors = &fold->folds->anchors;
    if (!anchors->count)
        scanner_list_anchors(candidates->table->scanner, anchors);
    struct shape_tests tests = {0};
    shape_tests_add_all(&tests, &fold->shape, subject, anchors);
    fold->anchor_tests = keep_tests(tests, fold->folds);
}

/* Templates see no other difference between the lines of a shape than these tests do. */
static struct kept_tests make_tests(struct fold *fold, const struct template *template, const struct subject *subject)
{
    struct shape_tests tests = {0};
    bool reads_addresses = false;
    FOR_EACH (step, template->steps, template->step_count) {
        if (step->kind == STEP_LITERAL)
            shape_tests_add(&tests, &fold->shape, subject,
                            (struct shape_test){step->literal.text, (uint16_t)step->literal.length,
                                                .exact_case = template->exact_case});
        if (step->kind != STEP_CAPTURE)
            continue;
        reads_addresses |= step->capture.type == CAPTURE_ADDRESS || step->capture.type == CAPTURE_HOST;
        const struct code_names *names = step->capture.names;
        for (size_t i = 0; names && i < names->count; i++)
            shape_tests_add(&tests, &fold->shape, subject,
                            (struct shape_test){names->spellings[i].text, (uint16_t)names->spellings[i].length});
    }
    if (reads_addresses)
        shape_tests_add_octets(&tests, subject);
    for (size_t i = tests.count; i-- > 0;)
        if (tests.items[i].place + 1U < subject->first)
            tests.items[i] = tests.items[--tests.count];
    return keep_tests(tests, fold->folds);
}

static struct kept_value keep_value(const struct fold *fold, const struct template_value *value, const char *text)
{
    const struct captured *captured = &value->captured;
    struct kept_value kept = {value->step, captured->number, (uint16_t)(captured->start - text)};
    kept.end = captured->end ? (uint16_t)(captured->end - text) : kept.start;
    kept.varies = value->step->kind == STEP_CAPTURE && capture_kinds[value->step->capture.type].has_number &&
                  shape_is_open_within(&fold->shape, kept.start, kept.end);
    return kept;
}

/* `match` is NULL if there was none. */
static void keep_search(struct fold *fold, const struct template *template, const struct subject *subject, size_t from,
                        const struct template_match *match)
{
    unsigned value_count = match ? match->value_count : 0;
    size_t size = sizeof(struct kept_search) + value_count * sizeof(struct kept_value);
    struct kept_search *search = arena_alloc(&fold->folds->arena, size);
    fold->folds->size += size;
    search->template = template;
    search->from = (uint16_t)from;
    search->tests = make_tests(fold, template, subject);
    if (match) {
        search->found = true;
        search->start = (uint16_t)match->start;
        search->end = (uint16_t)match->end;
        search->literal_length = (uint16_t)match->literal_length;
        for (; search->value_count < value_count; search->value_count++)
            search->values[search->value_count] = keep_value(fold, &match->values[search->value_count], subject->text);
    }
    struct kept_search **last = &fold->searches;
    while (*last)
        last = &(*last)->next;
    *last = search;
    fold->search_count++;
}

static const struct kept_search *find_search(struct fold *fold, const struct template *template, size_t from)
{
    struct kept_search *search = fold->expected;
    if (!search || search->template != template || search->from != from)
        for (search = fold->searches; search && (search->template != template || search->from != from);)
            search = search->next;
    fold->expected = search ? search->next : NULL;
    return search;
}

static void recall_match(const struct kept_search *search, const struct subject *subject, struct template_match *match)
{
    match->start = search->start;
    match->end = search->end;
    match->literal_length = search->literal_length;
    match->value_count = search->value_count;
    for (unsigned i = 0; i < search->value_count; i++) {
        const struct kept_value *kept = &search->values[i];
        struct template_value *value = &match->values[i];
        *value =
            (struct template_value){kept->step, {subject->text + kept->start, subject->text + kept->end, kept->number}};
        if (kept->varies)
            capture_read(&kept->step->capture, subject->folded + kept->start, subject->length - kept->start,
                         &value->captured);
    }
}

/* The line may have lost blanks or a decoration since its shape was taken, and values decide what is a prefix. */
static bool has_same_layout(struct fold *fold, const struct subject *subject)
{
    if (fold->layout_agrees)
        return true;
    if (subject->length != fold->shape.length)
        return false;
    if (!fold->searches) {
        fold->first = subject->first;
        memcpy(fold->starts, subject->starts, sizeof(fold->starts));
    }
    fold->layout_agrees =
        fold->first == subject->first && memcmp(fold->starts, subject->starts, sizeof(fold->starts)) == 0;
    return fold->layout_agrees;
}

bool fold_search(struct fold *fold, const struct template *template, const struct subject *subject, size_t from,
                 long *budget, struct template_match *match)
{
    if (!has_same_layout(fold, subject))
        return template_search(template, subject, from, budget, match);
    const struct kept_search *kept = find_search(fold, template, from);
    if (kept && tests_agree(kept->tests, subject)) {
        if (kept->found)
            recall_match(kept, subject, match);
        return kept->found;
    }
    bool found = template_search(template, subject, from, budget, match);
    bool ran_to_its_end = *budget > 0;
    if (!kept && ran_to_its_end && fold->search_count < MOST_SEARCHES)
        keep_search(fold, template, subject, from, found ? match : NULL);
    return found;
}
