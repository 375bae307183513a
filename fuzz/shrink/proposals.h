/*
 * What a pass makes of a sketch. A pass goes through all of its edits in a fixed order, and builds
 * only those that are wanted, so that a long file costs no more memory than a short one.
 */
#pragma once

#include "fuzz/shrink/sketch.h"
#include "fuzz/shrink/tokens.h"

typedef struct Proposals {
    Arena *arena;
    const Sketch *base;
    size_t failing_block;  /* or the number of blocks, for a failure after the last */
    CitationList cited;    /* the lines of clients that the failure names */
    uint32_t fewest_nodes; /* to propose */

    /* Wanted are the edits from `grain` to under twice that in size, from the `first` such on. */
    size_t grain; /* 0 for all sizes */
    size_t first;
    size_t most;

    size_t met;          /* edits of the grain so far */
    size_t largest_size; /* of any edit so far */
    LIST(Sketch *) made;
    IndexList numbers; /* of those made, among the edits of the grain */
} Proposals;

/* Counts an edit of that size, in any unit, and gives a copy of the base for it if it is wanted. */
Sketch *propose(Proposals *proposals, size_t size);

/* Proposes other SQL for the site if that is wanted, and unless the edit makes it fail to parse. */
void propose_splice(Proposals *proposals, const Site *site, TokenList tokens, Splice splice);

/* Loops over runs of `size` of `count` things from `first` on: the longest and the last first. */
#define EACH_CHUNK(first, size, count)                                                             \
    for (size_t size = chunk_largest(count); (size) > 0; (size) /= 2)                              \
        for (size_t first = ((count)-1) / (size) * (size); (first) < (count); (first) -= (size))

/* The greatest power of two that is at most `count`, or 0. */
size_t chunk_largest(size_t count);
