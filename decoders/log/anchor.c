#include "decoders/log/anchor.h"

#include <math.h>

#include "decoders/log/ascii.h"

enum {
    MOST_PATHS = 96,
    LONG_ENOUGH = 14, /* to stop at an alternative instead of following each branch */
};

static const struct anchor_set unusable = {.cost = INFINITY};

struct chooser {
    const struct template *template;
    const struct scanner *scanner;
    struct arena arena;
    const char *found[MOST_PATHS];
    size_t found_count;
    double cost;
};

static bool holds(const char *const *texts, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return true;
    return false;
}

static bool end_path(struct chooser *chooser, char *text, size_t length)
{
    if (length < ANCHOR_SHORTEST || chooser->found_count == MOST_PATHS)
        return false;
    text[length] = '\0';
    if (!holds(chooser->found, chooser->found_count, text)) {
        chooser->found[chooser->found_count++] = arena_strdup(&chooser->arena, text);
        chooser->cost += scanner_anchor_cost(chooser->scanner, text, length);
    }
    return true;
}

/* Follows every path from a step for as long as its text is fixed. False if one of them is too short. */
static bool follow(struct chooser *chooser, unsigned index, char text[ANCHOR_LONGEST + 1], size_t length)
{
    for (;; index++) {
        const struct step *step = &chooser->template->steps[index];
        if (step->kind == STEP_LITERAL) {
            for (const char *c = step->literal.text; *c && length < ANCHOR_LONGEST; c++)
                if (*c != ' ' || !length || text[length - 1] != ' ')
                    text[length++] = to_lower(*c);
        } else if (step->kind == STEP_JUMP) {
            index = step->target - 1;
        } else if (step->kind == STEP_BRANCH && length < LONG_ENOUGH) {
            return follow(chooser, index + 1, text, length) && follow(chooser, step->target, text, length);
        } else if (step->kind != STEP_CONSTANT && step->kind != STEP_OPEN && step->kind != STEP_CLOSE) {
            return end_path(chooser, text, length);
        }
    }
}

static struct anchor_set literal_anchors(struct chooser *chooser, unsigned index)
{
    char text[ANCHOR_LONGEST + 1];
    chooser->found_count = 0;
    chooser->cost = 0;
    if (!follow(chooser, index, text, 0))
        return unusable;
    const char **texts = arena_memdup(&chooser->arena, chooser->found, chooser->found_count * sizeof(*texts));
    return (struct anchor_set){texts, chooser->found_count, chooser->cost};
}

/* The last resort, for a rule that is little more than a status: every spelling of one. */
static struct anchor_set status_anchors(struct chooser *chooser, const struct vocabulary *vocabulary)
{
    struct anchor_set set = {arena_alloc(&chooser->arena, vocabulary->count * sizeof(*set.texts)), .cost = 1e6};
    for (size_t i = 0; i < vocabulary->count; i++) {
        if (vocabulary->spellings[i].length < ANCHOR_SHORTEST)
            return unusable;
        set.texts[set.count++] = arena_strndup(&chooser->arena, vocabulary->spellings[i].text, ANCHOR_LONGEST);
    }
    return set;
}

static struct anchor_set either(struct chooser *chooser, struct anchor_set a, struct anchor_set b)
{
    if (!a.count || !b.count || a.texts == b.texts)
        return a.count ? b : a;
    struct anchor_set set = {arena_alloc(&chooser->arena, (a.count + b.count) * sizeof(*set.texts)), a.count, a.cost};
    memcpy(set.texts, a.texts, a.count * sizeof(*set.texts));
    for (size_t i = 0; i < b.count; i++) {
        if (!holds(a.texts, a.count, b.texts[i])) {
            set.texts[set.count++] = b.texts[i];
            set.cost += b.cost / (double)b.count;
        }
    }
    return set;
}

/* `best` has the cheapest anchors for the rest of the template from each later step. */
static struct anchor_set best_from(struct chooser *chooser, unsigned index, const struct anchor_set *best)
{
    const struct step *step = &chooser->template->steps[index];
    struct anchor_set here = unusable;
    switch (step->kind) {
    case STEP_ACCEPT:
        return unusable;
    case STEP_JUMP:
        return best[step->target];
    case STEP_BRANCH:
        return either(chooser, best[index + 1], best[step->target]);
    case STEP_LITERAL:
        here = literal_anchors(chooser, index);
        break;
    case STEP_CAPTURE:
        if (step->capture.type == CAPTURE_STATUS && !best[index + 1].count)
            here = status_anchors(chooser, step->capture.vocabulary);
        break;
    default:
        break;
    }
    return here.cost < best[index + 1].cost ? here : best[index + 1];
}

struct anchor_set anchors_choose(const struct template *template, const struct scanner *scanner, struct arena *arena)
{
    struct chooser chooser = {.template = template, .scanner = scanner};
    struct anchor_set *best = arena_alloc(&chooser.arena, template->step_count * sizeof(*best));
    for (unsigned index = template->step_count; index-- > 0;)
        best[index] = best_from(&chooser, index, best);
    struct anchor_set set = {arena_alloc(arena, best->count * sizeof(*set.texts)), best->count, best->cost};
    for (size_t i = 0; i < set.count; i++)
        set.texts[i] = arena_strdup(arena, best->texts[i]);
    arena_deinit(&chooser.arena);
    return set;
}
