#include "diagnosis/known/incident.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "diagnosis/known/applies.h"
#include "diagnosis/known/resemblance.h"
#include "diagnosis/known/standing.h"
#include "vendor_tables/adapter_names.h"
#include "vendor_tables/rdma_symbols.h"

enum { MOST_ISSUES = 4, MOST_RESEMBLING = 2, MOST_LATER_FIXES = 5, INNERMOST_FRAMES = 4 };
#define CLOSE 0.9
#define RELATED 0.7

struct crash {
    struct call_stack stack;
    enum failure_family family;
    struct kernel_build kernel;
    const char *driver; /* the adapter's family, if the stack or the log shows it */
};

struct candidate {
    struct kernel_fix fix;
    struct fix_standing standing;
    struct resemblance resemblance;
    const char *function; /* the innermost on the stack that the fix is about */
    double score;
};

/* The first report with RDMA code on its stack: what follows is often only its consequence. */
static const struct event *find_crash(const struct issue_facts *facts)
{
    const struct event *found = NULL;
    for (size_t i = 0; i < facts->event_count; i++) {
        const struct event *event = facts->events[i];
        if (event->kind != EVENT_OOPS || !event->stack || event->symptom == SYMPTOM_OUT_OF_RESOURCES)
            continue;
        if (!found || (found->generic && !event->generic) ||
            (!event->generic && failure_family_of(event) == FAMILY_CRASH && failure_family_of(found) != FAMILY_CRASH))
            found = event;
    }
    return found;
}

static size_t count_words(const char *words)
{
    size_t count = 1;
    for (const char *at = words; (at = strchr(at, ' ')); at++)
        count++;
    return count;
}

static bool has_word(const char *words, const char *word)
{
    return strstr(words, word) && text_in_words(word, words); /* the first test is the quicker to fail */
}

/* Several drivers have a function called create_qp. */
static bool is_that_function(const struct call_frame *frame, const struct kernel_fix *fix)
{
    return !frame->module || rdma_frame(frame->function, NULL) || text_in_words(frame->module, fix->modules) ||
           text_contains(fix->modules, "rdma") || text_contains(fix->modules, "smbdirect");
}

/* How much of the fix is about the innermost RDMA functions, or about those that allocated and freed the memory. */
static double overlap(const struct call_stack *stack, const struct kernel_fix *fix, const char **function)
{
    const struct call_frame *innermost = call_stack_rdma_frame(stack);
    double sum = 0;
    size_t depth = 0;
    for (size_t i = 0; i < stack->total; i++) {
        const struct call_frame *frame = &stack->frames[i];
        bool history = i >= stack->count;
        /* Code that is built in has no module to show that it is RDMA's. */
        bool may_be_rdma = frame->rdma || (!frame->module && !history && innermost && !innermost->module);
        if (!may_be_rdma || (!history && depth >= INNERMOST_FRAMES))
            continue;
        double weight = history ? 0.3 : pow(0.55, (double)depth);
        depth += frame->rdma;
        if (has_word(fix->functions, frame->function))
            weight /= pow((double)count_words(fix->functions), 0.3);
        else if (has_word(fix->related, frame->function) && frame->rdma)
            weight *= 0.5;
        else
            continue;
        if (is_that_function(frame, fix)) {
            sum += weight;
            *function = text_or(*function, frame->function);
        }
    }
    return sum;
}

/* A bug that a kernel really hits is seldom fixed years later. A series has about 20 releases. */
static double nearness(const struct kernel_fix *fix, const struct kernel_build *kernel)
{
    struct version fixed;
    if (!kernel->release || !version_parse(fix->fixed_in, &fixed))
        return 1;
    double releases =
        20 * ((double)fixed.parts[0] - kernel->version.parts[0]) + fixed.parts[1] - kernel->version.parts[1];
    double scale = kernel->backports || kernel->foreign_drivers ? 20 : 4;
    return 1 / (1 + fabs(releases) / scale);
}

static double likelihood(const struct candidate *candidate, const struct crash *crash, double shared_code)
{
    enum failure_family family = fix_kind_named(candidate->fix.kind)->family;
    double kind = !crash->family || !family ? 0.7 : family == crash->family ? 1 : family == FAMILY_LEAK ? 0.2 : 0.5;
    double status = candidate->standing.status == FIX_STATUS_AFFECTED ? 1 : 0.8;
    return (shared_code + 2 * candidate->resemblance.score) * kind * status * nearness(&candidate->fix, &crash->kernel);
}

static int by_score(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : strcmp(a->fix.digest, b->fix.digest);
}

struct candidates {
    ARRAY_OF(struct candidate) list; /* likeliest first */
    size_t close_count;              /* fixes that quote a close stack, those that the kernel has included */
};

/* The family whose driver is all that the fix changes; NULL for one to shared code. */
static const char *driver_patched(const struct kernel_fix *fix)
{
    return strchr(fix->modules, ' ') ? NULL : adapter_family_named(fix->modules);
}

static const char *driver_on_stack(const struct call_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (stack->frames[i].rdma && adapter_family_named(stack->frames[i].module))
            return adapter_family_named(stack->frames[i].module);
    return NULL;
}

