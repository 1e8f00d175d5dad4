#include "model/scenario.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

enum { DAY = 86400, MOST_REQUESTS = 4096, DEFAULT_FLAPS = 5 };

const struct setting_type setting_types[SETTING_COUNT] = {
    [SETTING_PROVIDER] = {"provider", PROVIDER_WORDS},
    [SETTING_ULP] = {"ulp", ULP_WORDS},
    [SETTING_KERNEL] = {"kernel", "6.1 6.12"},
    [SETTING_TIMEOUT] = {"timeout", .most = 31},
    [SETTING_RETRY] = {"retry", .most = 7},
    [SETTING_RNR_RETRY] = {"rnr_retry", .most = 7},
    [SETTING_MIN_RNR_TIMER] = {"min_rnr_timer", .most = 31},
    [SETTING_OUTSTANDING] = {"outstanding", .most = MOST_REQUESTS},
    [SETTING_RECEIVES] = {"receives", .most = MOST_REQUESTS},
    [SETTING_OPERATION] = {"operation", "write send read write-imm"},
    [SETTING_TIMEOUT_FLOOR] = {"timeout_floor", "off on"},
    [SETTING_TCP_RTO_MIN] = {"tcp_rto_min", .least = 1, .most = 1000 * DAY, .unit = "milliseconds"},
    [SETTING_TCP_RTO_MAX] = {"tcp_rto_max", .least = 1, .most = 1000 * DAY, .unit = "milliseconds"},
    [SETTING_TCP_RETRIES] = {"tcp_retries", .most = 15},
    [SETTING_KEEP_ALIVE_TMO] = {"keep_alive_tmo", .most = DAY, .unit = "seconds"},
    [SETTING_IO_TIMEOUT] = {"io_timeout", .least = 1, .most = DAY, .unit = "seconds"},
    [SETTING_RECONNECT_DELAY] = {"reconnect_delay", .least = 1, .most = DAY, .unit = "seconds"},
    [SETTING_FAST_IO_FAIL_TMO] = {"fast_io_fail_tmo", .least = SETTING_OFF, .most = DAY, .unit = "seconds"},
    [SETTING_CTRL_LOSS_TMO] = {"ctrl_loss_tmo", .least = SETTING_OFF, .most = DAY, .unit = "seconds"},
    [SETTING_DEV_LOSS_TMO] = {"dev_loss_tmo", .least = SETTING_OFF, .most = DAY, .unit = "seconds"},
    [SETTING_NOOP_OUT_INTERVAL] = {"noop_out_interval", .most = DAY, .unit = "seconds"},
    [SETTING_NOOP_OUT_TIMEOUT] = {"noop_out_timeout", .least = 1, .most = DAY, .unit = "seconds"},
    [SETTING_LOGIN_TIMEOUT] = {"login_timeout", .least = 1, .most = DAY, .unit = "seconds"},
    [SETTING_REPLACEMENT_TIMEOUT] = {"replacement_timeout", .least = SETTING_OFF, .most = DAY, .unit = "seconds"},
    [SETTING_PATHS] = {"paths", .least = 1, .most = 64},
    [SETTING_MOUNT] = {"mount", "soft hard"},
    [SETTING_TIMEO] = {"timeo", .least = 1, .most = 6000, .unit = "tenths of a second"},
    [SETTING_RETRANS] = {"retrans", .most = 1000},
    [SETTING_CQ] = {"cq", "shared split"},
    [SETTING_UNTIL] = {"until", .least = 1, .most = SCENARIO_MOST_SECONDS, .unit = "seconds"},
};

static const char *next_word(const char *words)
{
    words += strcspn(words, " ");
    return words + strspn(words, " ");
}

static bool find_word(const char *words, const char *word, int64_t *position)
{
    for (*position = 0; *words; words = next_word(words), ++*position)
        if (strcspn(words, " ") == strlen(word) && strncmp(words, word, strlen(word)) == 0)
            return true;
    return false;
}

