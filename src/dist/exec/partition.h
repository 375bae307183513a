/*
 * Splits spilled rows by the hash of their keys, again and again, into partitions that can be
 * worked on in memory. Rows with equal keys stay together, and in order.
 */
#pragma once

#include "dist/exec/tape.h"

enum {
    MOST_PARTITIONED_TAPES = 3
};

/* A tape that is numbered has one more column than before the split: each row's place there. */
typedef struct Partition {
    Tape *tapes[MOST_PARTITIONED_TAPES];
    Arena *arena; /* lasts for the visit */
    bool fits;    /* if not, the rows that count all have one hash, */
    uint64_t hash;
} Partition;

typedef Error *PartitionVisitor(void *context, const Partition *partition);

typedef struct Partitioning {
    const Processor *processor;
    Arena *arena;
    size_t tape_count;
    size_t counted_tapes;  /* the first so many must fit in memory */
    uint64_t row_overhead; /* bytes that the visitor adds for each of their rows */
    Tape *tapes[MOST_PARTITIONED_TAPES];
    IndexList keys[MOST_PARTITIONED_TAPES];
    bool is_numbered[MOST_PARTITIONED_TAPES];
    PartitionVisitor *visit; /* for each partition with rows that count; theirs is accounted for */
    void *context;
} Partitioning;

/* Leaves the tapes as they are. An error may be in a child of the arena. */
Error *partition_tapes(const Partitioning *partitioning);

/* A copy of the types, with one for a row's number after them. */
TypeIdList types_with_number(Arena *arena, TypeIdList types);

/* A view with one more column, which counts up from `first`. */
Batch *batch_numbered(Arena *arena, const Batch *batch, int64_t first);

/* The last column, and a view of the others. */
Batch *batch_without_number(Arena *arena, const Batch *batch);
const int64_t *batch_numbers(const Batch *batch);
