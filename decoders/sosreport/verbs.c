/* ibstat, ibv_devinfo and perfquery, as rdma-core prints them. */
#include <arpa/inet.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "decoders/sosreport/reader.h"
#include "model/state_names.h"
#include "vendor_tables/adapter_names.h"

/* More than a host with every virtual function enabled has. */
enum { MOST_DEVICES = 4096, MOST_PORTS = 8192 };

/* Each tool prints a device, its attributes, and then each port with its own. */
struct listing {
    struct sos_reader *reader;
    struct state_device *device;
    struct state_port *port;
    bool wants_gids;
    ARRAY_OF(struct state_gid) gids; /* of `port`, kept until its link layer is sure */
};

struct label {
    const char *text;
    const char *key;
};

static void end_port(struct listing *listing)
{
    struct sos_reader *reader = listing->reader;
    for (size_t i = 0; i < listing->gids.count; i++) {
        struct state_gid *gid = &listing->gids.items[i];
        uint8_t bytes[16];
        bool ethernet = text_equal(listing->port->link_layer, "Ethernet");
        bool iwarp = text_equal(listing->device->transport, "iWARP");
        if (inet_pton(AF_INET6, gid->gid, bytes) != 1)
            continue;
        gid_set_value(gid, bytes, ethernet && !iwarp, reader->arena);
        if (iwarp) /* ibv_devinfo labels it RoCE v1, but it is a MAC address and zeros */
            gid->type = NULL;
        else if (!ethernet)
            gid->type = "IB";
        if (gid->index.value == 0)
            *map_slot(&reader->port_ids, port_subject(listing->port, reader->arena)) =
                sos_interface_id(gid->gid, reader->arena);
        if (listing->wants_gids)
            state_add_copy(reader->state, SECTION_GIDS, gid);
    }
    listing->gids.count = 0;
    listing->port = NULL;
}

static void begin_device(struct listing *listing, const char *name)
{
    struct state *state = listing->reader->state;
    end_port(listing);
    listing->device = state_find_device(state, name);
    if (!listing->device && state->devices.count < MOST_DEVICES)
        listing->device = state_add_copy(state, SECTION_DEVICES, &(struct state_device){.name = name});
    if (listing->device)
        listing->device->driver = text_or(listing->device->driver, adapter_family_named(name));
}

static void begin_port(struct listing *listing, struct opt_int number)
{
    struct state *state = listing->reader->state;
    end_port(listing);
    if (!listing->device || !number.known)
        return;
    listing->port = state_find_port(state, listing->device->name, number.value);
    if (!listing->port && state->ports.count < MOST_PORTS)
        listing->port =
            state_add_copy(state, SECTION_PORTS, &(struct state_port){.device = listing->device->name, .port = number});
}

/* Sets a field of the open port, or else device, unless an earlier source did. */
static void offer(const struct listing *listing, const char *key, const char *value)
{
    void *record = listing->port ? (void *)listing->port : listing->device;
    const struct field *field =
        record_find_field(&section_types[listing->port ? SECTION_PORTS : SECTION_DEVICES].record, key);
    if (!record || !field || !value || !*value || field_is_present(field, record))
        return;
    /* A number may have its meaning after it: "4096 (5)". */
    size_t length = field->type == FIELD_STRING ? strlen(value) : strcspn(value, " ");
    field_parse(field, record, arena_strndup(&listing->reader->state->arena, value, length));
}

static void offer_labelled(const struct listing *listing, const char *line, const struct label *labels)
{
    for (; labels->text; labels++)
        offer(listing, labels->key, line_after(line, labels->text));
}

/* The place of `value` among space-separated `names`, counted from 1; 0 if it is not there. */
static int64_t position_among(const char *value, const char *names, struct arena *arena)
{
    struct word_list words = line_split(names, " ", arena);
    for (size_t i = 0; i < words.count; i++)
        if (text_equal(words.items[i], value))
            return (int64_t)i + 1;
    return 0;
}

static const char *guid_in_groups(const char *text, struct arena *arena)
{
    const char *id = sos_interface_id(text, arena);
    return id ? arena_printf(arena, "%.4s:%.4s:%.4s:%.4s", id, id + 4, id + 8, id + 12) : NULL;
}

