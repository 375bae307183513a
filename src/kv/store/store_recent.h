/*
 * STORE-20: copies of the blocks that walks have searched for. A scan comes back for its next page,
 * and a look-up for a neighbouring key, and neither need search the tree again.
 */
#pragma once

#include "kv/store/store_blocks.h"

/* All that an area holds from one place up to but not including another. */
typedef struct RecentBlock {
    uint64_t area;
    Version from;
    Version until;   /* with an empty key, the area's end */
    Bytes versions;  /* empty only at the area's end */
    Bytes bookmark;  /* those of the versions that the last walk did not skip */
    Version skipped; /* the one before those, if any */
    size_t size;     /* of all this, with the keys and versions that follow it */
} RecentBlock;

typedef struct RecentBlocks {
    LIST(RecentBlock *) blocks; /* in order; each is in the node's heap */
    size_t bytes;
    size_t evicted_count;
    size_t last_position; /* where the last search ended, and the next one mostly will */
} RecentBlocks;

/* The block that speaks for `sought`, or NULL. */
RecentBlock *recent_find(Area area, const Version *sought);

/*
 * Copies the block, which is not oversized, that a search for `sought` has found. With no `last`,
 * notes that the area has none from there on. The copy lasts until the next addition or change.
 */
RecentBlock *recent_add(Area area, Version sought, const Version *last, Bytes versions);

/* Before the area's blocks change. */
void recent_forget(Area area);

/* The block's versions from `start` on. */
Bytes recent_versions_from(RecentBlock *block, const Version *start);
