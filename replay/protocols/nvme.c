/* NVMe over RDMA, after drivers/nvme/host/{rdma,core,multipath}.c and drivers/nvme/target/core.c. */
#include <errno.h>
#include <inttypes.h>

#include "replay/machine.h"

#define HOST "nvme nvme0: "
#define DISK "nvme0n1"
#define NQN "nqn.2014-08.org.example:simulated"

static double keep_alive_seconds(const struct machine *machine)
{
    return (double)machine_setting(machine, SETTING_KEEP_ALIVE_TMO);
}

/* SETTING_OFF for no limit. */
static int64_t attempts_allowed(const struct machine *machine)
{
    int64_t loss = machine_setting(machine, SETTING_CTRL_LOSS_TMO);
    int64_t delay = machine_setting(machine, SETTING_RECONNECT_DELAY);
    return loss == SETTING_OFF ? SETTING_OFF : (loss + delay - 1) / delay;
}

static void fail_io(struct machine *machine)
{
    if (!machine->waiting_since.known)
        return;
    application_fails(machine, "I/O fails with EIO");
    machine_log(machine, "block " DISK ": no available path - failing I/O");
}

static void reconnect_or_remove(struct machine *machine)
{
    int64_t delay = machine_setting(machine, SETTING_RECONNECT_DELAY);
    machine->attempts_unlimited = attempts_allowed(machine) == SETTING_OFF;
    if (machine->attempts_unlimited || machine->attempts < attempts_allowed(machine)) {
        protocol_note(machine, QP_LOCAL, SYMPTOM_RECONNECTING, "will reconnect in %" PRId64 " s", delay);
        machine_log(machine, HOST "Reconnecting in %" PRId64 " seconds...", delay);
        connection_retry(machine, (double)delay);
        return;
    }
    machine->connection_state = "deleting";
    timer_stop(machine, TIMER_FAIL_IO);
    protocol_note(machine, QP_LOCAL, SYMPTOM_DISCONNECTED, "ctrl_loss_tmo: the controller is removed");
    machine_log(machine, HOST "Removing ctrl: NQN \"" NQN "\"");
    fail_io(machine);
}

static void fast_fail_expires(struct machine *machine)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_GAVE_UP, "fast_io_fail_tmo expires");
    machine_log(machine, HOST "failfast expired");
    fail_io(machine);
}

static void tear_down(struct machine *machine)
{
    machine->complained = false;
    connection_close(machine, "connecting");
    if (machine_setting(machine, SETTING_PATHS) > 1) {
        application_loses_path(machine, DISK);
    } else if (machine->waiting_since.known) {
        protocol_note(machine, QP_LOCAL, SYMPTOM_RECONNECTING, "holds the I/O for later");
        machine_log(machine, "block " DISK ": no usable path - requeuing I/O");
    }
    int64_t fast_fail = machine_setting(machine, SETTING_FAST_IO_FAIL_TMO);
    if (fast_fail != SETTING_OFF)
        timer_start_kernel(machine, TIMER_FAIL_IO, (double)fast_fail, fast_fail_expires);
    reconnect_or_remove(machine);
}

/*
 * Where nvme_keep_alive_work() waits for its command, as in 6.1.195, recovery cannot stop it and waits too: until the
 * command is answered, fails or times out again. 6.12 does not wait, and that is taken as the fast case of 6.1.
 */
static bool keep_alive_blocks_recovery(const struct machine *machine)
{
    return machine_is_6_1(machine) && machine->pace != PACE_FAST && machine->qps[QP_ADMIN].sends;
}

static void start_recovery(struct machine *machine)
{
    if (!machine->complained) {
        machine->complained = true;
        machine->connection_state = "resetting";
        protocol_note(machine, QP_LOCAL, SYMPTOM_RECONNECTING, "error recovery starts");
        machine_log(machine, HOST "starting error recovery");
    }
    if (!keep_alive_blocks_recovery(machine))
        tear_down(machine);
}

/* The block layer rounds its timer up to a whole second. */
static void start_command_timer(struct machine *machine, enum timer_id id, double seconds, machine_action *fire)
{
    timer_start_kernel(machine, id, seconds + machine_pick(machine, 0, 0, 1), fire);
}

static void command_times_out(struct machine *machine, const char *what, unsigned opcode, const char *name, int queue)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_TIMEOUT, "%s times out", what);
    if (machine_is_6_1(machine))
        machine_log(machine, HOST "I/O 0 QID %d timeout", queue);
    else
        machine_log(machine, HOST "I/O tag 0 (1000) opcode %#x (%s) QID %d timeout", opcode, name, queue);
    start_recovery(machine);
}

static void keep_alive_times_out(struct machine *machine)
{
    if (machine->complained)
        qp_discard(machine, QP_ADMIN);
    else
        start_command_timer(machine, TIMER_PROBE, keep_alive_seconds(machine), keep_alive_times_out);
    command_times_out(machine, "the keep-alive", 0x18, "Admin Cmd", 0);
}

