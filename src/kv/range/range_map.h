/*
 * The newest known descriptors, which do not overlap, found by key in logarithmic time. An item
 * belongs to the map, and is valid only until it is removed or replaced. Start one with
 * `RangeMap map = {.heap = heap}`.
 */
#pragma once

#include "kv/range/descriptor.h"

enum {
    RANGE_MAP_LEVELS = 12
};

typedef struct RangeItem {
    RangeDescriptor range;
    NodeId leader; /* in a cache: where to ask next, or 0 */
    void *replica; /* in a node's list of its own */
} RangeItem;

typedef struct RangeMapEntry RangeMapEntry;

typedef struct RangeMap {
    Heap *heap;
    RangeMapEntry *first[RANGE_MAP_LEVELS];
    RangeMapEntry *last_found; /* or NULL; the next key is mostly in the same range */
} RangeMap;

/* The item that holds `key`, or NULL. */
RangeItem *range_map_find(RangeMap *map, Bytes key);

/*
 * The item for `range`. If there was none, a zeroed one with a copy of it replaces whatever it
 * overlaps. NULL, with nothing done, if any of that is newer.
 */
RangeItem *range_map_offer(RangeMap *map, const RangeDescriptor *range);

/* Removes whatever overlaps `span`, which must not borrow from the map. */
void range_map_remove(RangeMap *map, Span span);
