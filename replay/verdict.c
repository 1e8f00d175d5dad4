#include "replay/verdict.h"

#include <math.h>

#include "replay/defaults.h"
#include "replay/simulation.h"

#define SHORTEST_OUTAGE 1e-6

struct range range_of(const double values[PACE_COUNT])
{
    struct range range = {values[PACE_TYPICAL], values[PACE_TYPICAL], values[PACE_TYPICAL]};
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        if (isnan(values[pace]))
            return (struct range){NAN, NAN, NAN};
        range.least = fmin(range.least, values[pace]);
        range.most = fmax(range.most, values[pace]);
    }
    return range;
}

static bool has_failed(const struct outcome *outcome, enum goal goal)
{
    return outcome->application_error || (goal == GOAL_KEEP_QP && !outcome->survives);
}

/* A hang is no success, although nothing fails. */
static bool meets(const struct outcome *outcome, enum goal goal)
{
    return !has_failed(outcome, goal) && !outcome->still_waiting;
}

static struct outcome try_outage(struct scenario *scenario, enum pace pace, double seconds)
{
    scenario->faults[0].duration = seconds;
    return simulate(scenario, pace, NULL);
}

static double longest_outage(const struct scenario *scenario, enum pace pace, enum goal goal)
{
    struct scenario single = *scenario;
    single.settings[SETTING_UNTIL].known = false;
    single.faults[0] = (struct fault){.kind = scenario->faults[0].kind, .times = 1};
    single.fault_count = 1;

    struct outcome outcome = try_outage(&single, pace, SHORTEST_OUTAGE);
    if (!meets(&outcome, goal))
        return 0;
    outcome = try_outage(&single, pace, INFINITY);
    if (!has_failed(&outcome, goal))
        return outcome.exhausted ? NAN : INFINITY;
    double survived = SHORTEST_OUTAGE;
    double failed = fmax(outcome.qp_failed_at.value, outcome.error_at.value) + 1;
    while (failed - survived > 1e-7 * failed) {
        double middle = (survived + failed) / 2;
        outcome = try_outage(&single, pace, middle);
        *(meets(&outcome, goal) ? &survived : &failed) = middle;
    }
    return survived;
}

static bool always_meets(const struct scenario *scenario, enum goal goal)
{
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        struct outcome outcome = simulate(scenario, pace, NULL);
        if (!meets(&outcome, goal))
            return false;
    }
    return true;
}

/* Lowers a setting that meets the goal towards `too_low`, as far as it still does. */
static int64_t lower_setting(struct scenario *scenario, enum goal goal, enum setting setting, int64_t too_low)
{
    int64_t enough = scenario_get(scenario, setting);
    while (enough - too_low > 1) {
        int64_t middle = too_low + (enough - too_low) / 2;
        scenario_put(scenario, setting, middle);
        *(always_meets(scenario, goal) ? &enough : &too_low) = middle;
    }
    scenario_put(scenario, setting, enough);
    return enough;
}

static bool find_advice(const struct scenario *scenario, const struct remedy *remedy, struct advice *advice)
{
    struct scenario changed = *scenario;
    changed.settings[SETTING_UNTIL].known = false;
    if (always_meets(&changed, remedy->goal))
        return false;
    for (const struct lever *lever = remedy->levers; lever->spelling; lever++) {
        int64_t present = scenario_get(scenario, lever->setting);
        if (present != SETTING_OFF && present < lever->most)
            scenario_put(&changed, lever->setting, lever->most);
    }
    if (!always_meets(&changed, remedy->goal))
        return false;

    *advice = (struct advice){.remedy = remedy};
    for (size_t i = 0; remedy->levers[i].spelling; i++) {
        enum setting setting = remedy->levers[i].setting;
        int64_t raised = scenario_get(&changed, setting);
        scenario_put(&changed, setting, scenario_get(scenario, setting));
        if (always_meets(&changed, remedy->goal))
            continue;
        scenario_put(&changed, setting, raised);
        advice->values[i] = some_int(lower_setting(&changed, remedy->goal, setting, scenario_get(scenario, setting)));
    }
    advice->stall = simulate(&changed, PACE_TYPICAL, NULL).stall;
    return true;
}

static void judge_goal(struct verdict *verdict, const struct scenario *scenario, enum goal goal)
{
    double longest[PACE_COUNT];
    verdict->agreed[goal] = verdict->met[goal] = true;
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        const struct outcome *outcome = &verdict->outcomes[pace];
        verdict->agreed[goal] &= has_failed(outcome, goal) == has_failed(&verdict->outcomes[PACE_TYPICAL], goal);
        verdict->met[goal] &= meets(outcome, goal);
        longest[pace] = longest_outage(scenario, pace, goal);
    }
    verdict->longest_outage[goal] = range_of(longest);
}

struct verdict verdict_reach(const struct scenario *scenario)
{
    struct verdict verdict = {.timers_assumed = scenario->settings[SETTING_TCP_RTO_MIN].source ||
                                                scenario->settings[SETTING_TCP_RTO_MAX].source};
    double stalls[PACE_COUNT];
    for (enum pace pace = 0; pace < PACE_COUNT; pace++) {
        verdict.outcomes[pace] = simulate(scenario, pace, NULL);
        stalls[pace] = verdict.outcomes[pace].stall;
    }
    verdict.stall = range_of(stalls);
    for (const struct outcome *outcome = verdict.outcomes; outcome < verdict.outcomes + PACE_COUNT; outcome++) {
        verdict.stall.least = fmin(verdict.stall.least, outcome->stall - outcome->stall_sooner);
        verdict.stall.most = fmax(verdict.stall.most, outcome->stall + outcome->stall_later);
    }
    for (enum goal goal = 0; goal < GOAL_COUNT; goal++)
        judge_goal(&verdict, scenario, goal);
    for (const struct remedy *remedy = scenario_protocol(scenario)->remedies;
         remedy->where && verdict.advice_count < MOST_ADVICE; remedy++)
        verdict.advice_count += find_advice(scenario, remedy, &verdict.advice[verdict.advice_count]);
    return verdict;
}
