/*
 * Groups its input in a hash table, and then outputs each group's keys and aggregates. Once the
 * table is full, the rows of further groups overflow to a dealer, and are grouped by partition.
 */
#include "dist/exec/columns.h"
#include "dist/exec/partition.h"
#include "dist/exec/room.h"
#include "dist/exec/row_sorter.h"
#include "dist/exec/row_table.h"
#include "dist/exec/running_aggregate.h"
#include "dist/exec/spec_check.h"

enum {
    FEWEST_ADMITTED_ROWS = 16
};

typedef struct AggregatorPlan {
    IndexList keys;
    TypeIdList key_types;
    AggregateList aggregates;
    bool is_streaming;
} AggregatorPlan;

typedef LIST(int64_t) NumberList;

typedef struct AggregatorState {
    Arena *arena;        /* of the groups; when streaming, it lasts until they are output */
    const Batch *unread; /* when streaming, the last batch, if a new group starts in it */
    size_t first_unread;
    RowTable groups; /* unused if there are no keys */
    size_t group_count;
    RunningAggregate **aggregates;
    uint64_t state_bytes; /* of one group's aggregates */
    MemoryAccount *account;
    bool has_output_all;

    Dealer *overflow; /* while the table takes no more groups */
    uint64_t allowance_when_full;
    bool has_overflowed;

    /* After an overflow, the groups wait with only the columns that are needed. */
    IndexList needed;
    TapeReader early;         /* those that were in the table, which come first */
    NumberList first_numbers; /* in a partition: of the first row of each group */
    RowSorter *late;          /* the others, each with that number */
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
    TRY(check_presorted(processor, spec->presorted, spec->n_presorted, plan->keys));
    plan->is_streaming = spec->is_streaming && plan->keys.count > 0;
    plan->key_types = types_project(processor->plan_arena, input_types, plan->keys);
    processor->core_types = LIST_COPY(processor->plan_arena, plan->key_types);
    for (size_t i = 0; i < spec->n_aggregates; i++)
        TRY(prepare_aggregate(processor, spec->aggregates[i]));
    return NULL;
}

static const uint32_t *assign_groups(Processor *processor, Arena *arena, const Batch *batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    if (plan->keys.count == 0)
        return NEW_ARRAY(arena, uint32_t, batch->row_count);

    uint32_t *groups =
        row_table_add(&state->groups, arena, batch_project(arena, batch, plan->keys));
    state->group_count = row_table_count(&state->groups);
    return groups;
}

static Error *add_to_groups(Processor *processor, Arena *scratch, const Batch *batch,
                            const uint32_t *groups)
{
    const AggregatorPlan *plan = processor->plan;
    const AggregatorState *state = processor->run.state;
    for (size_t i = 0; i < plan->aggregates.count; i++)
        TRY(running_aggregate_add(state->aggregates[i], scratch, batch, groups,
                                  state->group_count));
    return NULL;
}

static Error *accumulate(Processor *processor, Arena *scratch, const Batch *batch)
{
    AggregatorState *state = processor->run.state;
    const uint32_t *groups = assign_groups(processor, scratch, batch);
    account_set(state->account, state->groups.bytes + state->group_count * state->state_bytes);
    return add_to_groups(processor, scratch, batch, groups);
}

/* EXEC-14 */
static void start_groups(Processor *processor)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    Arena *arena = state->arena;
    arena_reset(arena);
    state->account = processor_open_account(processor, arena);
    state->group_count = plan->keys.count == 0;
    if (plan->keys.count > 0)
        state->groups = row_table_create(arena, plan->key_types);
    state->first_numbers = (NumberList){0};
    state->aggregates = NEW_ARRAY(arena, RunningAggregate *, plan->aggregates.count);
    state->state_bytes = 0;
    for (size_t i = 0; i < plan->aggregates.count; i++) {
        state->aggregates[i] =
            running_aggregate_create(processor, arena, &plan->aggregates.items[i]);
        state->state_bytes +=
            accumulator_state_bytes(running_aggregate_accumulator(state->aggregates[i]));
    }
}

