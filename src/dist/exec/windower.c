/* Sorts its input, and outputs it with a column added for each window call. */
#include "dist/exec/columns.h"
#include "dist/exec/row_sorter.h"
#include "dist/exec/running_aggregate.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/window_function.h"

typedef struct WindowerState {
    RowSorter *sorter;
    const Batch *unread; /* the sorter's last batch, or NULL at its end */
    size_t first_unread;

    Arena *sorted_arena;
    const Batch *sorted; /* some whole partitions */
    Ordering partition_order;
    size_t next_row;

    Arena *partition_arena;
    RowRun extent; /* of the partition, among the sorted rows */
    SortedPartition partition;
    RunningCall *calls;
} WindowerState;

static Error *check_offset(const Processor *processor, const Frame *frame, uint32_t column)
{
    const Window *window = processor->plan;
    TypeIdList types = processor->inputs.items[0].types;
    TRY(check_column(processor, column, types));
    TypeId key =
        window->ordering.count == 1 ? types.items[window->ordering.items[0].column] : TYPE_UNKNOWN;
    TypeId wanted = frame_offset_type(frame->unit, key);
    if (wanted == TYPE_UNKNOWN)
        return bad_spec(processor, "its ordering has no distances");
    return check_type(processor, "an offset", types.items[column], wanted);
}

static Error *check_frame(const Processor *processor, const FrameSpec *spec, Frame *frame)
{
    if (spec->unit >= FRAME_UNIT_COUNT || spec->start >= EDGE_KIND_COUNT ||
        spec->end >= EDGE_KIND_COUNT || spec->exclusion >= EXCLUSION_COUNT)
        return bad_spec(processor, "there is no such frame");
    *frame = (Frame){spec->unit,
                     {spec->start, spec->end},
                     {spec->start_offset, spec->end_offset},
                     spec->exclusion};
    for (FrameSide side = 0; side < FRAME_SIDE_COUNT; side++) {
        if (frame_has_offset(frame, side))
            TRY(check_offset(processor, frame, frame->offsets[side]));
    }
    return NULL;
}

static Error *prepare_call(Processor *processor, const WindowCallSpec *spec)
{
    Window *window = processor->plan;
    TypeIdList types = processor->inputs.items[0].types;
    if (spec->kind >= WINDOW_KIND_COUNT || !spec->call || !spec->frame)
        return bad_spec(processor, "a call is unknown or incomplete");
    WindowCall call = {.kind = spec->kind};
    TRY(check_aggregate(processor, spec->call, types, &call.call));
    TRY(check_frame(processor, spec->frame, &call.frame));

    TypeId result =
        window_result_type(&call, types_project(processor->plan_arena, types, call.call.arguments));
    if (result == TYPE_UNKNOWN || call.call.is_distinct || call.call.ordering.count > 0 ||
        (call.call.has_filter && call.kind != WINDOW_AGGREGATE))
        return bad_spec(processor, "%s cannot be called so", window_call_name(&call));
    APPEND(processor->plan_arena, &window->calls, call);
    APPEND(processor->plan_arena, &processor->core_types, result);
    return NULL;
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const WindowerSpec *spec = core->windower;
    Window *window = processor->plan;
    TypeIdList types = processor->inputs.items[0].types;
    processor->core_types = LIST_COPY(processor->plan_arena, types);
    TRY(check_columns(processor, spec->partition, spec->n_partition, types, &window->partition));
    TRY(check_ordering(processor, spec->ordering, spec->n_ordering, types, &window->ordering));
    for (size_t i = 0; i < spec->n_calls; i++)
        TRY(prepare_call(processor, spec->calls[i]));
    return NULL;
}

static Error *hold(Processor *processor, const Batch *batch)
{
    const WindowerState *state = processor->run.state;
    return row_sorter_add(state->sorter, batch);
}

/* WINDOW-11 */
static Error *start(Processor *processor)
{
    const Window *window = processor->plan;
    WindowerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    Ordering order = window_sort_order(arena, window);
    state->partition_order = (Ordering){.items = order.items, .count = window->partition.count};
    state->sorted_arena = arena_create_child(arena);
    state->partition_arena = arena_create_child(arena);
    state->calls = NEW_ARRAY(arena, RunningCall, window->calls.count);
    state->sorter = row_sorter_create(
        processor, arena,
        (SortOptions){processor->inputs.items[0].types, order, ALL_ROWS, "window"});
    TRY(processor_consume(processor, 0, hold));
    return row_sorter_next(state->sorter, &state->unread);
}

