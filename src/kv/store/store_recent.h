/*
 * STORE-20: copies of the blocks that walks have read last. A scan comes back for its next page,
 * and a look-up for a neighbouring key, and neither need search the tree again.
 */
#pragma once

#include "kv/store/store_blocks.h"

enum {
    RECENT_BLOCK_COUNT = 8
};

typedef struct RecentBlock {
    uint64_t area;
    Bytes versions; /* empty if the place is vacant */
    Version first;
    Version last;
    Bytes bookmark; /* those of the versions that the last walk did not skip */
    uint8_t *copy;  /* of the versions, and of the last one's key */
} RecentBlock;

typedef struct RecentBlocks {
    RecentBlock blocks[RECENT_BLOCK_COUNT];
    size_t added_count;
} RecentBlocks;

/* The block between whose first and last version `sought` lies, or NULL. */
RecentBlock *recent_find(Area area, const Version *sought);

/* Copies a block that is not oversized. The copy lasts until it is replaced or forgotten. */
RecentBlock *recent_add(Area area, Version last, Bytes versions);

/* Before the area's blocks change. */
void recent_forget(Area area);

/* The block's versions from `start` on. */
Bytes recent_versions_from(RecentBlock *block, const Version *start);
