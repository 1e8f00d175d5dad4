#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "decoders/sosreport/reader.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* " 10:01:02 up 3 days,  2:03,  1 user, ..." or "... up 5 min, ..." */
static struct opt_real parse_uptime(const char *text, struct arena *arena)
{
    const char *up = text ? strstr(text, " up ") : NULL;
    struct word_list parts = line_split(up ? up + strlen(" up ") : NULL, ",", arena);
    struct opt_real seconds = {0};
    for (size_t i = 0; i < parts.count && i < 2; i++) {
        const char *part = line_after(parts.items[i], "");
        const char *colon = strchr(part, ':');
        struct opt_real number = line_real(part);
        if (number.known && text_contains(part, "day"))
            seconds = some_real(seconds.value + number.value * DAY);
        else if (number.known && text_contains(part, "min"))
            seconds = some_real(seconds.value + number.value * MINUTE);
        else if (number.known && colon)
            seconds = some_real(seconds.value + number.value * HOUR + line_real(colon + 1).value * MINUTE);
    }
    return seconds;
}

static struct wall_time parse_utc_date(const char *text)
{
    struct tm civil = {0};
    if (!text || !strptime(text, "%a %b %d %T UTC %Y", &civil))
        return (struct wall_time){0};
    return wall_time_in_zone(wall_time_from_civil(civil.tm_year + 1900, civil.tm_mon + 1, civil.tm_mday,
                                                  civil.tm_hour * HOUR + civil.tm_min * MINUTE + civil.tm_sec),
                             0);
}

static void read_identity(const struct sos_reader *reader)
{
    const struct tree *tree = reader->tree;
    struct arena *arena = reader->arena;
    struct word_list uname = line_split(sos_output(reader, "uname_-a"), " ", arena);
    bool has_uname = uname.count > 3 && text_equal(uname.items[0], "Linux");
    struct state_identity identity = {
        .origin = "sosreport",
        .host = text_or(sos_output(reader, "hostname"), has_uname ? uname.items[1] : NULL),
        .kernel = has_uname ? uname.items[2] : tree_text(tree, arena, "/proc/sys/kernel/osrelease"),
        .boot_id = tree_text(tree, arena, "/proc/sys/kernel/random/boot_id"),
        .time = parse_utc_date(text_or(sos_output(reader, "date_--utc"), sos_output(reader, "date"))),
        .uptime = line_real(tree_text(tree, arena, "/proc/uptime")),
    };
    for (size_t i = 3; has_uname && i < uname.count; i++)
        if (text_in_words(uname.items[i], "x86_64 aarch64 ppc64le ppc64 s390x riscv64 i686"))
            identity.architecture = uname.items[i];
    if (!identity.uptime.known)
        identity.uptime = parse_uptime(sos_output(reader, "uptime"), arena);
    reader->state->identity =
        *(struct state_identity *)record_copy(&state_identity_record, &identity, &reader->state->arena);
}

static void read_kernel_log(const struct sos_reader *reader)
{
    const char *log = sos_output(reader, "dmesg");
    if (!log)
        log = sos_output(reader, "dmesg_-T");
    if (log)
        reader->state->kernel_log = arena_printf(&reader->state->arena, "%s\n", log);
}

static char *first_output(const struct sos_reader *reader, const char *names)
{
    struct word_list words = line_split(names, " ", reader->arena);
    char *text = NULL;
    for (size_t i = 0; !text && i < words.count; i++)
        text = sos_output(reader, "%s", words.items[i]);
    return text;
}

void sosreport_read_layout(const struct tree *tree, struct state *state)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct sos_reader reader = {.tree = tree, .state = state, .arena = &scratch, .tools = {state, &scratch}};
    read_identity(&reader);
    read_kernel_log(&reader);
    read_ibstat(&reader.tools, sos_output(&reader, "ibstat"));
    read_ibv_devinfo(&reader.tools, first_output(&reader, "ibv_devinfo_-v ibv_devinfo"));
    sos_read_netdevs(&reader);
    read_lspci(&reader.tools, first_output(&reader, "lspci_-nnvv lspci_-nvv lspci_-vvv lspci_-vv lspci"));
    read_devlink_info(&reader.tools, sos_output(&reader, "devlink_dev_info"));
    map_deinit(&reader.tools.port_ids);
    map_deinit(&reader.netdevs_by_id);
}

static void note_missing_sections(struct state *state)
{
    for (enum section section = 0; section < SECTION_FACTS; section++) {
        if (state->sections[section].count || state_find_gap(state, section))
            continue;
        struct error absence;
        error_set(&absence, ERROR_ABSENT, "the archive lacks the %s", section_types[section].noun);
        state_add_gap(state, section_types[section].key, NULL, &absence,
                      "Run 'rdmadiag doctor' or 'rdmadiag snapshot' on the host, as root.");
    }
}

void sosreport_read_details(const struct tree *tree, struct state *state)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct sos_reader reader = {.tree = tree, .state = state, .arena = &scratch, .tools = {state, &scratch}};
    for (size_t i = 0; i < state->ports.count; i++) {
        const struct state_port *port = state->ports.items[i];
        read_perfquery(&reader.tools,
                       sos_output(&reader, "perfquery_-C_%s_-P_%" PRId64, port->device, port->port.value), port);
        struct word_list links = port_links(state, port, &scratch);
        for (size_t k = 0; k < links.count; k++)
            sos_read_ethtool(&reader, port, links.items[k]);
    }
    /* These say that there were none, where silence would leave it open. The second is the collector's list. */
    bool none = text_contains(sos_output(&reader, "ibv_devinfo_-v"), "No IB devices found") ||
                text_equal(sos_output(&reader, "devices"), "end");
    if (state->devices.count || !none)
        note_missing_sections(state);
}
