#include "base/map.h"

#include <stdlib.h>
#include <string.h>

void map_deinit(struct map *map)
{
    free(map->entries.items);
    free(map->slots);
    arena_deinit(&map->keys);
    *map = (struct map){0};
}

/* FNV-1a, with the high half folded in because the table uses the low bits. */
uint64_t map_hash(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash ^ hash >> 32;
}

static uint32_t *probe(const struct map *map, const void *key, size_t key_size)
{
    for (size_t at = map_hash(key, key_size);; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct map_entry *entry = &map->entries.items[*slot - 1];
        if (entry->key_size == key_size && memcmp(entry->key, key, key_size) == 0)
            return slot;
    }
}

static void grow(struct map *map)
{
    free(map->slots);
    map->slot_count = map->slot_count ? 2 * map->slot_count : 8;
    map->slots = xcalloc(map->slot_count, sizeof(*map->slots));
    for (size_t i = 0; i < map->entries.count; i++)
        *probe(map, map->entries.items[i].key, map->entries.items[i].key_size) = (uint32_t)i + 1;
}

void *map_get_bytes(const struct map *map, const void *key, size_t key_size)
{
    uint32_t slot = map->slot_count ? *probe(map, key, key_size) : 0;
    return slot ? map->entries.items[slot - 1].value : NULL;
}

size_t map_index(struct map *map, const void *key, size_t key_size)
{
    if (2 * map->entries.count >= map->slot_count)
        grow(map);
    uint32_t *slot = probe(map, key, key_size);
    if (!*slot) {
        struct map_entry *entry = ARRAY_PUSH(&map->entries);
        entry->key = memcpy(arena_alloc(&map->keys, key_size + 1), key, key_size);
        entry->key_size = key_size;
        *slot = (uint32_t)map->entries.count;
    }
    return *slot - 1;
}

void **map_slot_bytes(struct map *map, const void *key, size_t key_size)
{
    size_t index = map_index(map, key, key_size);
    return &map->entries.items[index].value;
}

void *map_get(const struct map *map, const char *key)
{
    return map_get_bytes(map, key, strlen(key));
}

void **map_slot(struct map *map, const char *key)
{
    return map_slot_bytes(map, key, strlen(key));
}
