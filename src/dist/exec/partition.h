/*
 * Goes over the parts of some dealers side by side, and deals those that are too large again and
 * again, until each is a partition that can be worked on in memory.
 */
#pragma once

#include "dist/exec/dealer.h"

enum {
    MOST_PARTITIONED_DEALERS = 3
};

typedef struct Partition {
    Tape *tapes[MOST_PARTITIONED_DEALERS]; /* of each dealer's part types */
    Arena *arena;                          /* lasts for the visit */
    bool fits;                             /* if not, the rows that count all have one hash, */
    uint64_t hash;
} Partition;

typedef Error *PartitionVisitor(void *context, const Partition *partition);

typedef struct Partitioning {
    const Processor *processor;
    Arena *arena;
    Dealer *dealers[MOST_PARTITIONED_DEALERS]; /* of depth 0, and with one count of parts */
    size_t dealer_count;
    size_t kept_dealers;     /* the first so many keep their rows, to be gone over again */
    size_t counted_dealers;  /* the rows of the first so many must fit in memory */
    uint64_t row_overhead;   /* bytes that the visitor adds for each of those */
    PartitionVisitor *visit; /* for each partition with rows that count; theirs is accounted for */
    void *context;
} Partitioning;

/* A dealer that is not kept can then only be destroyed. An error may be in a child of the arena. */
Error *visit_partitions(const Partitioning *partitioning);
