/* libbpf 1.1 checks no reference inside BTF, so any type or name may turn out NULL. */
#include "kdump/types/btf.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kdump/types/btf_kinds.h"

enum { MAX_BTF_SIZE = 64 << 20, MAX_TYPEDEF_CHAIN = 32 };

/* libbpf 0.6 brought both its version macros and this function. */
#ifndef LIBBPF_MAJOR_VERSION
#define btf__type_cnt(btf) (btf__get_nr_types(btf) + 1)
#endif

/* struct btf_enum64 of Linux 6.0's linux/btf.h, which older headers lack. */
struct wide_enumerator {
    uint32_t name_offset;
    uint32_t low;
    uint32_t high;
};

static bool is_enum(const struct btf_type *type)
{
    return btf_is_enum(type) || btf_kind(type) == KIND_WIDE_ENUM;
}

static const char *name_at(const struct btf *btf, uint32_t offset)
{
    const char *name = btf__name_by_offset(btf, offset);
    return name && *name ? name : NULL;
}

/* A module's own types first. The ids of the kernel's hold in the module too. */
static type_id search_btf(const struct btf *btf, enum type_kind kind, const char *name)
{
    const struct btf *base = btf__base_btf(btf);
    for (uint32_t id = base ? btf__type_cnt(base) : 1, count = btf__type_cnt(btf); id < count; id++) {
        const struct btf_type *type = btf__type_by_id(btf, id);
        if (!(kind == TYPE_ENUM ? is_enum(type) : btf_is_composite(type)) || btf_vlen(type) == 0)
            continue;
        const char *candidate = name_at(btf, type->name_off);
        if (candidate && strcmp(candidate, name) == 0)
            return id;
    }
    return base ? search_btf(base, kind, name) : 0;
}

static type_id find_in_btf(void *source, enum type_kind kind, const char *name)
{
    return search_btf(source, kind, name);
}

static void describe_members(const struct btf *btf, const struct btf_type *raw, struct type *type)
{
    for (uint32_t i = 0; i < btf_vlen(raw); i++)
        *ARRAY_PUSH(&type->members) = (struct type_member){
            .name = name_at(btf, btf_members(raw)[i].name_off),
            .type = btf_members(raw)[i].type,
            .bit_offset = btf_member_bit_offset(raw, i),
            .bit_size = btf_member_bitfield_size(raw, i),
        };
}

static void describe_enumerators(const struct btf *btf, const struct btf_type *raw, struct type *type)
{
    const struct wide_enumerator *wide = (const void *)(raw + 1);
    for (uint32_t i = 0; i < btf_vlen(raw); i++) {
        struct type_member *member = ARRAY_PUSH(&type->members);
        member->name = name_at(btf, btf_is_enum(raw) ? btf_enum(raw)[i].name_off : wide[i].name_offset);
        member->value = btf_is_enum(raw) ? btf_enum(raw)[i].val : (int64_t)((uint64_t)wide[i].high << 32 | wide[i].low);
    }
}

static void describe_from_btf(void *source, type_id id, struct type *type)
{
    const struct btf *btf = source;
    const struct btf_type *raw = btf__type_by_id(btf, id);
    for (int depth = 0; raw && (btf_is_mod(raw) || btf_is_typedef(raw)) && depth < MAX_TYPEDEF_CHAIN; depth++)
        raw = btf__type_by_id(btf, raw->type);
    if (!raw)
        return;
    type->name = name_at(btf, raw->name_off);
    if (btf_is_int(raw)) {
        type->kind = TYPE_INTEGER;
        type->size = raw->size;
        type->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
    } else if (is_enum(raw)) {
        type->kind = TYPE_ENUM;
        type->size = raw->size;
        type->incomplete = btf_vlen(raw) == 0;
        describe_enumerators(btf, raw, type);
    } else if (btf_is_ptr(raw)) {
        type->kind = TYPE_POINTER;
        type->size = POINTER_SIZE;
        type->target = raw->type;
    } else if (btf_is_array(raw)) {
        type->kind = TYPE_ARRAY;
        type->target = btf_array(raw)->type;
        type->length = btf_array(raw)->nelems;
    } else if (btf_is_composite(raw)) {
        type->kind = TYPE_STRUCT;
        type->size = raw->size;
        describe_members(btf, raw, type);
    } else if (btf_is_fwd(raw)) {
        type->kind = TYPE_STRUCT;
        type->incomplete = true;
    }
}

static void close_btf(void *source)
{
    btf__free(source);
}

static const struct type_backend btf_backend = {.find = find_in_btf, .describe = describe_from_btf, .close = close_btf};

/* libbpf 1.1 declares btf__new_split() but does not export it, so a module's BTF goes through a file. */
static struct btf *parse_split(const struct strbuf *bytes, struct btf *base)
{
    int fd = memfd_create("btf", MFD_CLOEXEC);
    if (fd < 0)
        return NULL;
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    bool written = write(fd, bytes->bytes, bytes->length) == (ssize_t)bytes->length;
    struct btf *btf = written ? btf__parse_raw_split(path, base) : NULL;
    close(fd);
    return btf;
}

static struct btf *parse(const struct strbuf *bytes, struct types *base)
{
    struct btf *btf =
        base ? parse_split(bytes, types_source(base, &btf_backend)) : btf__new(bytes->bytes, bytes->length);
    return libbpf_get_error(btf) ? NULL : btf; /* before 1.0 a failure is a pointer that holds an errno */
}

/* What libbpf 1.1 takes on trust: that both sections lie inside the data, and that the types are aligned. */
static bool header_is_sound(const struct strbuf *bytes, enum byte_order order)
{
    struct cursor cursor = cursor_over(bytes->bytes, bytes->length, order);
    uint64_t start = cursor_uint_at(&cursor, offsetof(struct btf_header, hdr_len), 4);
    uint64_t types_end = cursor_uint_at(&cursor, offsetof(struct btf_header, type_off), 4) +
                         cursor_uint_at(&cursor, offsetof(struct btf_header, type_len), 4);
    uint64_t names_size = cursor_uint_at(&cursor, offsetof(struct btf_header, str_len), 4);
    uint64_t names_end = cursor_uint_at(&cursor, offsetof(struct btf_header, str_off), 4) + names_size;
    return !cursor.failed && start % 4 == 0 && start + types_end <= bytes->length &&
           start + names_end <= bytes->length && (names_size == 0 || strbuf_text(bytes)[start + names_end - 1] == '\0');
}

struct types *types_from_btf(const struct memory *memory, uint64_t address, uint64_t size, struct types *base,
                             struct error *error)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    if (size <= MAX_BTF_SIZE && !memory_read_block(memory, address, size, &bytes, error)) {
        error_prefix(error, "its BTF");
        return NULL;
    }
    libbpf_set_print(NULL);
    struct btf *btf = NULL;
    errno = 0;
    if (header_is_sound(&bytes, memory->order)) {
        btf = parse(&bytes, base);
        if (!btf && btf_replace_new_kinds(&bytes, memory->order))
            btf = parse(&bytes, base);
    }
    if (!btf) {
        if (errno == ENOMEM)
            out_of_memory();
        error_set(error, ERROR_CORRUPT, "its BTF at 0x%" PRIx64 " is damaged, or too new for this libbpf", address);
        return NULL;
    }
    return types_create(&btf_backend, btf, NULL);
}
