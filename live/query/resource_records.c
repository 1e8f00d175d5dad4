/* The attributes are those that Linux's drivers/infiniband/core/nldev.c fills in. */
#include "live/query/resource_records.h"

#include <inttypes.h>

#include "base/text.h"
#include "live/query/netlink.h"
#include "live/sysfs/kernel_symbols.h"
#include "model/state_names.h"

static const char *named(struct resource_reader *reader, const struct nldev_attributes *entry,
                         enum rdma_nldev_attr type, const char *(*name)(int64_t, struct arena *))
{
    struct opt_int value = nldev_int(entry, type);
    return value.known ? name(value.value, &reader->state->arena) : NULL;
}

static const char *owner(struct resource_reader *reader, const struct nldev_attributes *entry)
{
    struct arena *arena = &reader->state->arena;
    struct opt_int pid = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PID);
    if (!pid.known)
        return arena_strdup(arena, nldev_string(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME));
    void **name = map_slot_bytes(&reader->process_names, &pid.value, sizeof(pid.value));
    if (!*name)
        *name = tree_text(reader->tree, arena, "/proc/%" PRId64 "/comm", pid.value);
    return *name;
}

static const char *endpoint(struct resource_reader *reader, const struct nldev_attributes *entry,
                            enum rdma_nldev_attr type)
{
    const struct nlattr *address = entry->by_type[type];
    return address ? endpoint_from_sockaddr(nla_data(address), (size_t)nla_len(address), &reader->state->arena) : NULL;
}

/* A driver's own types start at 0x1000, and the kernel sends only their low byte unless the driver names them. */
static const char *qp_type(struct resource_reader *reader, const struct nldev_attributes *entry)
{
    const char *subtype = query_string(entry->by_type[NLDEV_ATTR_RES_SUBTYPE]);
    const char *type = named(reader, entry, RDMA_NLDEV_ATTR_RES_TYPE, qp_type_name);
    if (subtype)
        return arena_strdup(&reader->state->arena, subtype);
    return text_in_words(type, "SMI GSI") && nldev_int(entry, RDMA_NLDEV_ATTR_RES_LQPN).value > 1 ? "DRIVER" : type;
}

static void fill_qp(struct resource_reader *reader, const struct nldev_attributes *entry, void *record)
{
    *(struct state_qp *)record = (struct state_qp){
        .device = reader->device,
        .port = nldev_int(entry, RDMA_NLDEV_ATTR_PORT_INDEX),
        .qpn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_LQPN),
        .dest_qpn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_RQPN),
        .type = qp_type(reader, entry),
        .state = named(reader, entry, RDMA_NLDEV_ATTR_RES_STATE, qp_state_name),
        .state_source = "device", /* the kernel calls ib_query_qp() for each */
        .owner = owner(reader, entry),
        .pid = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PID),
        .pdn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PDN),
        .sq_psn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_SQ_PSN),
        .rq_psn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_RQ_PSN),
        .path_mig_state = named(reader, entry, RDMA_NLDEV_ATTR_RES_PATH_MIG_STATE, path_migration_state_name),
    };
}

/* The kernel sends its own enum of poll contexts, whose order changed when it gained the shared CQ pool. */
static bool has_cq_pool(struct resource_reader *reader)
{
    if (!reader->cq_pool.known)
        reader->cq_pool = some_int(opt_is(kernel_has_symbol(reader->tree, "ib_cq_pool_get"), 1));
    return reader->cq_pool.value;
}

static void fill_cq(struct resource_reader *reader, const struct nldev_attributes *entry, void *record)
{
    struct state_cq *cq = record;
    *cq = (struct state_cq){
        .device = reader->device,
        .cqn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_CQN),
        .size = nldev_int(entry, RDMA_NLDEV_ATTR_RES_CQE),
        .users = nldev_int(entry, RDMA_NLDEV_ATTR_RES_USECNT),
        .owner = owner(reader, entry),
        .pid = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PID),
    };
    if (has_cq_pool(reader))
        cq->poll_context = named(reader, entry, RDMA_NLDEV_ATTR_RES_POLL_CTX, poll_context_name);
}

static void fill_mr(struct resource_reader *reader, const struct nldev_attributes *entry, void *record)
{
    *(struct state_mr *)record = (struct state_mr){
        .device = reader->device,
        .mrn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_MRN),
        .lkey = nldev_int(entry, RDMA_NLDEV_ATTR_RES_LKEY),
        .rkey = nldev_int(entry, RDMA_NLDEV_ATTR_RES_RKEY),
        .length = nldev_int(entry, RDMA_NLDEV_ATTR_RES_MRLEN),
        .pdn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PDN),
        .owner = owner(reader, entry),
        .pid = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PID),
    };
}

static void fill_cm_id(struct resource_reader *reader, const struct nldev_attributes *entry, void *record)
{
    struct state_cm_id *id = record;
    *id = (struct state_cm_id){
        .device = reader->device,
        .port = nldev_int(entry, RDMA_NLDEV_ATTR_PORT_INDEX),
        .id = nldev_int(entry, RDMA_NLDEV_ATTR_RES_CM_IDN),
        .state = named(reader, entry, RDMA_NLDEV_ATTR_RES_STATE, cm_state_name),
        .qpn = nldev_int(entry, RDMA_NLDEV_ATTR_RES_LQPN),
        .qp_type = named(reader, entry, RDMA_NLDEV_ATTR_RES_TYPE, qp_type_name),
        .port_space = named(reader, entry, RDMA_NLDEV_ATTR_RES_PS, port_space_name),
        .source = endpoint(reader, entry, RDMA_NLDEV_ATTR_RES_SRC_ADDR),
        .owner = owner(reader, entry),
        .pid = nldev_int(entry, RDMA_NLDEV_ATTR_RES_PID),
    };
    /* Binding sets the destination's family and nothing more. */
    if (!text_in_words(id->state, "LISTEN ADDR_BOUND"))
        id->destination = endpoint(reader, entry, RDMA_NLDEV_ATTR_RES_DST_ADDR);
}

const struct resource_kind resource_kinds[RESOURCE_KIND_COUNT] = {
    {SECTION_QPS, RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_LQPN, fill_qp, true},
    {SECTION_CQS, RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ, RDMA_NLDEV_ATTR_RES_CQN, fill_cq},
    {SECTION_MRS, RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_MRN, fill_mr},
    {SECTION_CM_IDS, RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID, RDMA_NLDEV_ATTR_RES_CM_IDN, fill_cm_id,
     true},
};
