/* NVMe over RDMA, the target: drivers/nvme/target/rdma.c. The queues of one controller are one connection. */
#include <inttypes.h>

#include "base/text.h"
#include "kdump/walkers/connection.h"
#include "model/state_names.h"

struct target_walk {
    struct walk *walk;
    struct map queues_seen;
    struct map connections; /* by the address of the controller, or of a queue that has none yet */
};

static struct state_connection *add_controller(struct walk *walk, struct object controller, struct object queue)
{
    struct opt_int id = object_int(controller, "cntlid");
    const char *name = id.known ? arena_printf(walk->arena, "ctrl%" PRId64, id.value) : NULL;
    struct state_connection *connection =
        connection_add(walk, "nvmet", "server", name, object_exists(controller) ? controller : queue);
    const char *host = object_string(controller, "hostnqn");
    connection->local = walk_endpoint(walk, queue, "cm_id.route.addr.src_addr");
    connection->peer = endpoint_host(walk_endpoint(walk, queue, "cm_id.route.addr.dst_addr"), walk->arena);
    connection->target = object_string(controller, "subsysnqn|subsys.subsysnqn");
    connection->keep_alive = object_int(controller, "kato");
    connection->detail = host ? arena_printf(walk->arena, "host %s", host) : NULL;
    return connection;
}

static void read_queue(struct target_walk *target, struct object queue)
{
    struct walk *walk = target->walk;
    void **seen = map_slot_bytes(&target->queues_seen, &queue.address, sizeof queue.address);
    if (*seen || !object_exists(queue))
        return;
    *seen = target;
    struct object controller = object_follow(queue, "nvme_sq.ctrl");
    uint64_t key = object_exists(controller) ? controller.address : queue.address;
    void **slot = map_slot_bytes(&target->connections, &key, sizeof key);
    struct state_connection *connection = *slot = *slot ? *slot : add_controller(walk, controller, queue);

    const char *state = object_enumerator(queue, "state", NULL, "NVMET_RDMA_Q_");
    if (state && !opt_is(connection->healthy, 0))
        connection_set_state(walk, connection, state, "live");
    connection->queues = some_int(connection->queues.value + 1);
    connection->live_queues = some_int(connection->live_queues.value + text_equal(state, "LIVE"));
    connection_add_qp(walk, connection, object_follow(queue, "qp|cm_id.qp"));
}

void walk_nvme_targets(struct walk *walk)
{
    walk_scope(walk, SECTION_CONNECTIONS, "nvmet");
    struct module *module = kernel_use_module(walk->kernel, "nvmet_rdma");
    struct target_walk target = {.walk = walk};
    AUTO_OBJECTS struct objects queues =
        list_entries(module_root(module, ROOT_NVMET_QUEUES), module_struct(module, "nvmet_rdma_queue"), "queue_list");
    for (size_t i = 0; i < queues.addresses.count; i++)
        read_queue(&target, objects_at(&queues, i));

    /* A closing queue has left the list, but its QP still points to it. */
    uint64_t handler = module_symbol(module, "nvmet_rdma_qp_event");
    for (size_t i = 0; handler && i < walk->qps.addresses.count; i++) {
        struct object qp = objects_at(&walk->qps, i);
        if (opt_is(object_int(qp, "registered_event_handler|event_handler"), (int64_t)handler))
            read_queue(&target,
                       module_container(module, "nvmet_rdma_queue", "", (uint64_t)object_int(qp, "qp_context").value));
    }
    map_deinit(&target.queues_seen);
    map_deinit(&target.connections);
}