static void read_ibstat_line(struct listing *listing, const char *line)
{
    static const struct label labels[] = {{"CA type:", "model"},
                                          {"Number of ports:", "port_count"},
                                          {"Firmware version:", "firmware"},
                                          {"Rate:", "rate"},
                                          {"Base lid:", "lid"},
                                          {"LMC:", "lmc"},
                                          {"SM lid:", "sm_lid"},
                                          {"Capability mask:", "capabilities"},
                                          {"Link layer:", "link_layer"},
                                          {0}};
    struct sos_reader *reader = listing->reader;
    struct arena *arena = reader->arena;
    const char *value;
    if (line[0] != '\t' && line[0] != ' ' && text_ends(line, "'") && !text_contains(line, ":")) {
        struct word_list parts = line_split(line, "'", arena);
        if (parts.count == 2)
            begin_device(listing, parts.items[1]);
        offer(listing, "node_type", text_starts(line, "CA ") ? "CA" : text_starts(line, "iWARP") ? "RNIC" : NULL);
    } else if ((value = line_after(line, "Port GUID:"))) {
        if (listing->port)
            *map_slot(&reader->port_ids, port_subject(listing->port, arena)) = sos_interface_id(value, arena);
    } else if ((value = line_after(line, "Port "))) {
        begin_port(listing, line_int(value));
    } else if ((value = line_after(line, "State:"))) {
        int64_t state = position_among(value, "Down Initializing Armed Active", arena);
        offer(listing, "state", state ? port_state_name(state, arena) : NULL);
    } else if ((value = line_after(line, "Physical state:"))) {
        int64_t state = position_among(
            value, "Sleep Polling Disabled PortConfigurationTraining LinkUp LinkErrorRecovery PhyTest", arena);
        offer(listing, "physical_state", state ? port_physical_state_name(state, arena) : NULL);
    } else {
        offer(listing, "node_guid", guid_in_groups(line_after(line, "Node GUID:"), arena));
        offer(listing, "sys_image_guid", guid_in_groups(line_after(line, "System image GUID:"), arena));
        offer_labelled(listing, line, labels);
    }
}

/* The raw value in "PORT_ACTIVE (4)". */
static struct opt_int bracketed(const char *value)
{
    const char *open = value ? strrchr(value, '(') : NULL;
    return line_int(open ? open + 1 : NULL);
}

static void read_speed(const struct listing *listing, const char *value)
{
    static const char *const names[] = {"SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR", "NDR", "XDR"};
    for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
        offer(listing, "speed", opt_is(bracketed(value), INT64_C(1) << bit) ? names[bit] : NULL);
    struct opt_real lane_rate = line_real(value);
    struct opt_int lanes = line_int(listing->port->width);
    if (!listing->port->rate.known && lane_rate.known && lanes.known)
        listing->port->rate = some_real(lane_rate.value * (double)lanes.value);
}

/* "  3]:  ::ffff:192.0.2.1, RoCE v2" */
static void read_gid(struct listing *listing, const char *value)
{
    const char *end = strstr(value, "]:");
    struct word_list parts = line_split(end ? line_after(end, "]:") : NULL, ",", listing->reader->arena);
    if (parts.count)
        *ARRAY_PUSH(&listing->gids) =
            (struct state_gid){.device = listing->port->device,
                               .port = listing->port->port,
                               .index = line_int(value),
                               .gid = parts.items[0],
                               .type = parts.count > 1 ? line_after(parts.items[1], "") : NULL};
}

static const char *first_word(const char *value, struct arena *arena)
{
    return value ? arena_strndup(arena, value, strcspn(value, " ")) : NULL;
}

