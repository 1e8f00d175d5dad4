#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "decoders/input/walk.h"
#include "decoders/sosreport/sosreport.h"
#include "model/snapshot.h"

/* Each component of a member's path becomes a node, which has a cost of its own. */
enum { UNPACKED_LIMIT = 512 << 20, NODE_COST = 200, LONGEST_NAME = 1024 };

struct unpacking {
    struct sosreport *report;
    struct map trees; /* by the path of the directory that may be a report's root */
    size_t size;
};

static bool matches_any(const char *path, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, path, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

/* The end of a member's name from a report's root, if it is a file that we read. */
static const char *wanted_part(const char *name)
{
    static const char *const wanted[] = {"sos_commands/infiniband/*",
                                         "sos_commands/*/lspci*",
                                         "sos_commands/networking/*",
                                         "sos_commands/kernel/dmesg*",
                                         "sos_commands/*/uname*",
                                         "sos_commands/*/hostname",
                                         "sos_commands/*/uptime",
                                         "sos_commands/*/date*",
                                         "sys/class/*",
                                         "sys/bus/pci/*",
                                         "sys/devices/[!s]*",
                                         "sys/module/*",
                                         "sys/kernel/iommu_groups/*",
                                         "sys/kernel/config/*",
                                         "sys/kernel/mm/memory_peers/*",
                                         "proc/cmdline",
                                         "proc/cpuinfo",
                                         "proc/kallsyms",
                                         "proc/modules",
                                         "proc/uptime",
                                         "proc/mounts",
                                         "proc/*/mounts",
                                         "proc/net/bonding/*",
                                         "proc/sys/kernel/*",
                                         "proc/*/limits",
                                         "proc/*/status",
                                         "proc/*/environ",
                                         NULL};
    for (const char *part = name; part; part = strchr(part, '/'), part += part != NULL)
        if (matches_any(part, wanted))
            return part;
    return NULL;
}

static bool wants(void *context, const char *name)
{
    static const char *const archives[] = {"*sos*.tar", "*sos*.tar.*z*", "*sos*.t[gx]z", "*sos*.zip", NULL};
    const struct unpacking *unpacking = context;
    const char *slash = strrchr(name, '/');
    return !*name || (strlen(name) < LONGEST_NAME && unpacking->size <= UNPACKED_LIMIT &&
                      (wanted_part(name) || matches_any(slash ? slash + 1 : name, archives)));
}

static void note_problem(void *context, const struct error *problem)
{
    struct error *damage = &((struct unpacking *)context)->report->damage;
    if (damage->kind == ERROR_NONE)
        *damage = *problem;
}

static bool take_lone_file(struct unpacking *unpacking, struct input_member *member, struct error *error)
{
    struct strbuf *content = &unpacking->report->lone_file;
    char start[256];
    ssize_t length = input_read(member, start, sizeof(start), error);
    if (length < 0)
        return false;
    bool is_snapshot = snapshot_probe_bytes(start, (size_t)length);
    strbuf_append(content, start, (size_t)length);
    if (is_snapshot)
        return input_read_all(member, SNAPSHOT_SIZE_LIMIT, content, error);
    if (unpacking->report->takes_any_file && length > 0) {
        bool read = input_read_all(member, TREE_FILE_LIMIT, content, error);
        if (read || error->kind != ERROR_LIMIT)
            return read;
    }
    strbuf_deinit(content);
    error_set(error, ERROR_UNSUPPORTED, "%s " NOT_STATE "; for a log, use 'rdmadiag log'", member->path);
    note_problem(unpacking, error); /* before the walk puts the file's name in front once more */
    return false;
}

static bool visit(void *context, struct input_member *member, struct error *error)
{
    struct unpacking *unpacking = context;
    if (!*member->name)
        return take_lone_file(unpacking, member, error);
    const char *part = wanted_part(member->name);
    AUTO_STRBUF struct strbuf content = {0};
    if (!part)
        return true;
    if (!member->link_target && !input_read_all(member, TREE_FILE_LIMIT, &content, error))
        return false;
    unpacking->size += content.length + strlen(text_or(member->link_target, ""));
    for (const char *at = member->name; at; at = strchr(at + 1, '/'))
        unpacking->size += strlen(member->name) < NODE_COST ? NODE_COST / 2 : NODE_COST + strlen(member->name);
    if (unpacking->size > UNPACKED_LIMIT)
        return FAIL(error, ERROR_LIMIT, "the files to be read pass the limit of %d bytes", UNPACKED_LIMIT);

    void **tree = map_slot_bytes(&unpacking->trees, member->name, (size_t)(part - member->name));
    if (!*tree)
        *tree = tree_create_in_memory();
    if (member->link_target)
        tree_add_link(*tree, part, member->link_target);
    else
        tree_add_file(*tree, part, content.bytes, content.length);
    return true;
}

static bool is_report(const struct tree *tree)
{
    return tree_has(tree, "/sos_commands") || tree_has(tree, "/sys/class/infiniband");
}

/* Takes the one report among the trees. */
static bool choose_report(struct unpacking *unpacking, const char *path, struct error *error)
{
    struct map_entry *chosen = NULL;
    for (size_t i = 0; i < unpacking->trees.entries.count; i++) {
        struct map_entry *entry = &unpacking->trees.entries.items[i];
        if (!is_report(entry->value))
            continue;
        if (chosen)
            return FAIL(error, ERROR_USAGE, "%s holds several sosreports (%s, %s); name one of them", path, chosen->key,
                        entry->key);
        chosen = entry;
    }
    if (!chosen && unpacking->report->damage.kind != ERROR_NONE) {
        *error = unpacking->report->damage;
        return false;
    }
    if (!chosen)
        return FAIL(error, ERROR_UNSUPPORTED, "%s " NOT_STATE ": it has no sos_commands directory", path);
    unpacking->report->tree = chosen->value;
    chosen->value = NULL;
    return true;
}

/* A directory is read in place. It is the report, or holds it. */
static void survey_directory(struct unpacking *unpacking, const char *path)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct tree *top = *map_slot(&unpacking->trees, "") = tree_create_on_disk(path);
    struct tree_names names = is_report(top) ? (struct tree_names){0} : tree_names(top, &scratch, "/");
    for (size_t i = 0; i < names.count; i++)
        *map_slot(&unpacking->trees, names.items[i]) =
            tree_create_on_disk(arena_printf(&scratch, "%s/%s", path, names.items[i]));
}

