/* Soft-RoCE: drivers/infiniband/sw/rxe. The driver is the device, so what it holds is the truth. */
#include "base/text.h"
#include "kdump/walkers/provider.h"
#include "model/state_names.h"

static void read_connection(struct object rxe, struct state_qp *qp)
{
    qp->dest_qpn = object_int(rxe, "attr.dest_qp_num");
    qp->rq_psn = object_int(rxe, "resp.psn");
    qp->path_mig_state = object_enumerator(rxe, "attr.path_mig_state", NULL, "IB_MIG_");
    qp->path_mtu = mtu_bytes(object_int(rxe, "attr.path_mtu").value);
    if (!text_equal(qp->type, "RC"))
        return;
    qp->timeout = object_int(rxe, "attr.timeout");
    qp->retry_count = object_int(rxe, "attr.retry_cnt");
    qp->rnr_retry = object_int(rxe, "attr.rnr_retry");
    qp->min_rnr_timer = object_int(rxe, "attr.min_rnr_timer");
}

/* A process maps its queues, and dump filters drop such pages as user data. */
static void read_queues(struct object rxe, struct state_qp *qp)
{
    qp->sq_size = object_int(rxe, "sq.max_wr");
    qp->rq_size = object_int(rxe, "rq.max_wr");
    if (qp->pid.known)
        return;
    qp->sq_head = object_int(rxe, "sq.queue.buf.producer_index");
    qp->sq_tail = object_int(rxe, "sq.queue.buf.consumer_index");
    qp->sq_outstanding = ring_distance(qp->sq_head, qp->sq_tail, object_int(rxe, "sq.queue.index_mask"));
    qp->rq_head = object_int(rxe, "rq.queue.buf.producer_index");
    qp->rq_tail = object_int(rxe, "rq.queue.buf.consumer_index");
    qp->rq_outstanding = ring_distance(qp->rq_head, qp->rq_tail, object_int(rxe, "rq.queue.index_mask"));
}

static void read_rxe_qp(struct walk *walk, struct module *module, uint64_t address, struct state_qp *qp)
{
    (void)walk;
    struct object rxe = module_container(module, "rxe_qp", "ibqp", address);
    qp->state = object_enumerator(rxe, "attr.qp_state", NULL, "IB_QPS_");
    qp->state_source = qp->state ? "device" : NULL;
    qp->sq_psn = object_int(rxe, "req.psn");
    if (text_in_words(qp->type, "RC UC"))
        read_connection(rxe, qp);
    read_queues(rxe, qp);
}

static void read_rxe_cq(struct walk *walk, struct module *module, uint64_t address, struct state_cq *cq)
{
    (void)walk;
    if (!cq->pid.known)
        cq->consumer_index =
            object_int(module_container(module, "rxe_cq", "ibcq", address), "queue.buf.consumer_index");
}

const struct provider rxe_provider = {
    .driver = "rxe", .module = "rdma_rxe", .read_qp = read_rxe_qp, .read_cq = read_rxe_cq};
