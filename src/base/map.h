/*
 * A hash map from bytes to pointers, in an arena. Start one with `Map map = {.arena = arena}`.
 * `entries` lists it in the order of insertion, so a walk never depends on hashes or addresses.
 */
#pragma once

#include "base/bytes.h"

typedef struct MapEntry {
    Bytes key;
    void *value;
    uint64_t hash;
} MapEntry;

typedef struct Map {
    Arena *arena;
    LIST(MapEntry) entries;
    uint32_t *slots; /* an entry's position plus one, or 0 if free */
    size_t slot_count;
} Map;

/* NULL if the key is absent. */
void *map_get(const Map *map, Bytes key);

/* The key's entry, added with a copy of the key and a NULL value if new. Valid until the next. */
MapEntry *map_entry(Map *map, Bytes key);

void map_put(Map *map, Bytes key, void *value);