static struct candidates find_candidates(const struct crash *crash, const struct catalogue *catalogue)
{
    struct candidates found = {0};
    /* Counting takes longer than all the rest, and a cluster's hosts may crash by the thousand. */
    static struct frame_counts of_built_in;
    CLEANUP(frame_counts_deinit) struct frame_counts of_site = {.catalogue = catalogue};
    struct frame_counts *counts = catalogue && catalogue->rows ? &of_site : &of_built_in;
    const char *position = NULL;
    for (struct kernel_fix fix; catalogue_next(catalogue, &position, &fix);) {
        struct candidate candidate = {.fix = fix};
        double shared_code = overlap(&crash->stack, &fix, &candidate.function);
        candidate.resemblance = stack_resemblance(&crash->stack, crash->family, &fix, counts);
        bool resembles = candidate.resemblance.same_failure && candidate.resemblance.score >= RELATED;
        if (!candidate.function && !resembles)
            continue;
        const char *driver = driver_patched(&fix);
        if (driver && crash->driver && !candidate.function && !text_equal(driver, crash->driver))
            continue;
        candidate.standing = fix_standing_of(&fix, &crash->kernel);
        found.close_count +=
            resembles && candidate.resemblance.score >= CLOSE && candidate.standing.status != FIX_STATUS_TOO_OLD;
        candidate.score = likelihood(&candidate, crash, shared_code);
        if (fix_may_be_missing(candidate.standing))
            *ARRAY_PUSH(&found.list) = candidate;
    }
    if (found.list.count)
        qsort(found.list.items, found.list.count, sizeof(*found.list.items), by_score);
    return found;
}

static struct issue_match resembling_match(const struct candidate *candidate, const struct crash *crash, bool alone,
                                           struct arena *arena)
{
    const char *function = call_stack_rdma_frame(&crash->stack)->function;
    struct known_issue *issue = fix_as_issue(&candidate->fix, candidate->standing, function, arena);
    bool close = candidate->resemblance.score >= CLOSE;
    issue->cause =
        arena_printf(arena, "A kernel bug: this %s the %s fixed by %s.", close ? "resembles" : "is possibly related to",
                     crash->family == FAMILY_HANG ? "hang" : "crash", fix_name(issue, arena));
    /* A stack that several fixes quote is one that several bugs share. */
    const char *driver = driver_patched(&candidate->fix);
    bool driver_in_doubt = driver && !candidate->function && !crash->driver;
    bool likely = close && alone && crash->kernel.release && !driver_in_doubt;
    struct issue_match match = {
        .issue = issue,
        .confidence = likely ? CONFIDENCE_LIKELY : CONFIDENCE_POSSIBLE,
        .standing = candidate->standing,
        .from_symptoms = true,
    };
    issue_match_add_reason(&match, "a stack that %s the one fixed by %s, in %zu frames",
                           close ? "resembles" : "partly resembles", fix_name(issue, arena),
                           candidate->resemblance.shared);
    if (driver_in_doubt)
        issue_match_add_reason(&match, "if the adapter's driver is %s", driver);
    return match;
}

struct matches {
    struct issue_match issues[MOST_ISSUES + MOST_RESEMBLING];
    size_t issue_count;
    struct issue_match later[MOST_LATER_FIXES];
    size_t later_count;
};

static void insert_by_confidence(struct matches *matches, const struct issue_match *match)
{
    size_t place = matches->issue_count++;
    for (; place > 0 && matches->issues[place - 1].confidence < match->confidence; place--)
        matches->issues[place] = matches->issues[place - 1];
    matches->issues[place] = *match;
}

static void match_catalogue(const struct event *event, const struct issue_facts *facts, struct matches *matches,
                            struct arena *arena)
{
    struct crash crash = {
        .family = failure_family_of(event),
        .kernel = kernel_build_of(text_or(event->kernel, facts->kernel), text_or(facts->software, event->software),
                                  facts->site),
    };
    call_stack_init(&crash.stack, event->stack, event->work);
    crash.driver = text_or(driver_on_stack(&crash.stack), facts->driver);
    struct candidates found = {0};
    if (call_stack_rdma_frame(&crash.stack))
        found = find_candidates(&crash, facts->site ? &facts->site->catalogue : NULL);
    size_t resembling = 0;
    FOR_EACH (candidate, found.list.items, found.list.count) {
        if (fix_is_among(&candidate->fix, matches->issues, matches->issue_count))
            continue;
        if (candidate->resemblance.same_failure && candidate->resemblance.score >= RELATED &&
            resembling < MOST_RESEMBLING) {
            struct issue_match match = resembling_match(candidate, &crash, found.close_count == 1, arena);
            insert_by_confidence(matches, &match);
            resembling++;
        } else if (candidate->function && matches->later_count < MOST_LATER_FIXES) {
            matches->later[matches->later_count++] = (struct issue_match){
                .issue = fix_as_issue(&candidate->fix, candidate->standing, candidate->function, arena),
                .standing = candidate->standing,
            };
        }
    }
    free(found.list.items);
    call_stack_deinit(&crash.stack);
}

void incident_match_known(struct incident *incident, const struct issue_facts *facts, struct arena *arena)
{
    struct matches matches = {0};
    matches.issue_count = known_issues_match(facts, matches.issues, MOST_ISSUES);
    const struct event *crash = find_crash(facts);
    if (crash)
        match_catalogue(crash, facts, &matches, arena);
    incident->known_issues = arena_memdup(arena, matches.issues, matches.issue_count * sizeof(*matches.issues));
    incident->known_issue_count = matches.issue_count;
    incident->later_fixes = arena_memdup(arena, matches.later, matches.later_count * sizeof(*matches.later));
    incident->later_fix_count = matches.later_count;
}
