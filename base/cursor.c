#include "base/cursor.h"

struct cursor cursor_over(const void *bytes, size_t size, enum byte_order order)
{
    return (struct cursor){.bytes = bytes, .size = size, .order = order};
}

void cursor_seek(struct cursor *cursor, size_t offset)
{
    if (offset > cursor->size)
        cursor->failed = true;
    if (!cursor->failed)
        cursor->offset = offset;
}

size_t cursor_remaining(const struct cursor *cursor)
{
    return cursor->failed ? 0 : cursor->size - cursor->offset;
}

const uint8_t *cursor_bytes(struct cursor *cursor, size_t size)
{
    if (cursor->failed || size > cursor_remaining(cursor)) {
        cursor->failed = true;
        return NULL;
    }
    cursor->offset += size;
    return cursor->bytes + cursor->offset - size;
}

uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
    if (size > sizeof(uint64_t))
        cursor->failed = true;
    const uint8_t *bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[cursor->order == ORDER_BIG ? i : size - 1 - i];
    return value;
}

uint64_t cursor_uint_at(struct cursor *cursor, size_t offset, size_t size)
{
    cursor_seek(cursor, offset);
    return cursor_uint(cursor, size);
}
