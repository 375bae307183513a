/* Joins each input row with the rows that a subquery gives for it (QUERY-17). */
#include "dist/exec/columns.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/subquery.h"

typedef struct LateralPlan {
    RowsCall call;
    bool is_left;
    const Expr *condition;
} LateralPlan;

typedef struct LateralState {
    const Batch *input; /* NULL once its rows are used up */
    uint32_t row;
    bool is_calling;  /* for that row */
    bool has_matched; /* likewise */
    Arena *row_arena; /* holds its outer values */
} LateralState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const LateralJoinerSpec *spec = core->lateral_joiner;
    LateralPlan *plan = processor->plan;
    TypeIdList input = processor->inputs.items[0].types;
    plan->is_left = spec->is_left;
    TRY(apply_add_subplans(processor, spec->subplans, spec->n_subplans));
    TRY(rows_call_prepare(processor, spec->call, input, &plan->call));
    processor->core_types = LIST_COPY(processor->plan_arena, input);
    EACH(type, plan->call.types)
        APPEND(processor->plan_arena, &processor->core_types, *type);
    return check_condition(processor, spec->condition, processor->core_types, &plan->condition);
}

static Error *start(Processor *processor)
{
    LateralState *state = processor->run.state;
    state->row_arena = arena_create_child(processor->run_arena);
    return NULL;
}

static Error *begin_row(Processor *processor)
{
    const LateralPlan *plan = processor->plan;
    LateralState *state = processor->run.state;
    arena_reset(state->row_arena);
    state->is_calling = true;
    state->has_matched = false;
    const Batch *row = batch_slice(state->row_arena, state->input, state->row, 1);
    return rows_call_start(processor, &plan->call, state->row_arena, row);
}

/* The current input row beside each of `rows`. */
static const Batch *paired(const Processor *processor, const Batch *rows)
{
    const LateralState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    uint32_t *repeated = NEW_ARRAY(arena, uint32_t, rows->row_count);
    for (size_t i = 0; i < rows->row_count; i++)
        repeated[i] = state->row;
    const Batch *left = batch_gather(arena, state->input, (Selection){repeated, rows->row_count});
    return batch_side_by_side(arena, left, rows);
}

static const Batch *end_row(const Processor *processor)
{
    const LateralPlan *plan = processor->plan;
    LateralState *state = processor->run.state;
    Batch *nulls = batch_create(processor->batch_arena, plan->call.types, 1);
    for (size_t i = 0; i < nulls->column_count; i++)
        vector_set(&nulls->columns[i], 0, NULL_VALUE);
    nulls->row_count = plan->is_left && !state->has_matched ? 1 : 0;
    const Batch *padded = paired(processor, nulls);
    state->is_calling = false;
    if (++state->row == state->input->row_count)
        state->input = NULL;
    return padded;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const LateralPlan *plan = processor->plan;
    LateralState *state = processor->run.state;
    if (!state->input) {
        state->row = 0;
        TRY(processor_read(processor, 0, &state->input));
        if (!state->input)
            return NULL;
    }
    if (!state->is_calling)
        TRY(begin_row(processor));

    const Batch *rows = NULL;
    TRY(rows_call_next(processor, &plan->call, &rows));
    if (!rows) {
        *batch = end_row(processor);
        return NULL;
    }
    *batch = paired(processor, rows);
    if (plan->condition) {
        Evaluator evaluator = processor_evaluator(processor, processor->batch_arena);
        Selection passed = {0};
        TRY(evaluate_filter(&evaluator, plan->condition, *batch, &passed));
        *batch = batch_gather(processor->batch_arena, *batch, passed);
    }
    state->has_matched |= (*batch)->row_count > 0;
    return NULL;
}

const Core lateral_joiner_core = {
    .name = "lateral joiner",
    .input_count = 1,
    .keeps_inputs = true,
    .plan_size = sizeof(LateralPlan),
    .state_size = sizeof(LateralState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
