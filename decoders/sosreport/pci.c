/* "lspci -nnvv" and "devlink dev info". */
#include <stdlib.h>
#include <string.h>

#include "decoders/sosreport/reader.h"

enum { MOST_FUNCTIONS = 65536 };

struct function {
    const char *address;
    const char *driver;
    const char *link_capability; /* "Port #0, Speed 16GT/s, Width x16, ..." */
    const char *link_status;
    const char *acs_control;
    bool has_iommu_group;
    bool denied;
};

struct bus_listing {
    struct sos_reader *reader;
    const char *iommu_domain;
    struct map functions; /* by address */
    struct map pci_ids;   /* "15b3:1017", by address */
    struct map bridges;   /* by the bus behind each: "0000:3b" */
};

/* lspci leaves the domain out when every one is zero. */
static const char *parse_address(const char *line, struct arena *arena)
{
    size_t length = strspn(line, "0123456789abcdef:.");
    if (length < strlen("00:00.0") || line[length] != ' ' || line[length - 2] != '.' || line[length - 5] != ':')
        return NULL;
    return arena_printf(arena, "%s%.*s", length == strlen("00:00.0") ? "0000:" : "", (int)length, line);
}

/* "Infiniband controller [0207]: Mellanox ... [15b3:101b]" with -nn, "0207: 15b3:101b" with -n. */
static void read_heading(struct bus_listing *listing, const char *address, const char *line)
{
    struct sos_reader *reader = listing->reader;
    struct word_list words = line_split(strchr(line, ' '), " []", reader->arena);
    int64_t class_code = -1;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strspn(word, "0123456789abcdef") != 4)
            continue;
        if (class_code < 0 && strlen(word) <= strlen("0207:")) {
            class_code = strtol(word, NULL, 16);
        } else if (class_code >= 0 && strlen(word) == strlen("15b3:101b") && word[4] == ':') {
            pci_classify(reader->state, address, strtol(word, NULL, 16), class_code);
            *map_slot(&listing->pci_ids, address) = arena_strdup(reader->arena, word);
            return;
        }
    }
}

static const char *bus_of(const char *address, struct arena *arena)
{
    const char *end = strrchr(address, ':');
    return arena_strndup(arena, address, end ? (size_t)(end - address) : 0);
}

static void read_attribute(struct bus_listing *listing, struct function *function, const char *line)
{
    struct arena *arena = listing->reader->arena;
    function->driver = text_or(function->driver, line_after(line, "Kernel driver in use:"));
    function->link_capability = text_or(function->link_capability, line_after(line, "LnkCap:"));
    function->link_status = text_or(function->link_status, line_after(line, "LnkSta:"));
    function->acs_control = text_or(function->acs_control, line_after(line, "ACSCtl:"));
    function->has_iommu_group |= line_after(line, "IOMMU group:") != NULL;
    function->denied |= text_contains(line_after(line, "Capabilities:"), "access denied");
    const char *secondary = line_after(line, "Bus:") ? strstr(line, "secondary=") : NULL;
    if (secondary)
        *map_slot(&listing->bridges, arena_printf(arena, "%.*s:%.2s", (int)strcspn(function->address, ":"),
                                                  function->address, secondary + strlen("secondary="))) = function;
}

static void set_link(struct sos_reader *reader, const char *address, const char *text, const char *speed_key,
                     const char *width_key)
{
    struct opt_real speed = line_real(line_word_after(text, "Speed", reader->arena));
    if (speed.known)
        fact_set(reader->state, address, speed_key, arena_printf(reader->arena, "%g", speed.value));
    fact_set_int(reader->state, address, width_key,
                 line_int(line_after(line_word_after(text, "Width", reader->arena), "x")));
}

static void set_acs(struct sos_reader *reader, const struct function *bridge)
{
    static const char *const bits[] = {"SrcValid+",    "TransBlk+",   "ReqRedir+",   "CmpltRedir+",
                                       "UpstreamFwd+", "EgressCtrl+", "DirectTrans+"};
    unsigned control = 0;
    for (unsigned i = 0; i < ARRAY_SIZE(bits); i++)
        control |= (unsigned)text_contains(bridge->acs_control, bits[i]) << i;
    if (!bridge->denied)
        fact_set(reader->state, bridge->address, FACT_ACS,
                 bridge->acs_control ? arena_printf(reader->arena, "0x%04x", control) : FACT_NONE);
}

