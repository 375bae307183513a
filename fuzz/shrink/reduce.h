/* Applies the passes that make the current file smaller, and keeps its share of seeds. */
#pragma once

#include "fuzz/shrink/search.h"

typedef enum Depth {
    REDUCE_RECORDS = 1 << 0, /* the coarsest, to make runs cheap */
    REDUCE_FAULTS = 1 << 1,  /* which often raises the share */
    REDUCE_CONTENTS = 1 << 2,
    REDUCE_PINS = 1 << 3, /* each of which may be worth a little */
    REDUCE_TEXT = 1 << 4,
    REDUCE_COARSELY = 1 << 5, /* by only such edits of the others as take a tenth off the file */
    REDUCE_BODY = REDUCE_RECORDS | REDUCE_FAULTS | REDUCE_CONTENTS,
} Depth;

/* Until no pass of those depths gains anything. Returns whether any did. */
bool search_reduce(Search *search, unsigned depths);
