#include "dist/exec/window_frame.h"

SortedPartition sorted_partition_create(Arena *arena, const Batch *rows, Ordering ordering,
                                        const TimeZone *zone)
{
    SortedPartition partition = {.rows = rows, .ordering = ordering, .zone = zone};
    for (uint32_t row = 0; row < rows->row_count; row++) {
        if (row == 0 || batch_compare_rows(ordering, rows, row - 1, rows, row) != 0)
            APPEND(arena, &partition.group_starts, row);
        APPEND(arena, &partition.group_of, (uint32_t)partition.group_starts.count - 1);
    }
    APPEND(arena, &partition.group_starts, (uint32_t)rows->row_count);
    return partition;
}

static Value offset_of(const Frame *frame, FrameSide side, const Batch *rows)
{
    if (!frame_has_offset(frame, side))
        return (Value){0};
    return vector_get(&rows->columns[frame->offsets[side]], 0);
}

/* WINDOW-7 */
Error *frame_check_offsets(Arena *arena, const Frame *frame, const Batch *rows)
{
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
        const char *which = side == FRAME_START ? "starting" : "ending";
        Value offset = offset_of(frame, side, rows);
        if (offset.is_null)
            return error_new(arena, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                             "frame %s offset must not be null", which);
        if (frame->unit != FRAME_RANGE && offset.integer < 0)
            return error_new(arena, SQLSTATE_INVALID_PRECEDING_OR_FOLLOWING_SIZE,
                             "frame %s offset must not be negative", which);
    }
    return NULL;
}

/* The value `offset` above or below `base`, which need not fit the type. */
typedef struct Limit {
    TypeId type;
    Value base;
    Value offset;
    bool subtracts;
} Limit;

static bool is_valid_distance(TypeId key, Value offset)
{
    switch (frame_offset_type(FRAME_RANGE, key)) {
    case TYPE_BIGINT:
        return offset.integer >= 0;
    case TYPE_DOUBLE:
        return offset.floating >= 0;
    case TYPE_NUMERIC:
        return numeric_sign(offset.numeric) >= 0 && !numeric_is_nan(offset.numeric);
    default:
        return (key == TYPE_TIME ? offset.interval.microseconds : interval_span(offset.interval)) >=
               0;
    }
}

/* Where two infinities cancel, the limit is level with every number. */
static int compare_float(const Limit *limit, double value)
{
    double offset = limit->subtracts ? -limit->offset.floating : limit->offset.floating;
    double sum = limit->base.floating + offset;
    if (isnan(sum) && !isnan(limit->base.floating))
        return isnan(value) ? 1 : 0;
    return floating_compare(value, sum);
}

static Error *compare_numeric(Arena *arena, const Limit *limit, Numeric value, int *order)
{
    Numeric offset = limit->offset.numeric;
    Numeric sum = {0};
    TRY(numeric_add(arena, limit->base.numeric, limit->subtracts ? numeric_negate(offset) : offset,
                    &sum));
    bool cancels = numeric_is_nan(sum) && !numeric_is_nan(limit->base.numeric);
    *order = cancels ? numeric_is_nan(value) : numeric_compare(value, sum);
    return NULL;
}

static Error *compare_in_time(Arena *arena, const TimeZone *zone, Limit limit, Value value,
                              int *order)
{
    Interval offset = limit.offset.interval;
    Value *sum = &limit.base;
    if (limit.subtracts)
        TRY(interval_negate(arena, offset, &offset));
    if (limit.type == TYPE_DATE) {
        limit.type = TYPE_TIMESTAMP;
        TRY(date_to_timestamp(arena, value.integer, &value.integer));
        TRY(date_to_timestamp(arena, sum->integer, &sum->integer));
    }
    if (limit.type == TYPE_INTERVAL)
        TRY(interval_add(arena, sum->interval, offset, &sum->interval));
    else if (limit.type == TYPE_TIMESTAMP)
        TRY(timestamp_add_interval(arena, sum->integer, offset, &sum->integer));
    else
        TRY(timestamptz_add_interval(arena, zone, sum->integer, offset, &sum->integer));
    *order = value_compare(limit.type, &value, sum);
    return NULL;
}