static void io_times_out(struct machine *machine)
{
    command_times_out(machine, "an I/O command", 0x2, "I/O Cmd", 1);
}

static void send_keep_alive(struct machine *machine)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_NONE, "sends a keep-alive");
    start_command_timer(machine, TIMER_PROBE, keep_alive_seconds(machine), keep_alive_times_out);
    qp_post(machine, QP_ADMIN, 1);
}

static void target_keep_alive_expires(struct machine *machine)
{
    protocol_note(machine, QP_PEER, SYMPTOM_TIMEOUT, "keep-alive timer expires");
    machine_log(machine, "nvmet: ctrl 1 keep-alive timer (%.0f seconds) expired!\nnvmet: ctrl 1 fatal error occurred!",
                keep_alive_seconds(machine));
    connection_close_at_peer(machine);
}

/*
 * The host looks every quarter of keep_alive_tmo (every half, with a target that does not count traffic) and sends a
 * keep-alive if nothing has completed since. The target looks once in each keep_alive_tmo.
 */
static void exposed(struct machine *machine)
{
    double keep_alive = keep_alive_seconds(machine);
    if (machine->waiting_since.known && !timer_running(machine, TIMER_REQUEST))
        start_command_timer(machine, TIMER_REQUEST, (double)machine_setting(machine, SETTING_IO_TIMEOUT), io_times_out);
    if (keep_alive == 0)
        return;
    if (!timer_running(machine, TIMER_PROBE))
        timer_start_kernel(machine, TIMER_PROBE, keep_alive * machine_pick(machine, 0, 0.25, 0.5), send_keep_alive);
    if (!timer_running(machine, TIMER_PEER_PROBE) && machine->qps[QP_PEER].condition == QP_READY)
        timer_start_kernel(machine, TIMER_PEER_PROBE, keep_alive * machine_pick(machine, 1, 1.5, 2),
                           target_keep_alive_expires);
}

static void acknowledged(struct machine *machine, enum qp_role role)
{
    timer_stop(machine, TIMER_PEER_PROBE);
    if (role == QP_LOCAL)
        timer_stop(machine, TIMER_REQUEST);
    if (role == QP_ADMIN)
        protocol_note(machine, QP_LOCAL, SYMPTOM_NONE, "the keep-alive is answered");
    if (machine->qps[QP_ADMIN].sends)
        return;
    timer_stop(machine, TIMER_PROBE);
    if (machine->complained)
        tear_down(machine);
}

/* The host logs only while the controller is live, which it stops being at the first error. */
static void completion_failed(struct machine *machine, enum qp_role role, const struct event *completion)
{
    int64_t status = completion->wc_status.value;
    const char *text = status == WC_WR_FLUSH_ERR ? "WR flushed" : "transport retry counter exceeded";
    if (role == QP_PEER && status != WC_WR_FLUSH_ERR) {
        machine_log(machine, "nvmet_rdma: SEND for CQE 0x00000000a1b2c3d4 failed with status %s (%" PRId64 ").", text,
                    status);
    } else if (role != QP_PEER && machine->connection_state == machine->protocol->connected_state) {
        machine_log(machine, HOST "%s for CQE 0x00000000a1b2c3d4 failed with status %s (%" PRId64 ")",
                    completion->operation, text, status);
        machine->connection_state = "resetting";
    }
}

static void attempt_failed(struct machine *machine, bool address_resolved)
{
    (void)address_resolved; /* the driver gives both failures one errno */
    protocol_note(machine, QP_LOCAL, SYMPTOM_CONNECT_FAILED, "attempt %" PRId64 " fails", machine->attempts);
    machine_log(machine, HOST "rdma connection establishment failed (%d)", -ECONNRESET);
    if (machine_is_6_1(machine))
        machine_log(machine, HOST "Failed reconnect attempt %" PRId64, machine->attempts);
    else
        machine_log(machine, HOST "Failed reconnect attempt %" PRId64 "/%" PRId64, machine->attempts,
                    attempts_allowed(machine));
    reconnect_or_remove(machine);
}

static void reconnected(struct machine *machine)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_CONNECTED, "the controller is live again");
    machine_log(machine, HOST "Successfully reconnected (%" PRId64 " attempts)", machine->attempts);
}

const struct protocol nvme_protocol = {
    .connected_state = "live",
    .opening_lines = HOST "new ctrl: NQN \"" NQN "\", addr " PEER_ADDRESS ":4420",
    .peer_opening_lines = "nvmet_rdma: enabling port 1 (" PEER_ADDRESS ":4420)",
    .exposed = exposed,
    .acknowledged = acknowledged,
    .completion_failed = completion_failed,
    .connection_lost = start_recovery,
    .attempt_failed = attempt_failed,
    .reconnected = reconnected,
};
