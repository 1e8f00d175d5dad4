/* Formats: include/trace/events/iommu.h and dma.h of Linux 6.1 and 6.12, and trace-cmd 3.1's output for them. */
#include "decoders/trace/payload.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* trace-cmd cannot evaluate the format of the dma: events, and then prints their raw fields. */
#define RAW_FIELDS "[FAILED TO PARSE] device="
#define RAW_ARRAY "ARRAY["

static const char *find_value(const char *payload, const char *key)
{
    for (const char *at = strstr(payload, key); at; at = strstr(at + 1, key))
        if (at == payload || at[-1] == ' ')
            return at + strlen(key);
    return NULL;
}

/* "0x" makes any number hex. */
static bool read_number(const char *payload, const char *key, int base, uint64_t *number)
{
    const char *value = find_value(payload, key);
    char *end = NULL;

    if (!value || !isxdigit((unsigned char)*value))
        return false;
    *number = strtoull(value, &end, text_starts(value, "0x") ? 16 : base);
    return end > value;
}

struct array {
    int64_t count;
    uint64_t first;
    uint64_t last;
};

static void array_add(struct array *array, uint64_t element)
{
    if (array->count++ == 0)
        array->first = element;
    array->last = element;
}

/* "{0x1000,0x2000}", or "ARRAY[00, 10, ...]": the little-endian bytes of elements that are `width` wide. */
static bool read_array(const char *payload, const char *key, unsigned width, struct array *array)
{
    const char *at = find_value(payload, key);
    bool raw = text_starts(at, RAW_ARRAY);
    uint64_t element = 0;
    unsigned bytes = 0;

    *array = (struct array){0};
    if (!at || (!raw && *at != '{'))
        return false;
    at += raw ? strlen(RAW_ARRAY) : 1;
    while (isxdigit((unsigned char)*at)) {
        char *end = NULL;
        uint64_t number = strtoull(at, &end, 16);

        element |= raw ? (number & 0xff) << (8 * bytes) : number;
        if (!raw || ++bytes == width) {
            array_add(array, element);
            element = 0;
            bytes = 0;
        }
        at = end + strspn(end, ", ");
    }
    return *at == (raw ? ']' : '}') && array->count > 0;
}

static bool read_map(char *payload, struct trace_record *record)
{
    return read_number(payload, "iova=", 16, &record->address) &&
           read_number(payload, "paddr=", 16, &record->physical) && read_number(payload, "size=", 10, &record->size);
}

static bool read_unmap(char *payload, struct trace_record *record)
{
    /* Kernels before 4.0 give only the size that was asked for. */
    return read_number(payload, "iova=", 16, &record->address) &&
           (read_number(payload, "unmapped_size=", 10, &record->size) ||
            read_number(payload, "size=", 10, &record->size));
}

static bool read_page_fault(char *payload, struct trace_record *record)
{
    return read_number(payload, "iova=", 16, &record->address);
}

static bool read_console(char *payload, struct trace_record *record)
{
    bool intel = strstr(payload, "Request device") && read_number(payload, "fault addr ", 16, &record->address);
    bool amd = strstr(payload, "IO_PAGE_FAULT") && read_number(payload, "address=", 16, &record->address);
    bool smmu = strstr(payload, "context fault") && read_number(payload, "iova=", 16, &record->address);

    if (!intel && !amd && !smmu)
        record->kind = TRACE_OTHER;
    return true;
}

/* Ends the payload after the name, so it comes last. */
static bool take_device(char *payload, struct trace_record *record)
{
    char *name = text_starts(payload, RAW_FIELDS) ? payload + strlen(RAW_FIELDS) : payload;

    name[strcspn(name, " ")] = '\0';
    record->device = name;
    return *name;
}

static bool read_device_range(char *payload, struct trace_record *record)
{
    return (read_number(payload, "dma_addr=", 16, &record->address) ||
            read_number(payload, "addr=", 16, &record->address)) &&
           read_number(payload, "size=", 10, &record->size) && take_device(payload, record);
}

/* "nents=128/300": the entries that the record shows, and all of them. */
static void read_count(const char *payload, const char *key, const char *raw_key, int64_t *count)
{
    const char *value = find_value(payload, key);
    const char *slash = value ? value + strspn(value, "0123456789") : NULL;
    uint64_t number = 0;

    if ((text_starts(slash, "/") && read_number(slash, "/", 10, &number)) || read_number(payload, raw_key, 10, &number))
        *count = number <= INT32_MAX ? (int64_t)number : 0;
}

static bool read_map_list(char *payload, struct trace_record *record)
{
    struct array addresses;
    struct array sizes;
    struct array physical;

    if (read_array(payload, "dma_addrs=", sizeof(uint64_t), &addresses) &&
        (read_array(payload, "sizes=", sizeof(uint32_t), &sizes) ||
         read_array(payload, "lengths=", sizeof(uint32_t), &sizes)) &&
        addresses.last >= addresses.first) {
        /* Behind an IOMMU the segments of a list lie in one allocation. */
        record->address = addresses.first;
        record->size = addresses.last - addresses.first + sizes.last;
    }
    bool whole = read_array(payload, "phys_addrs=", sizeof(uint64_t), &physical);
    if (physical.count == 0)
        return false;
    /* The first releases of 6.12 print whole arrays and no counts. */
    record->list = (struct trace_list){
        .entries = whole ? physical.count : 0, .segments = addresses.count, .first_physical = physical.first};
    read_count(payload, "nents=", "full_nents=", &record->list.entries);
    read_count(payload, "ents=", "full_ents=", &record->list.segments);
    return take_device(payload, record);
}

static bool read_unmap_list(char *payload, struct trace_record *record)
{
    struct array physical;

    if (!read_array(payload, text_starts(payload, RAW_FIELDS) ? "addrs=" : "phys_addrs=", sizeof(uint64_t), &physical))
        return false;
    record->list = (struct trace_list){.entries = physical.count, .first_physical = physical.first};
    return take_device(payload, record);
}

static const struct {
    const char *events;
    enum trace_kind kind;
    bool (*read)(char *payload, struct trace_record *record);
} formats[] = {
    {"map", TRACE_MAP, read_map},
    {"unmap", TRACE_UNMAP, read_unmap},
    {"io_page_fault", TRACE_FAULT, read_page_fault},
    {"console", TRACE_FAULT, read_console},
    {"dma_map_page dma_map_resource dma_alloc", TRACE_DEVICE_MAPPED, read_device_range},
    {"dma_map_sg", TRACE_DEVICE_MAPPED, read_map_list},
    {"dma_unmap_page dma_unmap_resource", TRACE_DEVICE_UNMAPPED, read_device_range},
    {"dma_free", TRACE_DEVICE_UNMAPPING, read_device_range},
    {"dma_unmap_sg", TRACE_DEVICE_UNMAPPING, read_unmap_list},
};

bool trace_payload_read(const char *event, char *payload, struct trace_record *record)
{
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
        if (text_in_words(event, formats[i].events)) {
            record->kind = formats[i].kind;
            return formats[i].read(payload, record);
        }
    }
    record->kind = TRACE_OTHER;
    return true;
}
