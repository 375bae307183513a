/* A sorted partition, and the frames of its rows. */
#pragma once

#include "sql/expr/frame_aggregate.h"
#include "sql/expr/window.h"
#include "sql/types/time_zone.h"

typedef struct SortedPartition {
    const Batch *rows;
    Ordering ordering;
    const TimeZone *zone;
    IndexList group_of;     /* for each row, the number of its group of peers */
    IndexList group_starts; /* for each group, and then the number of rows */
} SortedPartition;

/* There is at least one row. */
SortedPartition sorted_partition_create(Arena *arena, const Batch *rows, Ordering ordering,
                                        const TimeZone *zone);

static inline RowRun partition_peers(const SortedPartition *partition, size_t row)
{
    const uint32_t *starts = &partition->group_starts.items[partition->group_of.items[row]];
    return (RowRun){starts[0], starts[1]};
}

/* 22004 for a null offset, and 22013 for a negative count, in the first of the rows. */
Error *frame_check_offsets(Arena *arena, const Frame *frame, const Batch *rows);

/* Where the search for each edge of a RANGE frame goes on. Zeroed for each partition. */
typedef struct FrameCursor {
    size_t edges[FRAME_SIDE_COUNT];
} FrameCursor;

/* The frame of a row that follows all those that the cursor was used for. */
Error *frame_of_row(Arena *arena, const SortedPartition *partition, const Frame *frame, size_t row,
                    FrameCursor *cursor, FrameRows *rows);
