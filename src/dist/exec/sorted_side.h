/*
 * MEMORY-25: a steady side of a hash join that is too large to chain. Its rows are sorted by the
 * hash of their keys into small blocks of the temporary file, so a run reads only those it needs.
 */
#pragma once

#include "dist/exec/joiner.h"
#include "dist/exec/tape.h"

/* Starts zeroed, and outlasts restarts. Others read only the tape's totals. */
typedef struct SortedSide {
    size_t run_count;
    Tape *tape; /* NULL unless they are sorted; each row is followed by its hash and its number */
    LIST(uint32_t) last_hashes; /* of each block */
} SortedSide;

/*
 * At most once in a run, for a joiner that has not yet read that side: sorts it, if this is the run
 * to do so. The input is left at its beginning.
 */
Error *sorted_side_prepare(SortedSide *sorted, Processor *processor, JoinSide side);

typedef struct Fetched {
    const Batch *rows;   /* NULL if they do not fit */
    uint64_t read_count; /* of the rows that were read to find them */
} Fetched;

/*
 * The rows that have one of these keys, and perhaps a few others, in their order. They are in
 * `arena`, and count against the budget with room for their chains.
 */
Error *sorted_side_fetch(const SortedSide *sorted, Arena *arena, const Batch *keys,
                         Fetched *fetched);
