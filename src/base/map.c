#include "base/map.h"

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *find_slot(const Map *map, Bytes key, uint64_t hash)
{
    for (uint64_t probe = hash;; probe++) {
        uint32_t *slot = &map->slots[probe & (map->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const MapEntry *entry = &map->entries.items[*slot - 1];
        if (entry->hash == hash && bytes_equal(entry->key, key))
            return slot;
    }
}

static void grow(Map *map)
{
    ASSERT(map->entries.count < UINT32_MAX / 2);
    map->slot_count = MAX(16, 2 * map->slot_count);
    map->slots = NEW_ARRAY(map->arena, uint32_t, map->slot_count);
    for (uint32_t i = 0; i < map->entries.count; i++)
        *find_slot(map, map->entries.items[i].key, map->entries.items[i].hash) = i + 1;
}

void *map_get(const Map *map, Bytes key)
{
    if (map->entries.count == 0)
        return NULL;
    uint32_t slot = *find_slot(map, key, bytes_hash(key, 0));
    return slot ? map->entries.items[slot - 1].value : NULL;
}

MapEntry *map_entry(Map *map, Bytes key)
{
    if (2 * map->entries.count >= map->slot_count)
        grow(map);

    uint64_t hash = bytes_hash(key, 0);
    uint32_t *slot = find_slot(map, key, hash);
    if (*slot == 0) {
        APPEND(map->arena, &map->entries, {.key = bytes_copy(map->arena, key), .hash = hash});
        *slot = (uint32_t)map->entries.count;
    }
    return &map->entries.items[*slot - 1];
}

void map_put(Map *map, Bytes key, void *value)
{
    map_entry(map, key)->value = value;
}
