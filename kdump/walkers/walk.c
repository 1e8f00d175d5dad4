#include "kdump/walkers/walk.h"

#include <ctype.h>

#include "model/state_names.h"

void walk_scope(struct walk *walk, enum section section, const char *subject)
{
    gaps_scope(walk->gaps, section_types[section].key, subject);
}

void walk_remember(struct objects *found, struct object object)
{
    if (!object_exists(object))
        return;
    found->reader = object.reader;
    found->type = object.type;
    *ARRAY_PUSH(&found->addresses) = object.address;
}

const char *walk_lower_case(struct walk *walk, const char *text)
{
    char *lower = arena_strdup(walk->arena, text);
    for (char *letter = lower; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

const char *walk_endpoint(struct walk *walk, struct object object, const char *path)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    return object_bytes(object, path, &bytes) ? endpoint_from_sockaddr(bytes.bytes, bytes.length, walk->arena) : NULL;
}

static void walk_modules(struct walk *walk)
{
    gaps_scope(walk->gaps, "modules", NULL);
    for (size_t i = 0; i < walk->kernel->modules.count; i++) {
        const struct module *module = &walk->kernel->modules.items[i];
        *ARRAY_PUSH(&walk->postmortem->modules) = (struct loaded_module){
            .name = module->name,
            .version = object_string(module->object, "version"),
            .build_id = module->build_id,
            .out_of_tree = opt_is(object_bit(module->object, "taints", TAINT_OOT_MODULE), 1),
            .uses_rdma = module->uses_rdma,
        };
    }
}

void walk_kernel(struct kernel *kernel, struct postmortem *postmortem)
{
    static void (*const protocols[])(struct walk *) = {
        walk_nvme_hosts, walk_nvme_targets, walk_nfs_clients, walk_nfs_servers, walk_iser, walk_srp,
    };
    struct state *state = &postmortem->state;
    struct walk walk = {.kernel = kernel,
                        .postmortem = postmortem,
                        .state = state,
                        .arena = &state->arena,
                        .gaps = &kernel->reader.gaps};
    walk_modules(&walk);
    gaps_scope(walk.gaps, "clock", NULL);
    walk.now = module_root_int(&kernel->vmlinux, ROOT_CLOCK);
    walk_devices(&walk);
    for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
        protocols[i](&walk);
    walk_blocked_tasks(&walk);
    state_join(state);
    objects_deinit(&walk.devices);
    objects_deinit(&walk.qps);
    objects_deinit(&walk.cm_ids);
}
