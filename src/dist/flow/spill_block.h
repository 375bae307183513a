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

/* Encodes rows as they come, so that a block in the making is small, and is written with one copy.
 */
typedef struct BlockBuilder BlockBuilder;

/* It lives in `arena`, and borrows nothing. */
BlockBuilder *block_builder_create(Arena *arena, TypeIdList types);

/* None of the rows is NULL_ROW. */
void block_builder_add(BlockBuilder *builder, const Batch *batch, Selection rows);

/* Appends the block, and starts the next. May use the buffer's arena for more. */
void block_builder_finish(BlockBuilder *builder, Buffer *out);

/* One in `arena` with all the rows of a batch. */
BlockBuilder *block_builder_of(Arena *arena, const Batch *batch);

/* `bytes` are exactly those of a batch of these types. The result borrows from them. */
Batch *spill_block_decode(Arena *arena, Bytes bytes, TypeIdList types);