static void add_word(const char *words, int64_t position, struct strbuf *text)
{
    while (position-- > 0)
        words = next_word(words);
    strbuf_append(text, words, strcspn(words, " "));
}

static bool parse_value(const struct setting_type *type, const char *text, int64_t *value, struct error *error)
{
    if (type->words)
        return find_word(type->words, text, value) ||
               FAIL(error, ERROR_USAGE, "%s is '%.60s'; expected one of: %s", type->name, text, type->words);
    bool may_be_off = type->least == SETTING_OFF;
    *value = SETTING_OFF;
    if (may_be_off && text_equal(text, "off"))
        return true;
    if (text_to_int(text, 0, value) && *value >= type->least && *value <= type->most)
        return true;
    return FAIL(error, ERROR_USAGE, "%s is '%.60s'; expected a whole number%s%s from %" PRId64 " to %" PRId64 "%s",
                type->name, text, type->unit ? " of " : "", text_or(type->unit, ""), may_be_off ? 0 : type->least,
                type->most, may_be_off ? ", or off" : "");
}

bool scenario_set(struct scenario *scenario, const char *name, const char *text, size_t line, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        suggestion_offer(&suggestion, setting_types[setting].name);
        if (!text_equal(setting_types[setting].name, name))
            continue;
        int64_t value;
        if (!parse_value(&setting_types[setting], text, &value, error))
            return false;
        scenario->settings[setting] = (struct setting_value){.known = true, .value = value, .line = line};
        return true;
    }
    if (suggestion.best)
        return FAIL(error, ERROR_USAGE, "'%.60s' is not a setting; expected one such as %s", name, suggestion.best);
    return FAIL(error, ERROR_USAGE, "'%.60s' is not a setting; expected one of those in rdmadiag-scenario(5)", name);
}

void setting_format(enum setting setting, int64_t value, struct strbuf *text)
{
    if (setting_types[setting].words)
        add_word(setting_types[setting].words, value, text);
    else if (value == SETTING_OFF)
        strbuf_add(text, "off");
    else
        strbuf_printf(text, "%" PRId64, value);
}

bool fault_kind_parse(const char *word, enum fault_kind *kind, struct error *error)
{
    int64_t position;
    if (!find_word(FAULT_WORDS, word, &position))
        return FAIL(error, ERROR_USAGE, "the fault is '%.60s'; expected one of: %s", word, FAULT_WORDS);
    *kind = (enum fault_kind)position;
    return true;
}

void fault_kind_format(enum fault_kind kind, struct strbuf *text)
{
    add_word(FAULT_WORDS, kind, text);
}

static bool read_seconds(const char *text, double *seconds)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
        if (!text_ends(text, units[i].suffix))
            continue;
        AUTO_FREE char *number = xstrndup(text, strlen(text) - strlen(units[i].suffix));
        if (text_to_real(number, seconds)) {
            *seconds *= units[i].seconds;
            return true;
        }
    }
    return false;
}

bool duration_parse(const char *text, double *seconds, struct error *error)
{
    *seconds = INFINITY;
    if (text_equal(text, "forever") ||
        (read_seconds(text, seconds) && *seconds >= 0 && *seconds <= SCENARIO_MOST_SECONDS))
        return true;
    return FAIL(error, ERROR_USAGE,
                "'%.60s' is not a time; expected seconds from 0 to %d, such as 2.5, 500ms or 2min, or forever", text,
                SCENARIO_MOST_SECONDS);
}

