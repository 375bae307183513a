/* An aggregate of one partition's rows, for any number of frames over them. */
#pragma once

#include "sql/expr/aggregate.h"

/* The rows from `start` up to but not including `end`, which is never less. */
typedef struct RowRun {
    size_t start;
    size_t end;
} RowRun;

/* What an exclusion leaves of a frame: the rows before the gap, in it, and after it. */
enum {
    FRAME_RUN_COUNT = 3
};

typedef struct FrameRows {
    RowRun runs[FRAME_RUN_COUNT]; /* ascending and disjoint; any may be empty */
} FrameRows;

typedef struct FrameAggregate FrameAggregate;

/* Borrows the rows, and lives in `arena`. The call's columns are positions in them. */
FrameAggregate *frame_aggregate_create(Arena *arena, const Aggregate *call, const Batch *rows);

/* The result, or the error, is in `arena`. See WINDOW-12 for what it costs. */
Error *frame_aggregate_get(FrameAggregate *aggregate, Arena *arena, FrameRows frame, Value *result);
