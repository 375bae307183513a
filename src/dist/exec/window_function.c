#include "dist/exec/window_function.h"

typedef Error *WindowFunction(RunningCall *running, Arena *arena, size_t row, Value *result);

RunningCall running_call_create(Arena *arena, const SortedPartition *partition,
                                const WindowCall *call)
{
    RunningCall running = {.partition = partition, .call = call};
    if (call->kind == WINDOW_AGGREGATE)
        running.aggregate = frame_aggregate_create(arena, &call->call, partition->rows);
    return running;
}

static Value argument_or(const RunningCall *running, size_t position, size_t row, Value otherwise)
{
    IndexList arguments = running->call->call.arguments;
    if (position >= arguments.count)
        return otherwise;
    return vector_get(&running->partition->rows->columns[arguments.items[position]], row);
}

static Value argument(const RunningCall *running, size_t position, size_t row)
{
    return argument_or(running, position, row, NULL_VALUE);
}

static Error *find_frame(RunningCall *running, Arena *arena, size_t row, FrameRows *frame)
{
    return frame_of_row(arena, running->partition, &running->call->frame, row, &running->cursor,
                        frame);
}

static Error *aggregate_frame(RunningCall *running, Arena *arena, size_t row, Value *result)
{
    FrameRows frame = {0};
    TRY(find_frame(running, arena, row, &frame));
    return frame_aggregate_get(running->aggregate, arena, frame, result);
}

/* WINDOW-2 */
static Error *rank_row(RunningCall *running, Arena *arena, size_t row, Value *result)
{
    (void)arena;
    const SortedPartition *partition = running->partition;
    RowRun peers = partition_peers(partition, row);
    double row_count = (double)partition->rows->row_count;
    switch (running->call->kind) {
    case WINDOW_ROW_NUMBER:
        *result = (Value){.integer = (int64_t)row + 1};
        break;
    case WINDOW_RANK:
        *result = (Value){.integer = (int64_t)peers.start + 1};
        break;
    case WINDOW_DENSE_RANK:
        *result = (Value){.integer = (int64_t)partition->group_of.items[row] + 1};
        break;
    case WINDOW_PERCENT_RANK:
        *result = (Value){.floating = (double)peers.start / MAX(row_count - 1, 1)};
        break;
    default:
        *result = (Value){.floating = (double)peers.end / row_count};
    }
    return NULL;
}

/* WINDOW-2: the rows that are left over go one each to the first tiles. */
static Error *tile_row(RunningCall *running, Arena *arena, size_t row, Value *result)
{
    *result = argument(running, 0, running->first_tiled_row);
    if (result->is_null) {
        running->first_tiled_row++;
        return NULL;
    }
    if (result->integer <= 0)
        return error_new(arena, SQLSTATE_INVALID_ARGUMENT_FOR_NTILE,
                         "argument of ntile must be greater than zero");
    size_t row_count = running->partition->rows->row_count;
    size_t size = row_count / (size_t)result->integer;
    size_t large_count = row_count % (size_t)result->integer;
    size_t place = row - running->first_tiled_row;
    bool is_in_large = size == 0 || place < large_count * (size + 1);
    result->integer =
        1 + (int64_t)(is_in_large ? place / (size + 1) : (place - large_count) / size);
    return NULL;
}

/* WINDOW-3 */
static Error *read_neighbour(RunningCall *running, Arena *arena, size_t row, Value *result)
{
    (void)arena;
    Value distance = argument_or(running, 1, row, (Value){.integer = 1});
    *result = NULL_VALUE;
    if (distance.is_null)
        return NULL;
    Int128 other = running->call->kind == WINDOW_LAG ? (Int128)row - distance.integer
                                                     : (Int128)row + distance.integer;
    bool is_there = other >= 0 && other < (Int128)running->partition->rows->row_count;
    *result = is_there ? argument(running, 0, (size_t)other) : argument(running, 2, row);
    return NULL;
}

static size_t frame_size(const FrameRows *frame)
{
    size_t size = 0;
    for (size_t i = 0; i < FRAME_RUN_COUNT; i++)
        size += frame->runs[i].end - frame->runs[i].start;
    return size;
}

/* WINDOW-3 */
static Error *read_in_frame(RunningCall *running, Arena *arena, size_t row, Value *result)
{
    Value ordinal = argument_or(running, 1, row, (Value){.integer = 1});
    *result = NULL_VALUE;
    if (ordinal.is_null)
        return NULL;
    if (ordinal.integer <= 0)
        return error_new(arena, SQLSTATE_INVALID_ARGUMENT_FOR_NTH_VALUE,
                         "argument of nth_value must be greater than zero");
    FrameRows frame = {0};
    TRY(find_frame(running, arena, row, &frame));
    size_t size = frame_size(&frame);
    size_t wanted = running->call->kind == WINDOW_LAST_VALUE ? size : (size_t)ordinal.integer;
    if (wanted == 0 || wanted > size)
        return NULL;

    const RowRun *run = frame.runs;
    for (; wanted > run->end - run->start; run++)
        wanted -= run->end - run->start;
    *result = argument(running, 0, run->start + wanted - 1);
    return NULL;
}

static WindowFunction *const functions[WINDOW_KIND_COUNT] = {
    [WINDOW_AGGREGATE] = aggregate_frame,
    [WINDOW_ROW_NUMBER] = rank_row,
    [WINDOW_RANK] = rank_row,
    [WINDOW_DENSE_RANK] = rank_row,
    [WINDOW_PERCENT_RANK] = rank_row,
    [WINDOW_CUME_DIST] = rank_row,
    [WINDOW_NTILE] = tile_row,
    [WINDOW_LAG] = read_neighbour,
    [WINDOW_LEAD] = read_neighbour,
    [WINDOW_FIRST_VALUE] = read_in_frame,
    [WINDOW_LAST_VALUE] = read_in_frame,
    [WINDOW_NTH_VALUE] = read_in_frame,
};

Error *running_call_next(RunningCall *running, Arena *arena, size_t row, Value *result)
{
    return functions[running->call->kind](running, arena, row, result);
}
