/*
 * Checked reading of foreign bytes. A read past the end yields zero and marks the cursor failed,
 * so a parser reads a whole structure and checks once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum byte_order { ORDER_LITTLE, ORDER_BIG };

struct cursor {
    const uint8_t *bytes;
    size_t size;
    size_t offset; /* after a failure, where it happened */
    enum byte_order order;
    bool failed;
};

struct cursor cursor_over(const void *bytes, size_t size, enum byte_order order);
void cursor_seek(struct cursor *cursor, size_t offset);
size_t cursor_remaining(const struct cursor *cursor);
/* NULL when fewer than `size` bytes remain. */
const uint8_t *cursor_bytes(struct cursor *cursor, size_t size);
/* An unsigned integer of 1 to 8 bytes. */
uint64_t cursor_uint(struct cursor *cursor, size_t size);
uint64_t cursor_uint_at(struct cursor *cursor, size_t offset, size_t size);
