/*
 * EXEC-47: a side of a hash join in a subplan that is a kept input, and so the same in every run.
 * Its rows are chained by key once, for all later runs.
 */
#pragma once

#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"

/* Starts zeroed, and outlasts restarts. */
typedef struct SteadySide {
    size_t run_count;
    const Batch *rows; /* NULL until they are chained */
    KeyChains chains;
    bool *marks; /* one for each row, for whoever uses the chains */
} SteadySide;

/* At most once in a run, for a joiner: whether that side's rows are chained, perhaps just now. */
bool steady_side_is_ready(SteadySide *steady, const Processor *processor, JoinSide side);

/* The rows that have one of these keys, in their order. Needs the marks clear, and leaves them so.
 */
Selection steady_side_select(const SteadySide *steady, Arena *arena, const Batch *keys);
