#include "kv/store/store_recent.h"

#include "kv/store/store_state.h"

RecentBlock *recent_find(Area area, const Version *sought)
{
    RecentBlocks *recent = &area.store->recent;
    for (size_t age = 1; age <= RECENT_BLOCK_COUNT; age++) {
        RecentBlock *block = &recent->blocks[(recent->added_count - age) % RECENT_BLOCK_COUNT];
        if (block->area == area.id && block->versions.size > 0 &&
            version_compare(&block->first, sought) <= 0 &&
            version_compare(sought, &block->last) <= 0)
            return block;
    }
    return NULL;
}

RecentBlock *recent_add(Area area, Version last, Bytes versions)
{
    ASSERT(last.key.size < versions.size && versions.size <= LARGE_BLOCK_BYTES);
    RecentBlocks *recent = &area.store->recent;
    RecentBlock *block = &recent->blocks[recent->added_count++ % RECENT_BLOCK_COUNT];
    if (!block->copy)
        block->copy = arena_allocate_uninitialized(area.store->arena, 2 * LARGE_BLOCK_BYTES);
    versions.data = memcpy(block->copy, versions.data, versions.size);
    last.key.data = memcpy(block->copy + versions.size, last.key.data, last.key.size);
    block->area = area.id;
    block->versions = block->bookmark = versions;
    block->last = last;
    block_take_version(&versions, &block->first);
    return block;
}

void recent_forget(Area area)
{
    for (size_t i = 0; i < RECENT_BLOCK_COUNT; i++) {
        RecentBlock *block = &area.store->recent.blocks[i];
        if (block->area == area.id)
            block->versions.size = 0;
    }
}

static bool starts_after(Bytes versions, const Version *start)
{
    Version first;
    return !block_take_version(&versions, &first) || version_compare(&first, start) > 0;
}

Bytes recent_versions_from(RecentBlock *block, const Version *start)
{
    if (starts_after(block->bookmark, start))
        block->bookmark = block->versions;
    Bytes rest = block->bookmark;
    for (Version version;
         block_take_version(&rest, &version) && version_compare(&version, start) < 0;)
        block->bookmark = rest;
    return block->bookmark;
}