bool scenario_add_fault(struct scenario *scenario, struct fault fault, struct error *error)
{
    if (!fault.times)
        fault.times = fault.kind == FAULT_FLAP || fault.period > 0 ? DEFAULT_FLAPS : 1;
    if (fault.period == 0)
        fault.period = fmin(2 * fault.duration, SCENARIO_MOST_SECONDS);
    if (isinf(fault.start) || isinf(fault.period))
        return FAIL(error, ERROR_USAGE, "only a fault's length can be forever; expected seconds after at and every");
    if (fault.times > 1 && isinf(fault.duration))
        return FAIL(error, ERROR_USAGE, "a fault that repeats must end; expected its length in seconds");
    if (fault.times > 1 && fault.period <= fault.duration)
        return FAIL(error, ERROR_USAGE, "a fault of %g s cannot repeat every %g s; expected a longer period",
                    fault.duration, fault.period);
    size_t outages = fault.times;
    for (size_t i = 0; i < scenario->fault_count; i++)
        outages += scenario->faults[i].times;
    if (outages > SCENARIO_MOST_OUTAGES)
        return FAIL(error, ERROR_LIMIT, "that makes %zu outages; expected at most %d", outages, SCENARIO_MOST_OUTAGES);
    scenario->faults[scenario->fault_count++] = fault;
    return true;
}

/* Every caller must get the same bits for one edge, so nothing else computes it. */
static double repeat_start(const struct fault *fault, unsigned repeat)
{
    return fault->start + repeat * fault->period;
}

unsigned scenario_faults_at(const struct scenario *scenario, double time)
{
    unsigned active = 0;
    for (const struct fault *fault = scenario->faults; fault < scenario->faults + scenario->fault_count; fault++)
        for (unsigned repeat = 0; repeat < fault->times; repeat++) {
            double start = repeat_start(fault, repeat);
            if (start <= time && time < start + fault->duration)
                active |= FAULT_BIT(fault->kind == FAULT_FLAP ? FAULT_PORT_DOWN : fault->kind);
        }
    return active;
}

double scenario_next_change(const struct scenario *scenario, double time)
{
    double next = INFINITY;
    for (const struct fault *fault = scenario->faults; fault < scenario->faults + scenario->fault_count; fault++)
        for (unsigned repeat = 0; repeat < fault->times; repeat++) {
            double start = repeat_start(fault, repeat);
            double edge = start > time ? start : start + fault->duration;
            if (edge > time && edge < next)
                next = edge;
        }
    return next;
}

double scenario_last_change(const struct scenario *scenario)
{
    double last = 0;
    for (const struct fault *fault = scenario->faults; fault < scenario->faults + scenario->fault_count; fault++)
        last = fmax(last, repeat_start(fault, fault->times - 1) + (isinf(fault->duration) ? 0 : fault->duration));
    return last;
}

struct event fault_event(enum fault_kind kind, bool begins)
{
    static const char *const meanings[FAULT_KIND_COUNT][2] = {
        [FAULT_SILENT] = {"the path carries packets again", "the path goes silent"},
        [FAULT_ONE_WAY] = {"packets reach the peer again", "packets stop reaching the peer"},
        [FAULT_REPLIES_LOST] = {"the peer's packets arrive again", "the peer's packets stop arriving"},
        [FAULT_DEAD_PEER] = {"is back, without its QP", "dies"},
        [FAULT_NO_RECEIVE] = {"posts receives again", "runs out of receives"},
    };
    bool at_peer = kind == FAULT_DEAD_PEER || kind == FAULT_NO_RECEIVE;
    return (struct event){.kind = at_peer ? EVENT_PROCESS : EVENT_LINK,
                          .host = at_peer ? SCENARIO_PEER : SCENARIO_LOCAL,
                          .state = at_peer ? NULL : (begins ? "down" : "up"),
                          .meaning = meanings[kind][begins]};
}

bool scenario_uses_receives(const struct scenario *scenario)
{
    int64_t operation = scenario_get(scenario, SETTING_OPERATION);
    return operation == REQUEST_SEND || operation == REQUEST_WRITE_IMM;
}

const char *scenario_operation(const struct scenario *scenario)
{
    static const char *const names[] = {
        [REQUEST_WRITE] = "WRITE", [REQUEST_SEND] = "SEND", [REQUEST_READ] = "READ", [REQUEST_WRITE_IMM] = "WRITE"};
    return scenario->settings[SETTING_OPERATION].known ? names[scenario_get(scenario, SETTING_OPERATION)] : "SEND";
}
