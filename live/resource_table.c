/*
 * The kernel resumes a dump by position, not by id. When objects come or go between two of its
 * messages, it repeats some or steps over others that were there all along. Repeats are dropped
 * here, and the ids that follow each full message are asked for one by one.
 */
#include "live/resource_table.h"

#include <errno.h>
#include <stdlib.h>

#include "base/interrupt.h"

enum {
    MOST_PROBES = 1024,                       /* after one message */
    FULL_MESSAGE = NLDEV_MESSAGE_SIZE - 2048, /* the kernel's overhead and one more entry, with room to spare */
    SPECIAL_QP_SHIFT = 24,                    /* QPs 0 and 1 are filed under their port, after all others */
};

struct entry {
    int64_t id;
    void *record;
};

/* Ids that a dump may have stepped over: those after `after` and before `before`. */
struct seam {
    int64_t after;
    int64_t before;
};

struct table {
    const struct resource_kind *kind;
    struct resource_reader *reader;
    ARRAY_OF(struct entry) entries;
    ARRAY_OF(struct seam) seams;
    struct map seen;
};

static struct opt_int filed_id(const struct table *table, const struct nldev_attributes *entry)
{
    struct opt_int id = nldev_int(entry, table->kind->id);
    struct opt_int type = nldev_int(entry, RDMA_NLDEV_ATTR_RES_TYPE);
    if (table->kind->section == SECTION_QPS && (opt_is(type, 0) || opt_is(type, 1)))
        id.value |= nldev_int(entry, RDMA_NLDEV_ATTR_PORT_INDEX).value << SPECIAL_QP_SHIFT;
    return id;
}

static void accept_entry(void *context, const struct nldev_attributes *entry)
{
    struct table *table = context;
    struct opt_int id = filed_id(table, entry);
    if (id.known) { /* older kernels number only QPs */
        void **seen = map_slot_bytes(&table->seen, &id.value, sizeof(id.value));
        if (*seen)
            return;
        *seen = table;
    }
    void *record = state_add(table->reader->state, table->kind->section);
    table->kind->fill(table->reader, entry, record);
    *ARRAY_PUSH(&table->entries) =
        (struct entry){.id = id.known ? id.value : (int64_t)table->entries.count, .record = record};
}

static void accept_message(void *context, const struct nldev_attributes *message)
{
    struct table *table = context;
    if (!message->by_type[table->kind->table])
        return;
    struct seam *open_seam = table->seams.count ? &table->seams.items[table->seams.count - 1] : NULL;
    struct opt_int id = {0};
    struct nlattr *nest;
    int remaining;
    nla_for_each_nested (nest, message->by_type[table->kind->table], remaining) {
        struct nldev_attributes entry;
        nldev_parse_nested(nest, &entry);
        id = filed_id(table, &entry);
        if (open_seam && id.known && id.value > open_seam->after && id.value < open_seam->before)
            open_seam->before = id.value;
        accept_entry(table, &entry);
    }
    if (id.known && message->size >= FULL_MESSAGE)
        *ARRAY_PUSH(&table->seams) = (struct seam){.after = id.value, .before = INT64_MAX};
}

/* False once asking further is of no use. */
static bool probe(struct nl_sock *socket, struct nldev_request request, struct table *table, int64_t id)
{
    if (map_get_bytes(&table->seen, &id, sizeof(id)))
        return true;
    request.dump = false;
    request.id_attribute = table->kind->id;
    request.id = (uint32_t)id;
    request.accept = accept_entry;
    int code = nldev_ask(socket, &request);
    return (code == 0 || code == ENOENT) && !interrupt_pending();
}

static void close_seams(struct nl_sock *socket, const struct nldev_request *request, struct table *table)
{
    for (size_t i = 0; i < table->seams.count; i++) {
        struct seam seam = table->seams.items[i];
        for (int64_t id = seam.after + 1; id < seam.before && id <= seam.after + MOST_PROBES; id++)
            if (!probe(socket, *request, table, id))
                return;
    }
    if (table->seams.count == 0 || table->kind->section != SECTION_QPS)
        return;
    const struct state_device *device = state_find_device(table->reader->state, table->reader->device);
    for (int64_t port = 1; port <= device->port_count.value; port++)
        for (int64_t qpn = 0; qpn <= 1; qpn++)
            probe(socket, *request, table, port << SPECIAL_QP_SHIFT | qpn);
}

static int compare_entries(const void *a, const void *b)
{
    int64_t first = ((const struct entry *)a)->id, second = ((const struct entry *)b)->id;
    return (first > second) - (first < second);
}

int resource_table_read(struct nl_sock *socket, struct opt_int device_index, const struct resource_kind *kind,
                        struct resource_reader *reader)
{
    struct table table = {.kind = kind, .reader = reader};
    struct nldev_request request = {.command = kind->command,
                                    .dump = true,
                                    .device_index = device_index,
                                    .accept = accept_message,
                                    .context = &table};
    size_t first = reader->state->sections[kind->section].count;
    int code = nldev_ask(socket, &request);
    if (code == 0)
        close_seams(socket, &request, &table);

    if (table.entries.count)
        qsort(table.entries.items, table.entries.count, sizeof(*table.entries.items), compare_entries);
    for (size_t i = 0; i < table.entries.count; i++)
        reader->state->sections[kind->section].items[first + i] = table.entries.items[i].record;
    free(table.entries.items);
    free(table.seams.items);
    map_deinit(&table.seen);
    return code;
}
