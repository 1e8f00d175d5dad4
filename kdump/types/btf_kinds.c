#include "kdump/types/btf_kinds.h"

#include <linux/btf.h>
#include <stddef.h>

/* What follows a struct btf_type: so many bytes once, and so many for each of its `vlen` items. */
static const struct kind {
    uint8_t once, each;
    uint8_t stand_in;
} kinds[] = {
    [BTF_KIND_INT] = {.once = sizeof(uint32_t)},
    [BTF_KIND_ARRAY] = {.once = sizeof(struct btf_array)},
    [BTF_KIND_STRUCT] = {.each = sizeof(struct btf_member)},
    [BTF_KIND_UNION] = {.each = sizeof(struct btf_member)},
    [BTF_KIND_ENUM] = {.each = sizeof(struct btf_enum)},
    [BTF_KIND_FUNC_PROTO] = {.each = sizeof(struct btf_param)},
    [BTF_KIND_VAR] = {.once = sizeof(struct btf_var)},
    [BTF_KIND_DATASEC] = {.each = sizeof(struct btf_var_secinfo)},
    [KIND_FLOAT] = {.stand_in = BTF_KIND_FWD},
    [KIND_DECLARATION_TAG] = {.once = sizeof(struct btf_var), .stand_in = BTF_KIND_VAR},
    [KIND_TYPE_TAG] = {.stand_in = BTF_KIND_CONST},
    [KIND_WIDE_ENUM] = {.each = sizeof(struct btf_var_secinfo), .stand_in = BTF_KIND_DATASEC},
};

bool btf_replace_new_kinds(struct strbuf *bytes, enum byte_order order)
{
    enum { KIND_MASK = 0x1f }; /* of the top byte of `info`; older headers' BTF_INFO_KIND() keeps four bits */
    struct cursor cursor = cursor_over(bytes->bytes, bytes->length, order);
    uint64_t at = cursor_uint_at(&cursor, offsetof(struct btf_header, hdr_len), 4) +
                  cursor_uint_at(&cursor, offsetof(struct btf_header, type_off), 4);
    uint64_t end = at + cursor_uint_at(&cursor, offsetof(struct btf_header, type_len), 4);
    bool changed = false;
    while (at < end) {
        uint64_t place = at + offsetof(struct btf_type, info), info = cursor_uint_at(&cursor, place, 4);
        uint8_t top = (uint8_t)(info >> 24);
        if (cursor.failed || (top & KIND_MASK) >= ARRAY_SIZE(kinds))
            break;
        const struct kind *kind = &kinds[top & KIND_MASK];
        if (kind->stand_in) {
            bytes->bytes[place + (order == ORDER_LITTLE ? 3 : 0)] = (char)((top & ~KIND_MASK) | kind->stand_in);
            changed = true;
        }
        at += sizeof(struct btf_type) + kind->once + kind->each * BTF_INFO_VLEN(info);
    }
    return changed;
}