static Error *finish_groups(Processor *processor, const Batch **batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    row_table_close(&state->groups); /* which makes room for the results */
    Batch *groups =
        batch_of_unset_columns(state->arena, processor->core_types.count, state->group_count);
    Vector *column = groups->columns;
    for (size_t i = 0; i < plan->keys.count; i++)
        *column++ = state->groups.rows.batch.columns[i];
    for (size_t i = 0; i < plan->aggregates.count; i++)
        TRY(running_aggregate_finish(state->aggregates[i], state->group_count, column++));
    *batch = groups;
    return NULL;
}

/* How many of the rows there is room for, even if each starts a group. */
static size_t count_admitted(const Processor *processor, Arena *scratch, const Batch *rows)
{
    const AggregatorPlan *plan = processor->plan;
    const AggregatorState *state = processor->run.state;
    if (plan->keys.count == 0)
        return rows->row_count;
    uint64_t group_bytes = batch_bytes(batch_project(scratch, rows, plan->keys)) / rows->row_count +
                           ROW_TABLE_ENTRY_BYTES + state->state_bytes;
    uint64_t allowance = account_allowance(state->account);
    uint64_t room = (allowance - MIN(allowance, state->account->bytes)) / group_bytes;
    if (room < MIN(rows->row_count, FEWEST_ADMITTED_ROWS))
        return state->group_count == 0;
    return MIN(room, rows->row_count);
}

/* MEMORY-13: a group's rows all go one way, so its aggregates see them in their order. */
static Error *accumulate_known_groups(Processor *processor, Arena *scratch, const Batch *batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    uint32_t *groups =
        row_table_find(&state->groups, scratch, batch_project(scratch, batch, plan->keys));
    IndexList known = {0};
    IndexList unknown = {0};
    for (uint32_t row = 0; row < batch->row_count; row++) {
        groups[known.count] = groups[row];
        APPEND(scratch, groups[row] == NULL_ROW ? &unknown : &known, row);
    }
    if (unknown.count > 0 && !state->has_overflowed) {
        announce_spill(processor, "groups");
        state->has_overflowed = true;
    }
    TRY(dealer_add(state->overflow,
                   batch_gather(scratch, batch, (Selection){unknown.items, unknown.count})));
    return add_to_groups(processor, scratch,
                         batch_gather(scratch, batch, (Selection){known.items, known.count}),
                         groups);
}

static Error *accumulate_or_overflow(void *context, Arena *scratch, const Batch *rows)
{
    Processor *processor = context;
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    while (!state->overflow && rows->row_count > 0) {
        size_t count = count_admitted(processor, scratch, rows);
        if (count == 0) {
            DealerOptions options = {.types = processor->inputs.items[0].types,
                                     .keys = plan->keys,
                                     .adds_numbers = true,
                                     .part_count = tape_fan(processor)};
            state->overflow = dealer_create(processor, processor->run.chunk_arena, options);
            row_table_seal(&state->groups);
            state->allowance_when_full = account_allowance(state->account) + 1;
            break;
        }
        TRY(accumulate(processor, scratch, batch_slice(scratch, rows, 0, count)));
        make_room_for_allowance(&state->groups.rows, state->account);
        rows = batch_slice(scratch, rows, count, rows->row_count - count);
    }
    return rows->row_count > 0 ? accumulate_known_groups(processor, scratch, rows) : NULL;
}

/* MEMORY-4: whenever the table has room to double, the rows that overflowed try again. */
static Error *take_batch(Processor *processor, const Batch *batch)
{
    AggregatorState *state = processor->run.state;
    Dealer *overflow = state->overflow;
    if (overflow && account_allowance(state->account) / 2 >= state->allowance_when_full) {
        state->overflow = NULL;
        TRY(dealer_visit(overflow, accumulate_or_overflow, processor));
        dealer_destroy(overflow);
    }
    return accumulate_or_overflow(processor, processor->batch_arena, batch);
}

