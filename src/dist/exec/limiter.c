/* The limit that a post-process cannot apply: it is computed, or it keeps ties (QUERY-8). */
#include "dist/exec/spec_check.h"
#include "dist/exec/subquery.h"
#include "sql/expr/row_count.h"

typedef struct LimiterPlan {
    const Expr *offset;
    const Expr *limit;
    Ordering ties;
} LimiterPlan;

typedef struct LimiterState {
    int64_t to_skip;
    int64_t to_keep;
    const Batch *last; /* the last row within the limit, while others may tie with it */
} LimiterState;

static Error *check_count(Processor *processor, const ExprSpec *spec, const Expr **count)
{
    TRY(check_expression(processor, spec, (TypeIdList){0}, count));
    return check_type(processor, "a count", (*count)->type.id, TYPE_BIGINT);
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const LimiterSpec *spec = core->limiter;
    LimiterPlan *plan = processor->plan;
    processor->core_types = processor->inputs.items[0].types;
    for (size_t i = 0; i < spec->n_tie_columns; i++) {
        TRY(check_column(processor, spec->tie_columns[i], processor->core_types));
        APPEND(processor->plan_arena, &plan->ties, {.column = spec->tie_columns[i]});
    }
    TRY(apply_add_subplans(processor, spec->subplans, spec->n_subplans));
    TRY(check_count(processor, spec->offset, &plan->offset));
    return check_count(processor, spec->limit, &plan->limit);
}

static Error *start(Processor *processor)
{
    const LimiterPlan *plan = processor->plan;
    LimiterState *state = processor->run.state;
    Evaluator evaluator = processor_evaluator(processor, processor->run_arena);
    return evaluate_row_counts(&evaluator, plan->offset, plan->limit, &state->to_skip,
                               &state->to_keep);
}

/* Uses up some of `*wanted`. */
static size_t take_at_most(int64_t *wanted, size_t available)
{
    int64_t taken = MIN(*wanted, (int64_t)available);
    *wanted -= taken;
    return (size_t)taken;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const LimiterPlan *plan = processor->plan;
    LimiterState *state = processor->run.state;
    const Batch *rows = NULL;
    if (state->to_keep > 0 || state->last)
        TRY(processor_read(processor, 0, &rows));
    if (!rows)
        return NULL;

    size_t first = take_at_most(&state->to_skip, rows->row_count);
    size_t end = first + take_at_most(&state->to_keep, rows->row_count - first);
    if (plan->ties.count > 0 && state->to_keep == 0 && !state->last)
        state->last =
            batch_copy(processor->run_arena, batch_slice(processor->batch_arena, rows, end - 1, 1));
    while (state->last && end < rows->row_count) {
        if (batch_compare_rows(plan->ties, state->last, 0, rows, end) == 0)
            end++;
        else
            state->last = NULL;
    }
    *batch = batch_slice(processor->batch_arena, rows, first, end - first);
    return NULL;
}

const Core limiter_core = {
    .name = "limiter",
    .input_count = 1,
    .keeps_inputs = true,
    .plan_size = sizeof(LimiterPlan),
    .state_size = sizeof(LimiterState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
