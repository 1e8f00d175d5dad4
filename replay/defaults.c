#include "replay/defaults.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static void apply_default(struct scenario *scenario, const struct setting_default *row, bool used[SETTING_COUNT])
{
    used[row->setting] = true;
    if (!scenario->settings[row->setting].known)
        scenario->settings[row->setting] =
            (struct setting_value){.known = true, .value = row->value, .source = row->source};
}

static void apply_defaults(struct scenario *scenario, const struct setting_default *rows, bool used[SETTING_COUNT])
{
    for (; rows->source; rows++)
        apply_default(scenario, rows, used);
}

static void fill_settings(struct scenario *scenario, bool used[SETTING_COUNT])
{
    used[SETTING_UNTIL] = true;
    apply_defaults(scenario, common_defaults, used);
    apply_defaults(scenario, scenario_provider(scenario)->defaults, used);
    apply_defaults(scenario, scenario_protocol(scenario)->defaults, used);
    apply_default(scenario, &cm_ack_timeouts[scenario_get(scenario, SETTING_KERNEL)], used);
}

static bool refuse_setting(const struct scenario *scenario, enum setting setting, const bool used[SETTING_COUNT],
                           const char *name, struct error *error)
{
    AUTO_STRBUF struct strbuf names = {0};
    for (enum setting other = SETTING_KERNEL; other < SETTING_COUNT; other++)
        if (used[other])
            strbuf_join(&names, " ", setting_types[other].name);
    error_set(error, ERROR_USAGE, "%s on %s has no setting %s; expected one of: %s", scenario_protocol(scenario)->title,
              scenario_provider(scenario)->name, setting_types[setting].name, strbuf_text(&names));
    if (scenario->settings[setting].line)
        error_prefix(error, "%s:%zu", name, scenario->settings[setting].line);
    return false;
}

static bool starves_receives(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (scenario->faults[i].kind == FAULT_NO_RECEIVE)
            return true;
    return false;
}

static void start_at_zero(struct scenario *scenario)
{
    double first = INFINITY;
    for (size_t i = 0; i < scenario->fault_count; i++)
        first = fmin(first, scenario->faults[i].start);
    for (size_t i = 0; i < scenario->fault_count; i++)
        scenario->faults[i].start -= first;
}

bool scenario_complete(struct scenario *scenario, const char *name, struct error *error)
{
    bool used[SETTING_COUNT] = {0};
    fill_settings(scenario, used);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (scenario->settings[setting].known && !used[setting])
            return refuse_setting(scenario, setting, used, name, error);
    if (starves_receives(scenario)) {
        if (scenario_protocol(scenario)->port)
            return FAIL(error, ERROR_USAGE,
                        "%s sends only into receives that it has credit for; expected the fault "
                        "no-receive with verbs, nccl or ucx",
                        scenario_protocol(scenario)->title);
        /* A plain write uses no receive, so the default would make the fault meaningless. */
        struct setting_value *operation = &scenario->settings[SETTING_OPERATION];
        if (operation->source && operation->value == REQUEST_WRITE)
            operation->value = REQUEST_SEND;
    }
    if (!scenario->fault_count && !scenario_add_fault(scenario, (struct fault){.duration = INFINITY}, error))
        return false;
    start_at_zero(scenario);
    return true;
}

struct scenario scenario_for_soft_roce(const struct scenario *scenario, enum kernel_series kernel)
{
    struct scenario plain = *scenario;
    for (enum setting setting = SETTING_TIMEOUT_FLOOR; setting < SETTING_UNTIL; setting++)
        plain.settings[setting] = (struct setting_value){0};
    scenario_put(&plain, SETTING_PROVIDER, PROVIDER_RXE);
    scenario_put(&plain, SETTING_ULP, ULP_VERBS);
    scenario_put(&plain, SETTING_KERNEL, kernel);
    bool used[SETTING_COUNT] = {0};
    fill_settings(&plain, used);
    /* One end of a veth pair cannot lose its carrier unless the other is shut down, which flushes the peer's QPs. */
    for (struct fault *fault = plain.faults; fault < plain.faults + plain.fault_count; fault++)
        if (fault->kind == FAULT_PORT_DOWN || fault->kind == FAULT_FLAP)
            fault->kind = FAULT_SILENT;
    return plain;
}

enum kernel_series kernel_series_of(const char *release)
{
    char *rest;
    long major = strtol(release, &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    /* The shorter packet lifetime was posted in November 2022, too late for 6.1. */
    return major > 6 || (major == 6 && minor > 1) ? KERNEL_6_12 : KERNEL_6_1;
}
