/* A hash map from byte strings to pointers that keeps insertion order. A zeroed one is empty. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct map_entry {
    const char *key; /* the map's own NUL-terminated copy */
    size_t key_size;
    void *value;
};

struct map {
    ARRAY_OF(struct map_entry) entries;
    uint32_t *slots; /* entry index + 1; 0 is free */
    size_t slot_count;
    struct arena keys;
};

/* Leaves the values to the caller. */
void map_deinit(struct map *map);

void *map_get_bytes(const struct map *map, const void *key, size_t key_size);
/* The place of the key's value, NULL for a new key. Valid until the next insertion. */
void **map_slot_bytes(struct map *map, const void *key, size_t key_size);

void *map_get(const struct map *map, const char *key);
void **map_slot(struct map *map, const char *key);

/* The key's position among the entries. A new key is added. */
size_t map_index(struct map *map, const void *key, size_t key_size);

uint64_t map_hash(const void *bytes, size_t size);
