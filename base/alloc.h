/* Heap allocation that cannot return NULL, scope cleanup and growing arrays. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_indirect)

enum { OUT_OF_MEMORY_STATUS = 2 };

/*
 * These end the process when memory runs out, the one exit outside main().
 * Callers bound every size that input controls.
 */
_Noreturn void out_of_memory(void);
__attribute__((returns_nonnull)) void *allocated(void *block); /* for what a library has allocated */
void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);
__attribute__((returns_nonnull)) char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
__attribute__((returns_nonnull)) char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

void free_indirect(void *pointer_to_pointer);

/* A growing array, empty when zeroed. Release it with free(array.items). */
#define ARRAY_OF(type) \
    struct { \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count; \
        size_t capacity; \
    }

/* Walks `count` elements through a new pointer called `item`. An empty array may be NULL. */
#define FOR_EACH(item, items, count) \
    for (__typeof__(*(items)) *(item) = (items); (item) && (item) < (items) + (count); (item)++)

/* Appends a zeroed element and yields its address. Earlier element addresses become invalid. */
#define ARRAY_PUSH(array) \
    ((array)->items = \
         array_extend((array)->items, (array)->count, &(array)->capacity, sizeof(__typeof__(*(array)->items))), \
     &(array)->items[(array)->count++])

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t item_size);

/* Inline, so that the compiler drops the zeroing of an element that is assigned at once. */
__attribute__((returns_nonnull)) static inline void *array_extend(void *items, size_t count, size_t *capacity,
                                                                  size_t item_size)
{
    if (!items || count == *capacity)
        items = array_grow(items, capacity, item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}
