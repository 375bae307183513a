/* Holds its input, sorts it, and outputs it with a column added for each window call. */
#include "dist/exec/columns.h"
#include "dist/exec/running_aggregate.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/window_function.h"

typedef struct WindowerState {
    const Batch *sorted;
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

/* WINDOW-11 */
static Error *start(Processor *processor)
{
    const Window *window = processor->plan;
    WindowerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    BatchBuilder held = batch_builder_create(arena, processor->inputs.items[0].types);
    TRY(processor_read_all(processor, 0, &held));
    processor_charge(processor, held.batch.row_count);

    Ordering order = window_sort_order(arena, window);
    state->sorted = batch_gather(arena, &held.batch, batch_sort(arena, &held.batch, order));
    state->partition_order = (Ordering){.items = order.items, .count = window->partition.count};
    state->partition_arena = arena_create_child(arena);
    state->calls = NEW_ARRAY(arena, RunningCall, window->calls.count);
    return NULL;
}

static Error *start_partition(Processor *processor)
{
    const Window *window = processor->plan;
    WindowerState *state = processor->run.state;
    const Batch *sorted = state->sorted;
    RowRun extent = {state->next_row, state->next_row + 1};
    while (extent.end < sorted->row_count &&
           batch_compare_rows(state->partition_order, sorted, extent.start, sorted, extent.end) ==
               0)
        extent.end++;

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
