/* Chelsio T4 to T6: drivers/infiniband/hw/cxgb4. */
#include "base/text.h"
#include "kdump/walkers/provider.h"

/* As get_dev_fw_str() in provider.c. */
static const char *format_cxgb4_firmware(uint64_t version, struct arena *arena)
{
    return arena_printf(arena, "%u.%u.%u.%u", (uint8_t)(version >> 24), (uint8_t)(version >> 16),
                        (uint8_t)(version >> 8), (uint8_t)version);
}

/* iWARP's states in verbs' words, as to_ib_qp_state() in iw_cxgb4.h. */
static const char *verbs_state(const char *state)
{
    static const struct {
        const char *iwarp, *verbs;
    } states[] = {{"IDLE", "INIT"}, {"CLOSING", "SQD"}, {"TERMINATE", "SQE"}, {"ERROR", "ERR"}};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        if (text_equal(states[i].iwarp, state))
            return states[i].verbs;
    return state;
}

static void read_cxgb4_qp(struct walk *walk, struct module *module, uint64_t address, struct state_qp *qp)
{
    (void)walk;
    struct object c4iw = module_container(module, "c4iw_qp", "ibqp", address);
    qp->state =
        verbs_state(object_enumerator(c4iw, "attr.state", module_enum(module, "c4iw_qp_state"), "C4IW_QP_STATE_"));
    qp->state_source = qp->state ? "software" : NULL;
    qp->sq_size = object_int(c4iw, "wq.sq.size");
    qp->rq_size = object_int(c4iw, "wq.rq.size");
    if (qp->pid.known) /* a process keeps its positions to itself */
        return;
    qp->sq_head = object_int(c4iw, "wq.sq.pidx");
    qp->sq_tail = object_int(c4iw, "wq.sq.cidx");
    qp->sq_outstanding = object_int(c4iw, "wq.sq.in_use");
    qp->rq_head = object_int(c4iw, "wq.rq.pidx");
    qp->rq_tail = object_int(c4iw, "wq.rq.cidx");
    qp->rq_outstanding = object_int(c4iw, "wq.rq.in_use");
}

static void read_cxgb4_cq(struct walk *walk, struct module *module, uint64_t address, struct state_cq *cq)
{
    (void)walk;
    struct object c4iw = module_container(module, "c4iw_cq", "ibcq", address);
    cq->hardware_cqn = object_int(c4iw, "cq.cqid");
    if (!cq->pid.known)
        cq->consumer_index = object_int(c4iw, "cq.cidx");
}

const struct provider cxgb4_provider = {
    .driver = "cxgb4",
    .module = "iw_cxgb4",
    .format_firmware = format_cxgb4_firmware,
    .read_qp = read_cxgb4_qp,
    .read_cq = read_cxgb4_cq,
};
