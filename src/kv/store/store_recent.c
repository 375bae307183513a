#include "kv/store/store_recent.h"

#include "kv/store/store_state.h"

enum {
    MOST_RECENT_BYTES = 512 << 10,
    EVICTION_STRIDE = 7919, /* a prime, so that the victims lie all over the list */
};

static bool ends_by(const RecentBlock *block, Area area, const Version *place)
{
    if (block->area != area.id)
        return block->area < area.id;
    return block->until.key.size > 0 && version_compare(&block->until, place) <= 0;
}

/* Of the first block that ends after `place`. */
static size_t position_for(Area area, const Version *place)
{
    const RecentBlocks *recent = &area.store->recent;
    size_t first = 0;
    for (size_t end = recent->blocks.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (ends_by(recent->blocks.items[middle], area, place))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* NULL unless it is one of the area's. */
static RecentBlock *block_at(Area area, size_t position)
{
    const RecentBlocks *recent = &area.store->recent;
    RecentBlock *block = position < recent->blocks.count ? recent->blocks.items[position] : NULL;
    return block && block->area == area.id ? block : NULL;
}

static bool speaks_for(const RecentBlock *block, Area area, const Version *sought)
{
    return block && !ends_by(block, area, sought) && version_compare(&block->from, sought) <= 0;
}

RecentBlock *recent_find(Area area, const Version *sought)
{
    size_t *position = &area.store->recent.last_position;
    if (speaks_for(block_at(area, *position), area, sought))
        return block_at(area, *position);
    *position = position_for(area, sought);
    RecentBlock *block = block_at(area, *position);
    return block && version_compare(&block->from, sought) <= 0 ? block : NULL;
}

static void remove_blocks(Store *store, size_t first, size_t end)
{
    RecentBlocks *recent = &store->recent;
    RecentBlock **blocks = recent->blocks.items;
    for (size_t i = first; i < end; i++) {
        recent->bytes -= blocks[i]->size;
        heap_free(runtime_heap(store->runtime), blocks[i]);
    }
    memmove(blocks + first, blocks + end, (recent->blocks.count - end) * sizeof *blocks);
    recent->blocks.count -= end - first;
}

/* Unlike the oldest, any one leaves a scan that is too long to fit with most of its blocks. */
static void make_room(Store *store, size_t size)
{
    RecentBlocks *recent = &store->recent;
    size_t most_bytes = MIN(store->cache_bytes / 2, MOST_RECENT_BYTES);
    while (recent->blocks.count > 0 && recent->bytes + size > most_bytes) {
        size_t victim = ++recent->evicted_count * EVICTION_STRIDE % recent->blocks.count;
        remove_blocks(store, victim, victim + 1);
    }
}

static Bytes copy_to(uint8_t **place, Bytes bytes)
{
    Bytes copy = {*place, bytes.size};
    if (bytes.size > 0)
        memcpy(*place, bytes.data, bytes.size);
    *place += bytes.size;
    return copy;
}

static RecentBlock *new_block(Area area, Version from, const Version *last, Bytes versions)
{
    size_t until_size = last ? last->key.size + 1 : 0; /* with room for a successor's zero */
    size_t size = sizeof(RecentBlock) + versions.size + from.key.size + until_size;
    RecentBlock *block = heap_allocate(runtime_heap(area.store->runtime), size);
    uint8_t *place = (uint8_t *)(block + 1);
    versions = copy_to(&place, versions);
    from = (Version){copy_to(&place, from.key), .timestamp = from.timestamp};
    *block = (RecentBlock){area.id, from, .versions = versions, .bookmark = versions, .size = size};
    if (!last)
        return block;
    /* What follows a key's oldest possible version is the newest of the key's successor. */
    bool is_oldest = last->timestamp == 0;
    block->until.key = copy_to(&place, last->key);
    *place = 0;
    block->until.key.size += is_oldest;
    block->until.timestamp = is_oldest ? NEWEST_TIMESTAMP : last->timestamp - 1;
    return block;
}

RecentBlock *recent_add(Area area, Version sought, const Version *last, Bytes versions)
{
    ASSERT(versions.size <= LARGE_BLOCK_BYTES);
    Version first;
    bool is_within = block_take_version(&(Bytes){versions.data, versions.size}, &first) &&
                     version_compare(&first, &sought) < 0;
    RecentBlock *block = new_block(area, is_within ? first : sought, last, versions);
    make_room(area.store, block->size);

    /* It may be there already, with less of the gap before it. */
    size_t position = position_for(area, &block->from);
    const RecentBlock *next = block_at(area, position);
    if (next && version_compare(&next->until, &block->until) == 0)
        remove_blocks(area.store, position, position + 1);

    RecentBlocks *recent = &area.store->recent;
    APPEND(area.store->arena, &recent->blocks, NULL);
    RecentBlock **place = &recent->blocks.items[position];
    memmove(place + 1, place, (recent->blocks.count - 1 - position) * sizeof *place);
    recent->bytes += block->size;
    return *place = block;
}

void recent_forget(Area area)
{
    size_t first = position_for(area, &(Version){.timestamp = NEWEST_TIMESTAMP});
    size_t end = first;
    while (block_at(area, end))
        end++;
    if (end > first)
        remove_blocks(area.store, first, end);
}

Bytes recent_versions_from(RecentBlock *block, const Version *start)
{
    if (block->bookmark.size < block->versions.size && version_compare(&block->skipped, start) >= 0)
        block->bookmark = block->versions;
    Bytes rest = block->bookmark;
    for (Version version;
         block_take_version(&rest, &version) && version_compare(&version, start) < 0;) {
        block->bookmark = rest;
        block->skipped = version;
    }
    return block->bookmark;
}
