/* A question about link loss: a connection, its settings, and what goes wrong when. A plain value, safe to copy. */
#pragma once

#include "base/error.h"
#include "base/optional.h"
#include "base/strbuf.h"
#include "model/event.h"

/* Each list of words is in the order of its enum. */
#define PROVIDER_WORDS "mlx5 mlx4 cxgb4 rxe"
enum provider { PROVIDER_MLX5, PROVIDER_MLX4, PROVIDER_CXGB4, PROVIDER_RXE, PROVIDER_COUNT };

#define ULP_WORDS "verbs nccl ucx nvme nfs iser srp"
enum ulp { ULP_VERBS, ULP_NCCL, ULP_UCX, ULP_NVME, ULP_NFS, ULP_ISER, ULP_SRP, ULP_COUNT };

#define FAULT_WORDS "silent port-down one-way replies-lost flap dead-peer no-receive"
enum fault_kind {
    FAULT_SILENT,
    FAULT_PORT_DOWN,
    FAULT_ONE_WAY, /* what this host sends is lost */
    FAULT_REPLIES_LOST,
    FAULT_FLAP, /* a port that goes down again and again */
    FAULT_DEAD_PEER,
    FAULT_NO_RECEIVE,
    FAULT_KIND_COUNT
};

enum kernel_series { KERNEL_6_1, KERNEL_6_12 };
enum request_type { REQUEST_WRITE, REQUEST_SEND, REQUEST_READ, REQUEST_WRITE_IMM };
enum mount_type { MOUNT_SOFT, MOUNT_HARD };
enum cq_layout { CQ_SHARED, CQ_SPLIT };

enum setting {
    SETTING_PROVIDER,
    SETTING_ULP,
    SETTING_KERNEL,
    SETTING_TIMEOUT,
    SETTING_RETRY,
    SETTING_RNR_RETRY,
    SETTING_MIN_RNR_TIMER,
    SETTING_OUTSTANDING,
    SETTING_RECEIVES,
    SETTING_OPERATION,
    SETTING_TIMEOUT_FLOOR, /* from here to SETTING_UNTIL, they belong to one provider or protocol */
    SETTING_TCP_RTO_MIN,
    SETTING_TCP_RTO_MAX,
    SETTING_TCP_RETRIES,
    SETTING_KEEP_ALIVE_TMO,
    SETTING_IO_TIMEOUT,
    SETTING_RECONNECT_DELAY,
    SETTING_FAST_IO_FAIL_TMO,
    SETTING_CTRL_LOSS_TMO,
    SETTING_DEV_LOSS_TMO,
    SETTING_NOOP_OUT_INTERVAL,
    SETTING_NOOP_OUT_TIMEOUT,
    SETTING_LOGIN_TIMEOUT,
    SETTING_REPLACEMENT_TIMEOUT,
    SETTING_PATHS,
    SETTING_MOUNT,
    SETTING_TIMEO,
    SETTING_RETRANS,
    SETTING_CQ,
    SETTING_UNTIL,
    SETTING_COUNT
};

enum { SETTING_OFF = -1 };

struct setting_type {
    const char *name;
    const char *words; /* space-separated; the value is a word's position */
    int64_t least;     /* SETTING_OFF where "off" is allowed */
    int64_t most;
    const char *unit;
};

extern const struct setting_type setting_types[SETTING_COUNT];

struct setting_value {
    bool known;
    int64_t value;
    const char *source; /* of a default; NULL for a value that was given */
    size_t line;        /* where a file gave it, else 0 */
};

struct fault {
    enum fault_kind kind;
    double start;
    double duration; /* INFINITY: it never ends */
    double period;   /* from one start to the next */
    unsigned times;
};

enum {
    SCENARIO_MOST_OUTAGES = 100, /* counting each repeat */
    SCENARIO_MOST_SECONDS = 1000000000,
    SCENARIO_TITLE_SIZE = 200,
};

struct scenario {
    char title[SCENARIO_TITLE_SIZE];
    struct setting_value settings[SETTING_COUNT];
    struct fault faults[SCENARIO_MOST_OUTAGES];
    size_t fault_count;
};

/* The `host` of a scenario's events. */
#define SCENARIO_LOCAL "local"
#define SCENARIO_PEER "peer"

/* How a scenario ended, in the model or on real devices. Times count from the first fault. */
struct outcome {
    bool survives; /* the QP does */
    bool application_error;
    bool panics;        /* the host does, which the application counts as an error */
    bool cut_off;       /* it was stopped before it had settled */
    bool exhausted;     /* by the limit on events, not for going round in circles */
    bool still_waiting; /* at the cut, so `stall` is only a lower bound */
    double stall;       /* the longest wait of the application, whether data or an error ended it */
    /* Where a reconnect ended that wait: how much sooner or later another point of its cycle would have. */
    double stall_sooner;
    double stall_later;
    struct opt_real qp_failed_at;
    struct opt_real error_at;
};

static inline int64_t scenario_get(const struct scenario *scenario, enum setting setting)
{
    return scenario->settings[setting].value;
}

static inline void scenario_put(struct scenario *scenario, enum setting setting, int64_t value)
{
    scenario->settings[setting] = (struct setting_value){.known = true, .value = value};
}

/* Sets a setting by name. The error says what was expected. */
bool scenario_set(struct scenario *scenario, const char *name, const char *text, size_t line, struct error *error);
/* Adds the value as scenario_set() reads it. */
void setting_format(enum setting setting, int64_t value, struct strbuf *text);

/* One of FAULT_WORDS. */
bool fault_kind_parse(const char *word, enum fault_kind *kind, struct error *error);
void fault_kind_format(enum fault_kind kind, struct strbuf *text);
/* Seconds, a number with the unit ms, s, m, min or h, or "forever". */
bool duration_parse(const char *text, double *seconds, struct error *error);
/* A zero `times` or `period` takes its default, which only for a flap is to repeat. */
bool scenario_add_fault(struct scenario *scenario, struct fault fault, struct error *error);

#define FAULT_BIT(kind) (1U << (kind))

/* The faults under which what one end sends is lost. */
#define FAULTS_BOTH_WAYS (FAULT_BIT(FAULT_SILENT) | FAULT_BIT(FAULT_PORT_DOWN) | FAULT_BIT(FAULT_DEAD_PEER))
#define FAULTS_FROM_LOCAL (FAULTS_BOTH_WAYS | FAULT_BIT(FAULT_ONE_WAY))
#define FAULTS_FROM_PEER (FAULTS_BOTH_WAYS | FAULT_BIT(FAULT_REPLIES_LOST))

/* The FAULT_BITs in force at `time`. A flap shows as FAULT_PORT_DOWN. */
unsigned scenario_faults_at(const struct scenario *scenario, double time);
/* When a fault next starts or ends after `time`; INFINITY if none does. */
double scenario_next_change(const struct scenario *scenario, double time);
/* When a fault last starts or ends. */
double scenario_last_change(const struct scenario *scenario);
/* The start or end of a fault that this host's port does not show. No log has a line for it. */
struct event fault_event(enum fault_kind kind, bool begins);
/* Whether each of its requests uses up one of the peer's receives. */
bool scenario_uses_receives(const struct scenario *scenario);
/* "WRITE", as event.operation has it. */
const char *scenario_operation(const struct scenario *scenario);
