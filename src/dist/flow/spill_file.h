/*
 * The one temporary file of a flow: blocks of rows, written and released in any order. Nothing here
 * yields, and errors live in the flow's arena.
 */
#pragma once

#include "dist/flow/budget.h"
#include "dist/flow/spill_block.h"

/* A file has this name only between two calls that follow each other at once. */
#define SPILL_FILE_NAME "spill.tmp"

typedef struct SpillFile SpillFile;

/* The checksum stays in memory, so a write that was lost or misplaced is caught too. */
typedef struct SpilledBlock {
    uint64_t offset;
    uint64_t size;
    uint64_t checksum;
} SpilledBlock;

/* Touches no disk before the first write. The file goes when the budget's arena does. */
SpillFile *spill_file_create(Budget *budget, uint64_t flow_id);

/* For a node that starts, and may have crashed in the moment that a file had its name. */
void spill_file_remove_stray(Runtime *runtime);

/* Emits the event that says who starts to spill. A stream is processor 0. */
void spill_file_announce(const SpillFile *file, uint32_t processor, const char *what);

/* 53100 if the disk is full, 58030 if it is broken, and 53200 if the file is at its limit. */
Error *spill_file_write(SpillFile *file, const Batch *batch, SpilledBlock *block);
Error *spill_file_write_built(SpillFile *file, BlockBuilder *builder, SpilledBlock *block);

/* The batch is in `arena`. 58030 unless it is exactly what was written. */
Error *spill_file_read(SpillFile *file, Arena *arena, SpilledBlock block, TypeIdList types,
                       const Batch **batch);

/* Lets a later block have its place. */
void spill_file_release(SpillFile *file, SpilledBlock block);
