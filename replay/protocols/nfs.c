/* NFS over RPC/RDMA, after net/sunrpc/{clnt,xprt}.c and net/sunrpc/xprtrdma/. */
#include <inttypes.h>
#include <math.h>

#include "replay/machine.h"

#define SERVER "nfs: server " PEER_ADDRESS

enum {
    LONGEST_TIMEOUT = 600,   /* NFS_MAX_TCP_TIMEOUT */
    CONNECT_RETRY_DELAY = 3, /* call_connect_status() */
    FIRST_BACKOFF = 5,       /* RPCRDMA_INIT_REEST_TO */
    LONGEST_BACKOFF = 30,    /* RPCRDMA_MAX_REEST_TO */
    OPCODE_SEND = 0,         /* enum ib_wc_opcode */
    OPCODE_RECV = 128,
};

static double minor_timeout(const struct machine *machine)
{
    return (double)machine_setting(machine, SETTING_TIMEO) / 10;
}

static double major_timeout(const struct machine *machine)
{
    return fmin(minor_timeout(machine) * (double)(machine_setting(machine, SETTING_RETRANS) + 1), LONGEST_TIMEOUT);
}

/* Each CQ is polled into one buffer, so a stale opcode is that of the CQ's last good completion. */
static int opcode_of_failed_send(const struct machine *machine)
{
    bool last_was_a_reply = machine_setting(machine, SETTING_CQ) == CQ_SHARED;
    return machine->provider->failed_opcode == OPCODE_STALE && last_was_a_reply ? OPCODE_RECV : OPCODE_SEND;
}

/* With one CQ the handler has only the opcode to go by. With two, the CQ itself says what completed. */
static bool handler_sees_reply(const struct machine *machine, int opcode)
{
    return machine_setting(machine, SETTING_CQ) == CQ_SHARED && opcode == OPCODE_RECV;
}

static void panic(struct machine *machine)
{
    struct event oops = {.kind = EVENT_OOPS, .symptom = SYMPTOM_KERNEL_PANIC, .function = "rpcrdma_run_tasklet"};
    machine->connection_state = NULL;
    machine->outcome.panics = true;
    machine_note(machine, QP_LOCAL, oops, "calls the \"reply's\" handler: kernel panic");
    machine_log(machine, "kernel tried to execute NX-protected page - exploit attempt? (uid: 0)\n"
                         "BUG: unable to handle kernel paging request at ffff880400a1b2c0\n"
                         "Oops: 0011 [#1] SMP\n"
                         "Call Trace:\n"
                         " <IRQ>\n"
                         " [<ffffffffa04a0a10>] ? rpcrdma_run_tasklet+0x70/0xb0 [xprtrdma]\n"
                         " [<ffffffff81050a20>] tasklet_action+0xd0/0xe0\n"
                         " [<ffffffff81050b30>] __do_softirq+0xe0/0x240\n"
                         " <EOI>\n"
                         "Kernel panic - not syncing: Fatal exception in interrupt");
    application_fails(machine, NULL);
    for (enum timer_id id = 0; id < TIMER_COUNT; id++)
        timer_stop(machine, id);
}

/* False if the host did not survive it. */
static bool handle_failed_sends(struct machine *machine)
{
    int64_t count = machine->qps[QP_LOCAL].failed_sends;
    int opcode = opcode_of_failed_send(machine);
    bool mistaken = handler_sees_reply(machine, opcode);
    if (!count)
        return true;
    struct event event = {.kind = EVENT_TRANSPORT, .reported_opcode = some_int(opcode)};
    if (machine_setting(machine, SETTING_CQ) == CQ_SPLIT)
        machine_note(machine, QP_LOCAL, event, "send CQ: %" PRId64 " failed, opcode not consulted", count);
    else
        machine_note(machine, QP_LOCAL, event, "shared CQ: %" PRId64 " x SEND %s", count,
                     mistaken ? "read as RECV, so as a reply" : "read as SEND");
    if (mistaken)
        panic(machine);
    return !mistaken;
}

/* The client connects only while a request is waiting. */
static void connection_lost(struct machine *machine)
{
    connection_close(machine, "connecting");
    if (!handle_failed_sends(machine))
        return;
    protocol_note(machine, QP_LOCAL, SYMPTOM_DISCONNECTED, "the transport disconnects");
    machine->attempts_unlimited = true;
    if (machine->waiting_since.known)
        connection_retry(machine, 0);
}

/* RPC/RDMA never sends a call twice on one connection. */
static void reply_is_overdue(struct machine *machine)
{
    protocol_note(machine, QP_LOCAL, SYMPTOM_NONE, "no reply within timeo");
    connection_lost(machine);
}

static void retransmissions_run_out(struct machine *machine)
{
    if (machine_setting(machine, SETTING_MOUNT) == MOUNT_HARD) {
        machine->complained = true;
        protocol_note(machine, QP_LOCAL, SYMPTOM_TIMEOUT, "not responding; a hard mount waits");
        machine_log(machine, SERVER " not responding, still trying");
        return;
    }
    application_fails(machine, "a soft mount gives up: I/O fails with EIO");
    machine_log(machine, SERVER " not responding, timed out");
    machine->connection_state = "disconnected";
    timer_stop(machine, TIMER_CONNECT);
}

static void exposed(struct machine *machine)
{
    if (!machine->waiting_since.known || timer_running(machine, TIMER_REQUEST))
        return;
    timer_start_kernel(machine, TIMER_REQUEST, minor_timeout(machine), reply_is_overdue);
    timer_start_kernel(machine, TIMER_FAIL_IO,
                       major_timeout(machine) + machine_pick(machine, 0, 0, CONNECT_RETRY_DELAY),
                       retransmissions_run_out);
}

static void acknowledged(struct machine *machine, enum qp_role role)
{
    (void)role;
    timer_stop(machine, TIMER_REQUEST);
    timer_stop(machine, TIMER_FAIL_IO);
}

/* xprt_rdma_connect() backs off only while the failed endpoint still exists, which makes that the slow case. */
static void attempt_failed(struct machine *machine, bool address_resolved)
{
    (void)address_resolved;
    double backoff = fmin(FIRST_BACKOFF * exp2((double)machine->attempts - 1), LONGEST_BACKOFF);
    connection_retry(machine, machine_pick(machine, CONNECT_RETRY_DELAY, CONNECT_RETRY_DELAY, backoff));
}

static void reconnected(struct machine *machine)
{
    machine_note(machine, QP_LOCAL,
                 (struct event){.kind = EVENT_TRANSPORT, .symptom = SYMPTOM_CONNECTED, .generic = true},
                 "sends the calls again");
    if (machine->complained)
        machine_log(machine, SERVER " OK");
    machine->complained = false;
}

const struct protocol nfs_protocol = {
    .connected_state = "connected",
    .opening_lines = "RPC: Registered rdma transport module.",
    .exposed = exposed,
    .acknowledged = acknowledged,
    .connection_lost = connection_lost,
    .attempt_failed = attempt_failed,
    .reconnected = reconnected,
};
