/* A skip list, ordered by end key. An entry's height comes from a hash, so it needs no seed. */
#include "kv/range/range_map.h"

#include <string.h>

enum {
    BITS_PER_LEVEL = 2, /* a quarter of the entries on each level reach the next */
};

struct RangeMapEntry {
    RangeMapEntry *next[RANGE_MAP_LEVELS];
    RangeItem item;
    RaftMembers members;
    RaftId ids[]; /* followed by both keys */
};

/* On each level, the pointer that leads to the first entry that ends after some key. */
typedef struct Path {
    RangeMapEntry **links[RANGE_MAP_LEVELS];
} Path;

static Path path_to(RangeMap *map, Bytes key)
{
    Path path;
    RangeMapEntry **next = map->first;
    const RangeMapEntry *beyond = NULL; /* where the level above stopped */
    for (size_t level = RANGE_MAP_LEVELS; level-- > 0;) {
        while (next[level] != beyond &&
               bytes_compare(bytes_of_field(next[level]->item.range.end), key) <= 0)
            next = next[level]->next;
        beyond = next[level];
        path.links[level] = &next[level];
    }
    return path;
}

static bool starts_before(const RangeMapEntry *entry, Bytes key)
{
    return entry && bytes_compare(bytes_of_field(entry->item.range.start), key) < 0;
}

static bool holds(const RangeMapEntry *entry, Bytes key)
{
    return entry && bytes_compare(key, bytes_of_field(entry->item.range.end)) < 0 &&
           bytes_compare(bytes_of_field(entry->item.range.start), key) <= 0;
}

RangeItem *range_map_find(RangeMap *map, Bytes key)
{
    if (!holds(map->last_found, key)) {
        RangeMapEntry *entry = *path_to(map, key).links[0];
        if (!holds(entry, key))
            return NULL;
        map->last_found = entry;
    }
    return &map->last_found->item;
}

/* The path then leads to the gap that is left. */
static void remove_up_to(RangeMap *map, const Path *path, Bytes end)
{
    while (starts_before(*path->links[0], end)) {
        RangeMapEntry *entry = *path->links[0];
        for (size_t level = 0; level < RANGE_MAP_LEVELS && *path->links[level] == entry; level++)
            *path->links[level] = entry->next[level];
        map->last_found = NULL;
        heap_free(map->heap, entry);
    }
}

void range_map_remove(RangeMap *map, Span span)
{
    Path path = path_to(map, span.start);
    remove_up_to(map, &path, span.end);
}

static RangeMapEntry *entry_new(Heap *heap, const RangeDescriptor *range)
{
    size_t size = sizeof(RangeMapEntry) + range_member_count(range) * sizeof(RaftId);
    uint8_t *memory = heap_allocate(heap, size + range->start.len + range->end.len);
    RangeMapEntry *entry = memset(memory, 0, size);
    for (size_t i = 0; i < range_member_count(range); i++)
        entry->ids[i] = range_member(range, i);
    entry->members = (RaftMembers)RAFT_MEMBERS__INIT;
    entry->members.n_voters = range->members->n_voters;
    entry->members.n_learners = range->members->n_learners;
    entry->members.voters = entry->ids;
    entry->members.learners = entry->ids + range->members->n_voters;

    RangeDescriptor *copy = &entry->item.range;
    *copy = *range;
    copy->base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&range_descriptor__descriptor);
    copy->members = &entry->members;
    copy->start.data = memcpy(memory + size, range->start.data, range->start.len);
    copy->end.data = memcpy(memory + size + range->start.len, range->end.data, range->end.len);
    return entry;
}

/* RANGE-4: news can arrive late, and must not displace what is newer. */
RangeItem *range_map_offer(RangeMap *map, const RangeDescriptor *range)
{
    Span span = range_span(range);
    Path path = path_to(map, span.start);
    for (RangeMapEntry *old = *path.links[0]; starts_before(old, span.end); old = old->next[0]) {
        if (old->item.range.generation >= range->generation)
            return old->item.range.generation == range->generation ? &old->item : NULL;
    }
    remove_up_to(map, &path, span.end);

    RangeMapEntry *entry = entry_new(map->heap, range);
    uint64_t highest = UINT64_C(1) << (RANGE_MAP_LEVELS - 1) * BITS_PER_LEVEL;
    size_t height = 1 + __builtin_ctzll(bytes_hash(span.end, 0) | highest) / BITS_PER_LEVEL;
    for (size_t level = 0; level < height; level++) {
        entry->next[level] = *path.links[level];
        *path.links[level] = entry;
    }
    return &entry->item;
}