static Error *accumulate_numbered(void *context, Arena *scratch, const Batch *rows)
{
    Processor *processor = context;
    AggregatorState *state = processor->run.state;
    const uint32_t *groups = assign_groups(processor, scratch, rows);
    for (size_t row = 0; row < rows->row_count; row++) {
        if (groups[row] == state->first_numbers.count)
            APPEND(state->arena, &state->first_numbers, batch_numbers(rows)[row]);
    }
    return add_to_groups(processor, scratch, rows, groups);
}

static Error *finish_needed_columns(Processor *processor, const Batch **groups)
{
    const AggregatorState *state = processor->run.state;
    TRY(finish_groups(processor, groups));
    *groups = batch_project(state->arena, *groups, state->needed);
    return NULL;
}

static Error *group_partition(void *context, const Partition *partition)
{
    Processor *processor = context;
    AggregatorState *state = processor->run.state;
    if (partition->fits)
        row_table_reserve(&state->groups, partition->tapes[0]->row_count);
    TRY(tape_visit(partition->tapes[0], accumulate_numbered, processor));
    const Batch *groups = NULL;
    TRY(finish_needed_columns(processor, &groups));
    TRY(row_sorter_add(state->late,
                       batch_with_number(state->arena, groups, state->first_numbers.items)));
    start_groups(processor);
    return NULL;
}

static Error *group_overflow(Processor *processor)
{
    AggregatorState *state = processor->run.state;
    Arena *arena = processor->run.chunk_arena;
    state->needed = post_process_columns_needed(processor, arena);
    TypeIdList types = types_project(arena, processor->core_types, state->needed);
    state->early = tape_reader(tape_create(processor, arena, types), arena);
    state->late = row_sorter_by_number(processor, arena, types_with_number(arena, types));

    const Batch *groups = NULL;
    TRY(finish_needed_columns(processor, &groups));
    TRY(tape_write(state->early.tape, groups));
    TRY(tape_flush(state->early.tape));
    start_groups(processor);
    TRY(visit_partitions(&(Partitioning){.processor = processor,
                                         .arena = arena,
                                         .dealers = {state->overflow},
                                         .dealer_count = 1,
                                         .counted_dealers = 1,
                                         .row_overhead = ROW_TABLE_ENTRY_BYTES + state->state_bytes,
                                         .visit = group_partition,
                                         .context = processor}));
    dealer_destroy(state->overflow);
    return NULL;
}

static Error *start(Processor *processor)
{
    AggregatorState *state = processor->run.state;
    state->arena = arena_create_child(processor->run.chunk_arena);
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
        TRY(accumulate(processor, processor->batch_arena,
                       batch_slice(processor->batch_arena, rows, 0, count)));
        if (count < rows->row_count) {
            state->unread = batch;
            state->first_unread = first + count;
            return NULL;
        }
    }
}

static Error *next_finished(Processor *processor, const Batch **batch)
{
    AggregatorState *state = processor->run.state;
    TRY(tape_read(&state->early, batch));
    if (!*batch)
        TRY(row_sorter_next(state->late, batch));
    if (*batch)
        *batch = batch_widen(processor->batch_arena, *batch, state->needed, processor->core_types);
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const AggregatorPlan *plan = processor->plan;
    AggregatorState *state = processor->run.state;
    if (state->late)
        return next_finished(processor, batch);
    if (state->has_output_all)
        return NULL;
    start_groups(processor);
    TRY(plan->is_streaming ? accumulate_whole_groups(processor)
                           : processor_consume(processor, 0, take_batch));
    state->has_output_all = !state->unread;
    if (!state->overflow || state->overflow->row_count == 0)
        return finish_groups(processor, batch);
    TRY(group_overflow(processor));
    return next_finished(processor, batch);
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
