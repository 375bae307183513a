/* Groups its input in a hash table, and then outputs each group's keys and aggregates. */
#include "dist/exec/columns.h"
#include "dist/exec/row_table.h"
#include "dist/exec/running_aggregate.h"
#include "dist/exec/spec_check.h"

typedef struct AggregatorPlan {
    IndexList keys;
    TypeIdList key_types;
    AggregateList aggregates;
    bool is_streaming;
} AggregatorPlan;

typedef struct AggregatorState {
    Arena *arena;        /* of the groups; when streaming, it lasts until they are output */
    const Batch *unread; /* when streaming, the last batch, if a new group starts in it */
    size_t first_unread;
    RowTable groups; /* unused if there are no keys */
    size_t group_count;
    RunningAggregate **aggregates;
    bool has_output_all;
} AggregatorState;

static Error *prepare_aggregate(Processor *processor, const AggregateSpec *spec)
{
    AggregatorPlan *plan = processor->plan;
    TypeIdList input_types = processor->inputs.items[0].types;
    Aggregate aggregate = {0};
    TRY(check_aggregate(processor, spec, input_types, &aggregate));
    TypeId result = aggregate_result_type(
        aggregate.kind, types_project(processor->plan_arena, input_types, aggregate.arguments));
    if (result == TYPE_UNKNOWN)
        return bad_spec(processor, "%s does not take such arguments",
                        aggregate_name(aggregate.kind));
    APPEND(processor->plan_arena, &plan->aggregates, aggregate);
    APPEND(processor->plan_arena, &processor->core_types, result);
    return NULL;
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const AggregatorSpec *spec = core->aggregator;
    AggregatorPlan *plan = processor->plan;
    TypeIdList input_types = processor->inputs.items[0].types;
    TRY(check_columns(processor, spec->keys, spec->n_keys, input_types, &plan->keys));
    plan->is_streaming = spec->is_streaming && plan->keys.count > 0;
    plan->key_types = types_project(processor->plan_arena, input_types, plan->keys);
    processor->core_types = LIST_COPY(processor->plan_arena, plan->key_types);
    for (size_t i = 0; i < spec->n_aggregates; i++)
        TRY(prepare_aggregate(processor, spec->aggregates[i]));
    return NULL;
}

static const uint32_t *assign_groups(Processor *processor, const Batch *batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    if (plan->keys.count == 0)
        return NEW_ARRAY(arena, uint32_t, batch->row_count);

    uint32_t *groups =
        row_table_add(&state->groups, arena, batch_project(arena, batch, plan->keys));
    state->group_count = row_table_count(&state->groups);
    return groups;
}

static Error *accumulate(Processor *processor, const Batch *batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    const uint32_t *groups = assign_groups(processor, batch);
    for (size_t i = 0; i < plan->aggregates.count; i++)
        TRY(running_aggregate_add(state->aggregates[i], arena, batch, groups, state->group_count));
    return NULL;
}

/* EXEC-14 */
static void start_groups(Processor *processor)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    Arena *arena = state->arena;
    arena_reset(arena);
    state->group_count = plan->keys.count == 0;
    if (plan->keys.count > 0)
        state->groups = row_table_create(arena, plan->key_types);
    state->aggregates = NEW_ARRAY(arena, RunningAggregate *, plan->aggregates.count);
    for (size_t i = 0; i < plan->aggregates.count; i++)
        state->aggregates[i] = running_aggregate_create(arena, &plan->aggregates.items[i],
                                                        processor->inputs.items[0].types);
}

static Error *start(Processor *processor)
{
    AggregatorState *state = processor->run.state;
    state->arena = arena_create_child(processor->run_arena);
    return NULL;
}

/* Where the batch's last group starts, or its row count if that is the last group so far. */
static size_t start_of_last_group(const Processor *processor, const Batch *batch)
{
    const AggregatorPlan *plan = processor->plan;
    const AggregatorState *state = processor->run.state;
    const Batch *keys = batch_project(processor->batch_arena, batch, plan->keys);
    const RowTable *groups = &state->groups;
    size_t row = batch->row_count - 1;
    while (row > 0 && batch_compare_rows(groups->ordering, keys, row - 1, keys, row) == 0)
        row--;
    bool goes_on = row == 0 && (state->group_count == 0 ||
                                batch_compare_rows(groups->ordering, keys, 0, &groups->rows.batch,
                                                   state->group_count - 1) == 0);
    return goes_on ? batch->row_count : row;
}

/* EXEC-42: reads until the groups so far are whole, which at the latest is when the input ends. */
static Error *accumulate_whole_groups(Processor *processor)
{
    AggregatorState *state = processor->run.state;
    for (;; arena_reset(processor->batch_arena)) {
        const Batch *batch = state->unread;
        size_t first = state->first_unread;
        state->unread = NULL;
        state->first_unread = 0;
        if (!batch)
            TRY(processor_read(processor, 0, &batch));
        if (!batch)
            return NULL;
        const Batch *rows =
            batch_slice(processor->batch_arena, batch, first, batch->row_count - first);
        size_t count = start_of_last_group(processor, rows);
        TRY(accumulate(processor, batch_slice(processor->batch_arena, rows, 0, count)));
        if (count < rows->row_count) {
            state->unread = batch;
            state->first_unread = first + count;
            return NULL;
        }
    }
}

static Error *next(Processor *processor, const Batch **batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    if (state->has_output_all)
        return NULL;
    start_groups(processor);
    TRY(plan->is_streaming ? accumulate_whole_groups(processor)
                           : processor_consume(processor, 0, accumulate));
    state->has_output_all = !state->unread;

    Batch *groups = batch_of_unset_columns(processor->batch_arena, processor->core_types.count,
                                           state->group_count);
    Vector *column = groups->columns;
    for (size_t i = 0; i < plan->keys.count; i++)
        *column++ = state->groups.rows.batch.columns[i];
    for (size_t i = 0; i < plan->aggregates.count; i++)
        TRY(running_aggregate_finish(state->aggregates[i], state->group_count, column++));
    *batch = groups;
    return NULL;
}

const Core aggregator_core = {
    .name = "aggregator",
    .input_count = 1,
    .plan_size = sizeof(AggregatorPlan),
    .state_size = sizeof(AggregatorState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