static void read_devinfo_line(struct listing *listing, const char *line)
{
    static const struct label labels[] = {{"fw_ver:", "firmware"},
                                          {"node_guid:", "node_guid"},
                                          {"sys_image_guid:", "sys_image_guid"},
                                          {"vendor_id:", "vendor_id"},
                                          {"vendor_part_id:", "vendor_part_id"},
                                          {"hw_ver:", "hardware_version"},
                                          {"board_id:", "board_id"},
                                          {"phys_port_cnt:", "port_count"},
                                          {"max_qp:", "max_qp"},
                                          {"max_qp_wr:", "max_qp_wr"},
                                          {"max_sge:", "max_sge"},
                                          {"max_cq:", "max_cq"},
                                          {"max_cqe:", "max_cqe"},
                                          {"max_mr:", "max_mr"},
                                          {"max_pd:", "max_pd"},
                                          {"max_qp_rd_atom:", "max_qp_rd_atom"},
                                          {"max_mtu:", "max_mtu"},
                                          {"active_mtu:", "active_mtu"},
                                          {"sm_lid:", "sm_lid"},
                                          {"port_lid:", "lid"},
                                          {"port_lmc:", "lmc"},
                                          {"link_layer:", "link_layer"},
                                          {"port_cap_flags:", "capabilities"},
                                          {"sm_sl:", "sm_sl"},
                                          {0}};
    struct arena *arena = listing->reader->arena;
    const char *value;
    if ((value = line_after(line, "hca_id:"))) {
        begin_device(listing, value);
        /* ibv_devinfo had to open the device to print this. */
        fact_set(listing->reader->state, listing->device ? value : NULL, FACT_VERBS_NODE, "usable");
    } else if ((value = line_after(line, "port:"))) {
        begin_port(listing, line_int(value));
    } else if ((value = line_after(line, "state:")) && bracketed(value).known) {
        offer(listing, "state", port_state_name(bracketed(value).value, arena));
    } else if ((value = line_after(line, "phys_state:")) && bracketed(value).known) {
        offer(listing, "physical_state", port_physical_state_name(bracketed(value).value, arena));
    } else if ((value = line_after(line, "active_width:")) && line_int(value).known) {
        offer(listing, "width", first_word(value, arena));
    } else if ((value = line_after(line, "active_speed:")) && listing->port) {
        read_speed(listing, value);
    } else if ((value = line_after(line, "GID[")) && listing->port) {
        read_gid(listing, value);
    } else {
        offer(listing, "transport", first_word(line_after(line, "transport:"), arena));
        offer_labelled(listing, line, labels);
    }
}

static void read_listing(struct sos_reader *reader, char *text, void (*read_line)(struct listing *, const char *))
{
    struct listing listing = {.reader = reader, .wants_gids = reader->state->gids.count == 0};
    for (const char *line; (line = lines_next(&text));)
        read_line(&listing, line);
    end_port(&listing);
    free(listing.gids.items);
}

void sos_read_verbs(struct sos_reader *reader)
{
    read_listing(reader, sos_output(reader, "ibstat"), read_ibstat_line);
    char *devinfo = sos_output(reader, "ibv_devinfo_-v");
    read_listing(reader, devinfo ? devinfo : sos_output(reader, "ibv_devinfo"), read_devinfo_line);
}

static bool has_port_counters(const struct state *state, const struct state_port *port)
{
    for (size_t i = 0; i < state->counters.count; i++) {
        const struct state_counter *counter = state->counters.items[i];
        if (opt_is(counter->port, port->port.value) && text_equal(counter->device, port->device) &&
            text_equal(counter->group, "port"))
            return true;
    }
    return false;
}

void sos_read_perfquery(struct sos_reader *reader, const struct state_port *port)
{
    /* The data counters are left out: these 32-bit ones fill up within seconds. */
    static const struct label names[] = {
        {"SymbolErrorCounter:", "symbol_error"},
        {"LinkErrorRecoveryCounter:", "link_error_recovery"},
        {"LinkDownedCounter:", "link_downed"},
        {"PortRcvErrors:", "port_rcv_errors"},
        {"PortRcvRemotePhysicalErrors:", "port_rcv_remote_physical_errors"},
        {"PortRcvSwitchRelayErrors:", "port_rcv_switch_relay_errors"},
        {"PortXmitDiscards:", "port_xmit_discards"},
        {"PortXmitConstraintErrors:", "port_xmit_constraint_errors"},
        {"PortRcvConstraintErrors:", "port_rcv_constraint_errors"},
        {"LocalLinkIntegrityErrors:", "local_link_integrity_errors"},
        {"ExcessiveBufferOverrunErrors:", "excessive_buffer_overrun_errors"},
        {"VL15Dropped:", "VL15_dropped"},
        {"PortXmitWait:", "port_xmit_wait"},
    };
    const char *text = sos_output(reader, "perfquery_-C_%s_-P_%" PRId64, port->device, port->port.value);
    if (!text || has_port_counters(reader->state, port))
        return;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const char *dotted = text_or(lines_find(text, names[i].text, reader->arena), "");
        struct state_counter counter = {.device = port->device,
                                        .port = port->port,
                                        .group = "port",
                                        .name = names[i].key,
                                        .value = line_int(dotted + strspn(dotted, "."))};
        if (counter.value.known)
            state_add_copy(reader->state, SECTION_COUNTERS, &counter);
    }
}