/* WINDOW-6. A time does not wrap around midnight. */
static Error *compare_with_limit(Arena *arena, const TimeZone *zone, const Limit *limit,
                                 Value value, int *order)
{
    if (!is_valid_distance(limit->type, limit->offset))
        return error_new(arena, SQLSTATE_INVALID_PRECEDING_OR_FOLLOWING_SIZE,
                         "invalid preceding or following size in window function");
    TypeId offset_type = frame_offset_type(FRAME_RANGE, limit->type);
    if (offset_type == TYPE_NUMERIC)
        return compare_numeric(arena, limit, value.numeric, order);
    if (offset_type == TYPE_DOUBLE) {
        *order = compare_float(limit, value.floating);
        return NULL;
    }
    if (offset_type == TYPE_INTERVAL && limit->type != TYPE_TIME)
        return compare_in_time(arena, zone, *limit, value, order);

    Int128 offset =
        limit->type == TYPE_TIME ? limit->offset.interval.microseconds : limit->offset.integer;
    Int128 sum = limit->base.integer + (limit->subtracts ? -offset : offset);
    *order = THREE_WAY(value.integer, sum);
    return NULL;
}

/* Moves the edge past the rows that sort before its limit, and an end past those level with it. */
static Error *advance_by_value(Arena *arena, const SortedPartition *partition, const Frame *frame,
                               FrameSide side, size_t row, size_t *edge)
{
    const Batch *rows = partition->rows;
    SortKey key = partition->ordering.items[0];
    const Vector *keys = &rows->columns[key.column];
    Limit limit = {keys->type, vector_get(keys, row), offset_of(frame, side, rows),
                   (frame->edges[side] == EDGE_PRECEDING) != key.descending};
    for (; *edge < rows->row_count; ++*edge) {
        int order = 0;
        if (limit.base.is_null || keys->nulls[*edge]) {
            order = batch_compare_rows(partition->ordering, rows, *edge, rows, row);
        } else {
            TRY(compare_with_limit(arena, partition->zone, &limit, vector_get(keys, *edge),
                                   &order));
            order = key.descending ? -order : order;
        }
        if (order > 0 || (order == 0 && side == FRAME_START))
            break;
    }
    return NULL;
}

/* Of `count` rows or groups, the first that is in the frame, or for its end the first past it. */
static size_t count_to_edge(const Frame *frame, FrameSide side, const Batch *rows, size_t current,
                            size_t count)
{
    Int128 offset = offset_of(frame, side, rows).integer;
    Int128 edge = (Int128)current + (side == FRAME_END) +
                  (frame->edges[side] == EDGE_PRECEDING ? -offset : offset);
    return edge < 0 ? 0 : (size_t)MIN(edge, (Int128)count);
}

/* WINDOW-4 */
static Error *move_edge(Arena *arena, const SortedPartition *partition, const Frame *frame,
                        FrameSide side, size_t row, size_t *edge)
{
    const Batch *rows = partition->rows;
    IndexList starts = partition->group_starts;
    if (frame->edges[side] == EDGE_UNBOUNDED)
        *edge = side == FRAME_START ? 0 : rows->row_count;
    else if (frame->unit == FRAME_ROWS)
        *edge = count_to_edge(frame, side, rows, row, rows->row_count);
    else if (frame->unit == FRAME_RANGE && frame_has_offset(frame, side))
        return advance_by_value(arena, partition, frame, side, row, edge);
    else
        *edge = starts.items[count_to_edge(frame, side, rows, partition->group_of.items[row],
                                           starts.count - 1)];
    return NULL;
}

static RowRun overlap(RowRun left, RowRun right)
{
    size_t start = MAX(left.start, right.start);
    size_t end = MIN(left.end, right.end);
    return (RowRun){start, MAX(start, end)};
}

/* WINDOW-5 */
Error *frame_of_row(Arena *arena, const SortedPartition *partition, const Frame *frame, size_t row,
                    FrameCursor *cursor, FrameRows *rows)
{
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++)
        TRY(move_edge(arena, partition, frame, side, row, &cursor->edges[side]));
    RowRun whole = {cursor->edges[FRAME_START], cursor->edges[FRAME_END]};

    RowRun current = {row, row + 1};
    RowRun gap = partition_peers(partition, row);
    if (frame->exclusion == EXCLUDE_NOTHING)
        gap = (RowRun){0};
    else if (frame->exclusion == EXCLUDE_CURRENT_ROW)
        gap = current;
    *rows = (FrameRows){{
        overlap(whole, (RowRun){0, gap.start}),
        overlap(whole, frame->exclusion == EXCLUDE_TIES ? current : (RowRun){0}),
        overlap(whole, (RowRun){gap.end, partition->rows->row_count}),
    }};
    return NULL;
}
