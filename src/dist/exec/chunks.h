/*
 * Cuts an input that is sorted by some of a core's keys into chunks, between which those keys
 * differ. The core takes the end of a chunk for the end of its input, and is then started afresh.
 */
#pragma once

#include "sql/types/batch.h"

/* Starts zeroed. */
typedef struct Chunk {
    const Batch *first_row; /* a copy; NULL until it has rows */
    const Batch *last;      /* once it has ended: the input's batch in which the next one starts */
    size_t end;             /* and the row of that batch */
} Chunk;

/* The rows of `batch` that belong to the chunk, or NULL if none do. Allocates only at its ends. */
const Batch *chunk_take(Chunk *chunk, Arena *arena, Ordering keys, const Batch *batch);