static bool unpack_archive(struct unpacking *unpacking, const char *path, struct error *error)
{
    struct input_visitor visitor = {.context = unpacking, .wants = wants, .visit = visit, .problem = note_problem};
    if (input_walk(path, &visitor, error))
        return true;
    /* What came before the cut is still worth reading. */
    note_problem(unpacking, error);
    if (error->kind == ERROR_UNSUPPORTED)
        *error = unpacking->report->damage;
    return unpacking->trees.entries.count && (error->kind == ERROR_TRUNCATED || error->kind == ERROR_CORRUPT);
}

bool sosreport_open(struct sosreport *report, const char *path, struct error *error)
{
    struct unpacking unpacking = {.report = report};
    struct stat status;
    bool done = true;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        survey_directory(&unpacking, path);
    else
        done = unpack_archive(&unpacking, path, error);
    done = done && (report->lone_file.length || choose_report(&unpacking, path, error));
    for (size_t i = 0; i < unpacking.trees.entries.count; i++)
        tree_destroy(unpacking.trees.entries.items[i].value);
    map_deinit(&unpacking.trees);
    return done;
}

void sosreport_close(struct sosreport *report)
{
    tree_destroy(report->tree);
    strbuf_deinit(&report->lone_file);
    *report = (struct sosreport){0};
}
