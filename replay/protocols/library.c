/* Plain verbs, NCCL and UCX: nothing recovers a failed QP, so its error is the application's. */
#include <inttypes.h>

#include "replay/machine.h"

static void log_nccl(struct machine *machine, const struct event *completion)
{
    int64_t status = completion->wc_status.value;
    machine_log(
        machine,
        "node1:4242:4300 [0] transport/net_ib/p2p.cc:688 NCCL WARN NET/IB: Got completion from peer " PEER_ADDRESS
        "<45000> with status=IBV_WC_%s(%" PRId64 ") opcode=IBV_WC_SEND(0) vendor_err=%" PRId64 " hca %s",
        code_name(&wc_statuses, status), status, completion->vendor_err.value, machine->provider->device);
}

static void log_ucx(struct machine *machine, const struct event *completion)
{
    int64_t status = completion->wc_status.value;
    const char *text = status == WC_WR_FLUSH_ERR    ? "Work Request Flushed Error"
                       : status == WC_RETRY_EXC_ERR ? "transport retry counter exceeded"
                                                    : "RNR retry counter exceeded";
    machine_log(machine,
                "[node1:4242 :0]  rc_verbs_iface.c:124  UCX  ERROR send completion with error: %s [qpn 0x%" PRIx64
                " wrid 0x1 vendor_err 0x%" PRIx64 "]",
                text, completion->qpn.value, completion->vendor_err.value);
}

/* Both libraries stop at the first error. Their line is in the job's output, not the kernel's. */
static void completion_failed(struct machine *machine, enum qp_role role, const struct event *completion)
{
    if (role != QP_LOCAL || machine->complained)
        return;
    machine->complained = true;
    if (machine_setting(machine, SETTING_ULP) == ULP_NCCL)
        log_nccl(machine, completion);
    else if (machine_setting(machine, SETTING_ULP) == ULP_UCX)
        log_ucx(machine, completion);
}

static void connection_lost(struct machine *machine)
{
    application_fails(machine, "the application gets the error");
    if (machine->qps[QP_PEER].condition == QP_READY)
        machine_note(machine, QP_PEER, (struct event){.kind = EVENT_DRIVER, .state = "RTS"},
                     "no error; QP stays in RTS");
}

const struct protocol library_protocol = {
    .completion_failed = completion_failed,
    .connection_lost = connection_lost,
};
