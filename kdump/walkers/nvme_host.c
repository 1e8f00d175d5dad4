/* NVMe over RDMA, the host: drivers/nvme/host/rdma.c. */
#include <inttypes.h>

#include "kdump/walkers/connection.h"
#include "model/state_names.h"

enum { MAX_QUEUES = 1 << 16, MAX_TAG_WORDS = 1 << 14 };

/* The request that holds a tag. With an I/O scheduler it is not the tag's static one. */
static struct object tag_request(struct object tags, uint64_t tag)
{
    struct object request = object_follow(object_element(tags, "rqs", tag), "");
    return object_exists(request) ? request : object_follow(object_element(tags, "static_rqs", tag), "");
}

/* A freed tag stays set in `word` until `cleared` is applied to it (lib/sbitmap.c). */
static void count_tags(struct walk *walk, struct state_connection *connection, struct object tags, const char *path,
                       uint64_t first_tag)
{
    struct object bitmap = object_member(tags, path);
    uint64_t shift = object_count(bitmap, "sb.shift", 6);
    for (uint64_t i = 0, words = object_count(bitmap, "sb.map_nr", MAX_TAG_WORDS); i < words; i++) {
        struct object word = object_element(bitmap, "sb.map", i);
        struct opt_int set = object_int(word, "word");
        if (!set.known)
            return;
        uint64_t busy = (uint64_t)set.value & ~(uint64_t)object_int(word, "cleared").value;
        for (uint64_t bit = 0; bit >> shift == 0; bit++) {
            if (!(busy >> bit & 1))
                continue;
            struct object request = tag_request(tags, first_tag + (i << shift) + bit);
            connection_add_request(walk, connection, object_int(request, "start_time_ns"));
        }
    }
}

static void count_requests(struct walk *walk, struct state_connection *connection, struct object tag_set)
{
    size_t failures = walk->gaps->failures;
    for (uint64_t i = 0, count = object_count(tag_set, "nr_hw_queues", MAX_QUEUES); i < count; i++) {
        struct object tags = object_follow(object_element(tag_set, "tags", i), "");
        if (walk->gaps->failures != failures)
            return;
        count_tags(walk, connection, tags, "breserved_tags", 0);
        count_tags(walk, connection, tags, "bitmap_tags", (uint64_t)object_int(tags, "nr_reserved_tags").value);
    }
}

/* A queue keeps its pointers after what they point to is freed; only its flags say whether they hold. */
static void read_queues(struct walk *walk, struct module *module, struct object controller,
                        struct state_connection *connection)
{
    struct opt_int live_bit = module_enumerator(module, "nvme_rdma_queue_flags", "NVME_RDMA_Q_LIVE");
    struct opt_int ready_bit = module_enumerator(module, "nvme_rdma_queue_flags", "NVME_RDMA_Q_TR_READY");
    if (!live_bit.known || !ready_bit.known)
        return;
    size_t failures = walk->gaps->failures;
    int64_t live = 0;
    connection->queues = object_int(controller, "ctrl.queue_count");
    for (uint64_t i = 0, count = object_count(controller, "ctrl.queue_count", MAX_QUEUES); i < count; i++) {
        struct object queue = object_element(controller, "queues", i);
        if (opt_is(object_int(queue, "ctrl"), 0) || !object_points_to(queue, "ctrl", controller))
            break; /* without a controller it is not yet set up */
        live += object_bit(queue, "flags", live_bit.value).value;
        if (opt_is(object_bit(queue, "flags", ready_bit.value), 1))
            connection_add_qp(walk, connection, object_follow(queue, "qp"));
    }
    if (walk->gaps->failures == failures)
        connection->live_queues = some_int(live);
}

static void read_controller(struct walk *walk, struct module *module, struct object controller)
{
    struct opt_int instance = object_int(controller, "ctrl.instance");
    const char *name = instance.known ? arena_printf(walk->arena, "nvme%" PRId64, instance.value) : NULL;
    struct state_connection *connection = connection_add(walk, "nvme", "client", name, controller);
    struct object options = object_follow(controller, "ctrl.opts");
    connection_set_state(walk, connection, object_enumerator(controller, "ctrl.state", NULL, "NVME_CTRL_"), "live");
    connection->peer = walk_endpoint(walk, controller, "addr");
    connection->local = endpoint_text(object_string(options, "host_traddr"), NULL, walk->arena);
    connection->target = object_string(options, "subsysnqn");
    connection->reconnects = object_int(controller, "ctrl.nr_reconnects");
    connection->max_reconnects = object_int(options, "max_reconnects");
    connection->reconnect_delay = object_int(options, "reconnect_delay");
    connection->keep_alive = object_int(controller, "ctrl.kato");
    read_queues(walk, module, controller, connection);

    size_t failures = walk->gaps->failures;
    count_requests(walk, connection, object_follow(controller, "ctrl.admin_tagset"));
    count_requests(walk, connection, object_follow(controller, "ctrl.tagset"));
    connection->waiting.known |= walk->gaps->failures == failures;
}

void walk_nvme_hosts(struct walk *walk)
{
    walk_scope(walk, SECTION_CONNECTIONS, "nvme");
    struct module *module = kernel_use_module(walk->kernel, "nvme_rdma");
    AUTO_OBJECTS struct objects controllers =
        list_entries(module_root(module, ROOT_NVME_CONTROLLERS), module_struct(module, "nvme_rdma_ctrl"), "list");
    for (size_t i = 0; i < controllers.addresses.count; i++)
        read_controller(walk, module, objects_at(&controllers, i));
}