/* The first of the sorted rows from `first` on that is not in the partition of a row of `member`.
 */
static size_t end_of_partition(const WindowerState *state, const Batch *member, size_t member_row,
                               const Batch *rows, size_t first)
{
    size_t end = rows->row_count;
    for (size_t step = 1; first < end;
         step = MIN(2 * step, end)) { /* strides grow until one overshoots */
        size_t row = first + MIN(step - 1, (end - first) / 2);
        if (batch_compare_rows(state->partition_order, member, member_row, rows, row) == 0)
            first = row + 1;
        else
            end = row;
    }
    return first;
}

/* MEMORY-15: the unread rows, and any further ones of their last partition. */
static Error *take_whole_partitions(Processor *processor)
{
    WindowerState *state = processor->run.state;
    Arena *arena = state->sorted_arena;
    arena_reset(arena);
    MemoryAccount *account = processor_open_account(processor, arena);
    BatchBuilder *held = NEW(arena, BatchBuilder);
    *held = batch_builder_create(arena, processor->inputs.items[0].types);
    state->sorted = &held->batch;
    state->next_row = 0;
    state->extent = (RowRun){0};
    while (state->unread) {
        size_t first = state->first_unread;
        size_t end = held->batch.row_count == 0
                         ? state->unread->row_count
                         : end_of_partition(state, &held->batch, held->batch.row_count - 1,
                                            state->unread, 0);
        const Batch *rows = batch_slice(arena, state->unread, first, end - first);
        TRY(account_require(account, account->bytes + batch_bytes(rows), "a window's partition"));
        batch_builder_append(held, rows);
        state->first_unread = end;
        if (end < state->unread->row_count)
            break;
        state->first_unread = 0;
        TRY(row_sorter_next(state->sorter, &state->unread));
    }
    return NULL;
}

static Error *start_partition(Processor *processor)
{
    const Window *window = processor->plan;
    WindowerState *state = processor->run.state;
    const Batch *sorted = state->sorted;
    size_t first = state->next_row;
    RowRun extent = {first, end_of_partition(state, sorted, first, sorted, first + 1)};

    Arena *arena = state->partition_arena;
    arena_reset(arena);
    const Batch *rows = batch_slice(arena, sorted, extent.start, extent.end - extent.start);
    const TimeZone *zone = &processor->scope.flow->evaluation->conventions.zone;
    state->extent = extent;
    state->partition = sorted_partition_create(arena, rows, window->ordering, zone);
    for (size_t i = 0; i < window->calls.count; i++) {
        TRY(frame_check_offsets(processor->batch_arena, &window->calls.items[i].frame, rows));
        state->calls[i] = running_call_create(arena, &state->partition, &window->calls.items[i]);
    }
    return NULL;
}

/* Sets one row of `results`, which has a vector for each call. */
static Error *compute_row(Processor *processor, Vector *results, size_t row)
{
    const Window *window = processor->plan;
    WindowerState *state = processor->run.state;
    if (state->next_row == state->extent.end)
        TRY(start_partition(processor));
    for (size_t i = 0; i < window->calls.count; i++) {
        Value value = {0};
        TRY(running_call_next(&state->calls[i], processor->batch_arena,
                              state->next_row - state->extent.start, &value));
        vector_set(&results[i], row, value);
    }
    state->next_row++;
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const WindowerState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    if (!state->sorted || state->next_row == state->sorted->row_count)
        TRY(take_whole_partitions(processor));
    size_t row_count = MIN(state->sorted->row_count - state->next_row, processor->batch_rows);
    if (row_count == 0)
        return NULL;

    const Batch *input = batch_slice(arena, state->sorted, state->next_row, row_count);
    Batch *output = batch_of_unset_columns(arena, processor->core_types.count, row_count);
    for (size_t i = 0; i < output->column_count; i++)
        output->columns[i] = i < input->column_count
                                 ? input->columns[i]
                                 : vector_create(arena, processor->core_types.items[i], row_count);
    for (size_t row = 0; row < row_count; row++)
        TRY(compute_row(processor, output->columns + input->column_count, row));
    *batch = output;
    return NULL;
}

const Core windower_core = {
    .name = "windower",
    .input_count = 1,
    .plan_size = sizeof(Window),
    .state_size = sizeof(WindowerState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
