/*
 * A recursion hands on each round's rows as they come, and keeps a copy. The work table in its
 * subplan reads that copy during the next round (QUERY-15).
 */
#include "dist/exec/row_table.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/subquery.h"

struct WorkTable {
    uint32_t number;
    const Processor *recursion;
    const WorkTable *outer;
};

typedef struct RecursionPlan {
    WorkTable work_table;
    RowsCall call;
    bool is_all;
} RecursionPlan;

typedef struct RecursionState {
    bool is_past_input;
    BatchBuilder previous; /* each has an arena of its own */
    BatchBuilder current;
    RowTable seen;
    uint64_t previous_bytes;
    uint64_t current_bytes;
    MemoryAccount *account;
} RecursionState;

static Error *prepare_recursion(Processor *processor, const CoreSpec *core)
{
    const RecursionSpec *spec = core->recursion;
    RecursionPlan *plan = processor->plan;
    plan->is_all = spec->is_all;
    plan->work_table = (WorkTable){spec->work_table, processor, processor->scope.work_table};
    processor->scope.work_table = &plan->work_table;
    processor->core_types = processor->inputs.items[0].types;
    TRY(apply_add_subplans(processor, spec->subplans, spec->n_subplans));
    TRY(rows_call_prepare(processor, spec->call, (TypeIdList){0}, &plan->call));
    return check_same_types(processor, plan->call.types, processor->core_types);
}

static Error *start_recursion(Processor *processor)
{
    RecursionState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    state->previous = batch_builder_create(arena_create_child(arena), processor->core_types);
    state->current = batch_builder_create(arena_create_child(arena), processor->core_types);
    state->seen = row_table_create(arena, processor->core_types);
    state->account = processor_open_account(processor, arena);
    return NULL;
}

static Error *begin_round(Processor *processor)
{
    const RecursionPlan *plan = processor->plan;
    RecursionState *state = processor->run.state;
    Arena *spare = state->previous.arena;
    arena_reset(spare);
    state->previous = state->current;
    state->current = batch_builder_create(spare, processor->core_types);
    state->previous_bytes = state->current_bytes;
    state->current_bytes = 0;
    state->is_past_input = true;
    return rows_call_start(processor, &plan->call, state->previous.arena, &(Batch){.row_count = 1});
}

static Error *next_of_recursion(Processor *processor, const Batch **batch)
{
    const RecursionPlan *plan = processor->plan;
    RecursionState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    TRY(state->is_past_input ? rows_call_next(processor, &plan->call, batch)
                             : processor_read(processor, 0, batch));
    if (!*batch && state->current.batch.row_count > 0) {
        TRY(begin_round(processor));
        TRY(rows_call_next(processor, &plan->call, batch));
    }
    if (!*batch)
        return NULL;
    if (!plan->is_all)
        *batch = batch_gather(arena, *batch, row_table_add_new(&state->seen, arena, *batch));
    batch_builder_append(&state->current, *batch);
    state->current_bytes += batch_bytes(*batch);
    return account_require(state->account,
                           state->previous_bytes + state->current_bytes + state->seen.bytes,
                           "a recursive query");
}

const Core recursion_core = {
    .name = "recursion",
    .input_count = 1,
    .keeps_inputs = true,
    .plan_size = sizeof(RecursionPlan),
    .state_size = sizeof(RecursionState),
    .prepare = prepare_recursion,
    .start = start_recursion,
    .next = next_of_recursion,
};

typedef struct WorkTablePlan {
    const Processor *recursion;
} WorkTablePlan;

typedef struct WorkTableState {
    bool has_given_rows;
} WorkTableState;

static Error *prepare_work_table(Processor *processor, const CoreSpec *core)
{
    WorkTablePlan *plan = processor->plan;
    const WorkTable *table = processor->scope.work_table;
    while (table && table->number != core->work_table->work_table)
        table = table->outer;
    if (!table)
        return bad_spec(processor, "it is not within recursion %u", core->work_table->work_table);
    plan->recursion = table->recursion;
    processor->core_types = table->recursion->core_types;
    return NULL;
}

static Error *next_of_work_table(Processor *processor, const Batch **batch)
{
    const WorkTablePlan *plan = processor->plan;
    const RecursionState *recursion = plan->recursion->run.state;
    WorkTableState *state = processor->run.state;
    if (!state->has_given_rows)
        *batch = &recursion->previous.batch;
    state->has_given_rows = true;
    return NULL;
}

const Core work_table_core = {
    .name = "work table",
    .place = ONLY_IN_SUBPLANS,
    .plan_size = sizeof(WorkTablePlan),
    .state_size = sizeof(WorkTableState),
    .prepare = prepare_work_table,
    .next = next_of_work_table,
};
