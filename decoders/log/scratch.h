/* Strings that last for one line. Most lines fit the fixed part and never reach the allocator. */
#pragma once

#include <string.h>

#include "base/arena.h"

struct scratch {
    char bytes[2048];
    size_t used;
    struct arena arena;
};

static inline void scratch_reset(struct scratch *scratch)
{
    scratch->used = 0;
    if (scratch->arena.blocks)
        arena_deinit(&scratch->arena);
}

static inline char *scratch_take(struct scratch *scratch, size_t size)
{
    if (size > sizeof(scratch->bytes) - scratch->used)
        return arena_alloc(&scratch->arena, size);
    scratch->used += size;
    return scratch->bytes + scratch->used - size;
}

static inline char *scratch_copy(struct scratch *scratch, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    char *copy = scratch_take(scratch, length + 1);
    copy[length] = '\0';
    return memcpy(copy, start, length);
}
