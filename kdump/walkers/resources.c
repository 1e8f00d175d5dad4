/* QPs, CQs, MRs and CM IDs from the resource tracker, which "rdma res" reads too (drivers/infiniband/core/nldev.c). */
#include <inttypes.h>

#include "base/text.h"
#include "kdump/walkers/provider.h"
#include "model/state_names.h"

struct device_walk {
    struct walk *walk;
    struct module *ib_core;
    struct object ib_device;
    const struct state_device *device;
    const struct provider *provider;
    struct module *provider_module;
};

static void read_owner(struct object resource, const char **owner, struct opt_int *pid)
{
    bool user = opt_is(object_int(resource, "res.user"), 1);
    *owner = object_string(resource, user ? "res.task.comm" : "res.kern_name");
    if (user)
        *pid = object_int(resource, "res.task.pid");
}

static struct opt_int unless_zero(struct opt_int number)
{
    return number.value ? number : (struct opt_int){0};
}

static void read_qp(const struct device_walk *on, struct object ib_qp)
{
    struct state_qp *qp = state_add(on->walk->state, SECTION_QPS);
    qp->device = on->device->name;
    qp->address = object_address_text(ib_qp);
    qp->port = unless_zero(object_int(ib_qp, "port"));
    qp->qpn = object_int(ib_qp, "qp_num");
    qp->type = object_enumerator(ib_qp, "qp_type", NULL, "IB_QPT_");
    qp->pdn = object_int(ib_qp, "pd.res.id");
    qp->send_cqn = object_int(ib_qp, "send_cq.res.id");
    qp->recv_cqn = object_int(ib_qp, "recv_cq.res.id");
    read_owner(ib_qp, &qp->owner, &qp->pid);
    walk_remember(&on->walk->qps, ib_qp);
    if (on->provider_module)
        on->provider->read_qp(on->walk, on->provider_module, ib_qp.address, qp);
}

static void read_cq(const struct device_walk *on, struct object ib_cq)
{
    struct state_cq *cq = state_add(on->walk->state, SECTION_CQS);
    cq->device = on->device->name;
    cq->address = object_address_text(ib_cq);
    cq->cqn = object_int(ib_cq, "res.id");
    cq->size = object_int(ib_cq, "cqe");
    cq->users = object_int(ib_cq, "usecnt.counter");
    read_owner(ib_cq, &cq->owner, &cq->pid);
    if (!cq->pid.known)
        cq->poll_context = object_enumerator(ib_cq, "poll_ctx", NULL, "IB_POLL_");
    if (on->provider_module)
        on->provider->read_cq(on->walk, on->provider_module, ib_cq.address, cq);
}

static void read_mr(const struct device_walk *on, struct object ib_mr)
{
    struct state_mr *mr = state_add(on->walk->state, SECTION_MRS);
    struct opt_int iova = object_int(ib_mr, "iova");
    mr->device = on->device->name;
    mr->address = object_address_text(ib_mr);
    mr->mrn = object_int(ib_mr, "res.id");
    mr->lkey = object_int(ib_mr, "lkey");
    mr->rkey = object_int(ib_mr, "rkey");
    mr->iova = iova.known ? arena_printf(on->walk->arena, "0x%" PRIx64, (uint64_t)iova.value) : NULL;
    struct opt_int length = object_int(ib_mr, "length");
    if (length.value >= 0) /* a region of all memory has the length 2^64 - 1, which is no size */
        mr->length = length;
    mr->pdn = object_int(ib_mr, "pd.res.id");
    read_owner(ib_mr, &mr->owner, &mr->pid);
}

static void read_cm_id(const struct device_walk *on, struct object private)
{
    struct walk *walk = on->walk;
    struct state_cm_id *id = state_add(walk->state, SECTION_CM_IDS);
    struct opt_int port_space = object_int(private, "id.ps");
    id->device = on->device->name;
    id->address = object_address_text(private);
    id->port = unless_zero(object_int(private, "id.port_num"));
    id->id = object_int(private, "res.id");
    id->state = object_enumerator(private, "state", NULL, "RDMA_CM_");
    id->qpn = unless_zero(object_int(private, "qp_num"));
    id->qp_type = id->qpn.known ? object_enumerator(private, "id.qp_type", NULL, "IB_QPT_") : NULL;
    id->port_space = port_space.known ? port_space_name(port_space.value, walk->arena) : NULL;
    id->source = walk_endpoint(walk, private, "id.route.addr.src_addr");
    id->destination = walk_endpoint(walk, private, "id.route.addr.dst_addr");
    read_owner(private, &id->owner, &id->pid);
    walk_remember(&walk->cm_ids, object_member(private, "id"));
}

struct resource_kind {
    enum section section;
    const char *enumerator;
    const char *type;
    const char *device_path;
    size_t count_offset;
    void (*read)(const struct device_walk *on, struct object resource);
};

static const struct resource_kind resource_kinds[] = {
    {SECTION_QPS, "RDMA_RESTRACK_QP", "ib_qp", "device", offsetof(struct state_device, qp_count), read_qp},
    {SECTION_CQS, "RDMA_RESTRACK_CQ", "ib_cq", "device", offsetof(struct state_device, cq_count), read_cq},
    {SECTION_MRS, "RDMA_RESTRACK_MR", "ib_mr", "device", offsetof(struct state_device, mr_count), read_mr},
    {SECTION_CM_IDS, "RDMA_RESTRACK_CM_ID", "rdma_id_private", "id.device", offsetof(struct state_device, cm_id_count),
     read_cm_id},
};

/* Absent when it could not be read whole. */
static struct opt_int read_resources(const struct device_walk *on, const struct resource_kind *kind)
{
    struct gaps *gaps = on->walk->gaps;
    size_t failures = gaps->failures;
    struct opt_int index = module_enumerator(on->ib_core, "rdma_restrack_type", kind->enumerator);
    if (!index.known)
        return index;
    struct object tracker = object_element(on->ib_device, "res", (uint64_t)index.value);
    if (!object_exists(tracker) && gaps->failures == failures)
        gaps_report(gaps, ERROR_CORRUPT, "the device has no resource tracker");
    AUTO_OBJECTS struct objects resources =
        xarray_entries(object_member(tracker, "xa"), module_struct(on->ib_core, kind->type), "res");
    bool whole = gaps->failures == failures;
    for (size_t i = 0; i < resources.addresses.count; i++) {
        struct object resource = objects_at(&resources, i);
        if (object_points_to(resource, kind->device_path, on->ib_device))
            kind->read(on, resource);
    }
    return whole ? some_int((int64_t)resources.addresses.count) : (struct opt_int){0};
}

void walk_resources(struct walk *walk, struct module *ib_core, struct object ib_device, struct state_device *device)
{
    struct device_walk on = {.walk = walk, .ib_core = ib_core, .ib_device = ib_device, .device = device};
    walk_scope(walk, SECTION_QPS, device->name);
    on.provider = provider_find(device->driver);
    if (on.provider)
        on.provider_module = kernel_use_module(walk->kernel, on.provider->module);
    else
        gaps_report(walk->gaps, ERROR_UNSUPPORTED, "QP states are in structures of the %s driver, which are not read",
                    text_or(device->driver, "unknown"));
    for (size_t i = 0; i < ARRAY_SIZE(resource_kinds); i++) {
        const struct resource_kind *kind = &resource_kinds[i];
        walk_scope(walk, kind->section, device->name);
        *(struct opt_int *)((char *)device + kind->count_offset) = read_resources(&on, kind);
    }
}
