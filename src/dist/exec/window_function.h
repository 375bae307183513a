/* The values of one window call for the rows of one partition. */
#pragma once

#include "dist/exec/window_frame.h"

typedef struct RunningCall {
    const SortedPartition *partition;
    const WindowCall *call;
    FrameCursor cursor;
    FrameAggregate *aggregate;
    size_t first_tiled_row; /* of ntile: the first whose argument is not null */
} RunningCall;

/* Borrows both, and keeps its state in `arena`. */
RunningCall running_call_create(Arena *arena, const SortedPartition *partition,
                                const WindowCall *call);

/* For each row in turn. The value borrows from the partition's rows or from `arena`. */
Error *running_call_next(RunningCall *running, Arena *arena, size_t row, Value *result);
