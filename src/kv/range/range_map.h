/*
 * Ranges that do not overlap, in key order, found in logarithmic time. An item starts with its
 * RangeDescriptor and belongs to the map, so it is valid only until it is removed or replaced.
 * Start one with `RangeMap map = {.heap = heap, .item_size = sizeof(Item)}`.
 */
#pragma once

#include "kv/range/descriptor.h"

enum {
    RANGE_MAP_LEVELS = 12
};

typedef struct RangeMapEntry RangeMapEntry;

typedef struct RangeMap {
    Heap *heap;
    size_t item_size;
    RangeMapEntry *first[RANGE_MAP_LEVELS];
} RangeMap;

/* The item that holds `key`, or NULL. */
void *range_map_find(RangeMap *map, Bytes key);

/* The first item that overlaps `span`, or NULL. */
void *range_map_first_in(RangeMap *map, Span span);

/* Replaces whatever overlaps `range` by an item that has a copy of it and is otherwise zero. */
void *range_map_put(RangeMap *map, const RangeDescriptor *range);

/* Removes whatever overlaps `span`, which must not borrow from the map. */
void range_map_remove(RangeMap *map, Span span);
