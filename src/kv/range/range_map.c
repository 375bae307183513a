/* A skip list, ordered by end key. An entry's height comes from a hash, so it needs no seed. */
#include "kv/range/range_map.h"

#include <string.h>

enum {
    BITS_PER_LEVEL = 2, /* a quarter of the entries on each level reach the next */
};

struct RangeMapEntry {
    RangeMapEntry *next[RANGE_MAP_LEVELS];
    RangeDescriptor range; /* followed by the rest of the item, and then by both keys */
};

/* On each level, the pointer that leads to the first entry that ends after some key. */
typedef struct Path {
    RangeMapEntry **links[RANGE_MAP_LEVELS];
} Path;

static Path path_to(RangeMap *map, Bytes key)
{
    Path path;
    RangeMapEntry **next = map->first;
    for (size_t level = RANGE_MAP_LEVELS; level-- > 0;) {
        while (next[level] && bytes_compare(bytes_of_field(next[level]->range.end), key) <= 0)
            next = next[level]->next;
        path.links[level] = &next[level];
    }
    return path;
}

static bool starts_before(const RangeMapEntry *entry, Bytes key)
{
    return entry && bytes_compare(bytes_of_field(entry->range.start), key) < 0;
}

void *range_map_find(RangeMap *map, Bytes key)
{
    RangeMapEntry *entry = *path_to(map, key).links[0];
    return entry && span_contains(range_span(&entry->range), key) ? &entry->range : NULL;
}

void *range_map_first_in(RangeMap *map, Span span)
{
    RangeMapEntry *entry = *path_to(map, span.start).links[0];
    return !span_is_empty(span) && starts_before(entry, span.end) ? &entry->range : NULL;
}

/* Returns the path to the gap that is left. */
static Path remove_overlapping(RangeMap *map, Span span)
{
    Path path = path_to(map, span.start);
    while (starts_before(*path.links[0], span.end)) {
        RangeMapEntry *entry = *path.links[0];
        for (size_t level = 0; level < RANGE_MAP_LEVELS && *path.links[level] == entry; level++)
            *path.links[level] = entry->next[level];
        heap_free(map->heap, entry);
    }
    return path;
}

void range_map_remove(RangeMap *map, Span span)
{
    remove_overlapping(map, span);
}

static RangeMapEntry *entry_new(const RangeMap *map, const RangeDescriptor *range)
{
    size_t size = offsetof(RangeMapEntry, range) + map->item_size;
    uint8_t *memory = heap_allocate(map->heap, size + range->start.len + range->end.len);
    RangeMapEntry *entry = memset(memory, 0, size);
    entry->range = *range;
    entry->range.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&range_descriptor__descriptor);
    entry->range.start.data = memcpy(memory + size, range->start.data, range->start.len);
    entry->range.end.data =
        memcpy(memory + size + range->start.len, range->end.data, range->end.len);
    return entry;
}

void *range_map_put(RangeMap *map, const RangeDescriptor *range)
{
    RangeMapEntry *entry = entry_new(map, range);
    Span span = range_span(&entry->range);
    Path path = remove_overlapping(map, span);

    uint64_t hash = bytes_hash(span.end, 0) | UINT64_C(1)
                                                  << (RANGE_MAP_LEVELS - 1) * BITS_PER_LEVEL;
    size_t height = 1 + __builtin_ctzll(hash) / BITS_PER_LEVEL;
    for (size_t level = 0; level < height; level++) {
        entry->next[level] = *path.links[level];
        *path.links[level] = entry;
    }
    return &entry->range;
}
