/*
 * A batch as the bytes of a temporary file. They never leave the flow that wrote them, and their
 * checksum is in its memory, so unlike those of a stream they are read without a check of each
 * value.
 */
#pragma once

#include "sql/types/batch.h"

enum {
    SPILL_BLOCK_SLACK_BYTES = 8 /* after a block, which the decoder may read but does not use */
};

Bytes spill_block_encode(Arena *arena, const Batch *batch);

/* `bytes` are exactly those of a batch of these types. The result borrows from them. */
Batch *spill_block_decode(Arena *arena, Bytes bytes, TypeIdList types);
