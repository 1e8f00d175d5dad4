/* Many small allocations with one lifetime. A zeroed arena is ready for use. */
#pragma once

#include "base/alloc.h"

struct arena {
    struct arena_block *blocks;
};

void arena_deinit(struct arena *arena);

/* Zeroed, and aligned for any type. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
/* NULL stays NULL, so absent values copy like any other. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
void *arena_memdup(struct arena *arena, const void *bytes, size_t size);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
