/* Reads sorted tapes, called runs, as one sorted whole. Of rows that tie, an earlier run's lead. */
#pragma once

#include "dist/exec/tape.h"

typedef struct Merge Merge;

/* It lives in `arena`, and borrows the ordering and the runs, which are at most WIDEST_FAN. */
Merge *merge_create(Arena *arena, TapeList runs, Ordering ordering);

/* Some more rows, valid until the next call, or NULL at the end. May yield. */
Error *merge_next(Merge *merge, const Batch **batch);
