/* iSER, after drivers/infiniband/ulp/iser/, drivers/scsi/libiscsi.c and open-iscsi's usr/initiator.c. */
#include <inttypes.h>

#include "replay/machine.h"

#define CONNECTION " connection1:0: "

enum {
    TIME_TO_WAIT = 2, /* ISCSI_DEF_TIME2WAIT */
    REOPEN_DELAY = 3, /* ISCSI_CONN_ERR_REOPEN_DELAY */
    ERROR_CONNECTION_FAILED = 1011,
    ERROR_PING_TIMED_OUT = 1022,
    JIFFIES_AT_LOSS = 250000,
    HZ = 250,
};

static void recovery_times_out(struct machine *machine)
{
    machine->connection_state = "free";
    protocol_note(machine, QP_LOCAL, SYMPTOM_GAVE_UP, "replacement_timeout expires");
    machine_log(machine, " session1: session recovery timed out after %" PRId64 " secs",
                machine_setting(machine, SETTING_REPLACEMENT_TIMEOUT));
    application_loses_path(machine, "sdb");
}

static void start_recovery(struct machine *machine, int error)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_DISCONNECTED, "iSCSI connection error %d", error);
    machine_log(machine, CONNECTION "detected conn error (%d)", error);
    connection_close(machine, "failed");
    int64_t replacement = machine_setting(machine, SETTING_REPLACEMENT_TIMEOUT);
    if (replacement != SETTING_OFF)
        timer_start_kernel(machine, TIMER_FAIL_IO, (double)replacement, recovery_times_out);
    machine->attempts_unlimited = true;
    connection_retry(machine, TIME_TO_WAIT);
}

static void connection_lost(struct machine *machine)
{
    start_recovery(machine, ERROR_CONNECTION_FAILED);
}

static void ping_times_out(struct machine *machine)
{
    int64_t interval = machine_setting(machine, SETTING_NOOP_OUT_INTERVAL);
    int64_t timeout = machine_setting(machine, SETTING_NOOP_OUT_TIMEOUT);
    int64_t now = JIFFIES_AT_LOSS + (int64_t)(machine->now * HZ);
    protocol_note(machine, QP_LOCAL, SYMPTOM_TIMEOUT, "the NOP-Out ping times out");
    machine_log(machine,
                CONNECTION "ping timeout of %" PRId64 " secs expired, recv timeout %" PRId64 ", last rx %" PRId64
                           ", last ping %" PRId64 ", now %" PRId64,
                timeout, interval, now - (timeout + interval) * HZ, now - timeout * HZ, now);
    start_recovery(machine, ERROR_PING_TIMED_OUT);
}

static void send_ping(struct machine *machine)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_NONE, "sends a NOP-Out ping");
    timer_start_kernel(machine, TIMER_PROBE, (double)machine_setting(machine, SETTING_NOOP_OUT_TIMEOUT),
                       ping_times_out);
    qp_post(machine, QP_LOCAL, 1);
}

/* The interval counts from the last thing received, which on an idle session may be long before the loss. */
static void exposed(struct machine *machine)
{
    double interval = (double)machine_setting(machine, SETTING_NOOP_OUT_INTERVAL);
    double left = machine->waiting_since.known ? 1 : machine_pick(machine, 0, 0.5, 1);
    if (interval > 0 && !timer_running(machine, TIMER_PROBE))
        timer_start_kernel(machine, TIMER_PROBE, interval * left, send_ping);
}

static void acknowledged(struct machine *machine, enum qp_role role)
{
    (void)role;
    timer_stop(machine, TIMER_PROBE);
}

static void completion_failed(struct machine *machine, enum qp_role role, const struct event *completion)
{
    if (role == QP_LOCAL && opt_is(completion->wc_status, WC_RETRY_EXC_ERR))
        machine_log(machine,
                    "iser: iser_err_comp: command failure: transport retry counter exceeded (12) vend_err %#" PRIx64,
                    completion->vendor_err.value);
}

static void attempt_failed(struct machine *machine, bool address_resolved)
{
    if (address_resolved)
        protocol_note(machine, QP_LOCAL, SYMPTOM_CONNECT_FAILED, "the login times out");
    connection_retry(machine, REOPEN_DELAY);
}

static void reconnected(struct machine *machine)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_CONNECTED, "the session is logged in again");
}

const struct protocol iser_protocol = {
    .connected_state = "logged_in",
    .opening_lines = "scsi host6: iSCSI Initiator over iSER",
    .exposed = exposed,
    .acknowledged = acknowledged,
    .completion_failed = completion_failed,
    .connection_lost = connection_lost,
    .attempt_failed = attempt_failed,
    .reconnected = reconnected,
};