static void set_path(struct bus_listing *listing, const char *address, bool is_adapter)
{
    struct sos_reader *reader = listing->reader;
    const struct function *function = map_get(&listing->functions, address);
    if (function)
        fact_set(reader->state, address, FACT_DRIVER, function->driver);
    if (function && function->has_iommu_group)
        fact_set(reader->state, address, FACT_IOMMU_DOMAIN, listing->iommu_domain);
    while (function) {
        if (is_adapter) {
            set_link(reader, function->address, function->link_status, FACT_LINK_SPEED, FACT_LINK_WIDTH);
            set_link(reader, function->address, function->link_capability, FACT_MAX_LINK_SPEED, FACT_MAX_LINK_WIDTH);
        }
        const struct function *bridge = map_get(&listing->bridges, bus_of(function->address, reader->arena));
        /* A bridge's bus has a lower number than the one behind it, which also rules out a loop. */
        if (!bridge || strcmp(bridge->address, function->address) >= 0)
            return;
        fact_set(reader->state, function->address, FACT_PARENT, bridge->address);
        set_acs(reader, bridge);
        function = bridge;
    }
}

static void set_paths(struct bus_listing *listing, const char *list_key)
{
    struct word_list addresses = fact_words(listing->reader->state, SUBJECT_HOST, list_key, listing->reader->arena);
    for (size_t i = 0; i < addresses.count; i++)
        set_path(listing, addresses.items[i], text_equal(list_key, FACT_ADAPTERS));
}

/* In sysfs's words. The kernel logs it with or without an IOMMU, so it counts only for a function in a group. */
static const char *default_iommu_domain(const char *log)
{
    if (text_contains(log, "iommu: Default domain type: Passthrough"))
        return "identity";
    return text_contains(log, "iommu: Default domain type: Translated") ? "DMA" : NULL;
}

void sos_read_lspci(struct sos_reader *reader)
{
    static const char *const names[] = {"lspci_-nnvv", "lspci_-nvv", "lspci_-vvv", "lspci_-vv", "lspci"};
    char *text = NULL;
    for (size_t i = 0; !text && i < ARRAY_SIZE(names); i++)
        text = sos_output(reader, "%s", names[i]);
    struct bus_listing listing = {.reader = reader, .iommu_domain = default_iommu_domain(reader->state->kernel_log)};
    struct function *function = NULL;
    for (const char *line; (line = lines_next(&text)) && listing.functions.entries.count < MOST_FUNCTIONS;) {
        const char *address = parse_address(line, reader->arena);
        if (address) {
            function = *map_slot(&listing.functions, address) = arena_alloc(reader->arena, sizeof(*function));
            function->address = address;
            read_heading(&listing, address, line);
        } else if (function) {
            read_attribute(&listing, function, line);
        }
    }
    for (size_t i = 0; i < reader->state->devices.count; i++) {
        struct state_device *device = reader->state->devices.items[i];
        fact_add_word(reader->state, SUBJECT_HOST, FACT_ADAPTERS, device->pci);
        if (device->pci && !device->pci_id)
            device->pci_id = arena_strdup(&reader->state->arena, map_get(&listing.pci_ids, device->pci));
    }
    set_paths(&listing, FACT_ADAPTERS);
    set_paths(&listing, FACT_GPUS);
    map_deinit(&listing.functions);
    map_deinit(&listing.pci_ids);
    map_deinit(&listing.bridges);
}

void sos_read_devlink(struct sos_reader *reader)
{
    char *text = sos_output(reader, "devlink_dev_info");
    const char *function = NULL;
    const char *prefix = NULL;
    for (const char *line; (line = lines_next(&text));) {
        struct word_list words = line_split(line, " \t", reader->arena);
        if (words.count == 1 && strchr(line, '/')) {
            const char *address = line_after(line, "pci/");
            function = text_ends(address, ":") ? arena_strndup(reader->arena, address, strlen(address) - 1) : NULL;
            prefix = NULL;
        } else if (words.count == 1) {
            prefix = line_after(line, "running:") ? FACT_RUNNING : line_after(line, "stored:") ? FACT_STORED : NULL;
        } else if (words.count > 1 && prefix) {
            fact_set(reader->state, function, arena_printf(reader->arena, "%s%s", prefix, words.items[0]),
                     line_after(line, words.items[0]));
        }
    }
}
