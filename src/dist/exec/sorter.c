/* Holds its input and outputs it in order. Under a limit it holds only the rows that may count. */
#include "dist/exec/spec_check.h"

typedef struct SorterPlan {
    Ordering ordering;
} SorterPlan;

typedef struct SorterState {
    BatchBuilder held; /* in an arena of its own; rows that tie are in their input order */
    bool has_pruned;   /* then the needed rows come first, in order, and candidates follow */
    Selection unsent;
} SorterState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    SorterPlan *plan = processor->plan;
    processor->core_types = processor->inputs.items[0].types;
    return check_ordering(processor, core->sorter->ordering, core->sorter->n_ordering,
                          processor->core_types, &plan->ordering);
}

static Selection sort_held(Processor *processor)
{
    const SorterPlan *plan = processor->plan;
    const SorterState *state = processor->run.state;
    processor_charge(processor, state->held.batch.row_count);
    return batch_sort(state->held.arena, &state->held.batch, plan->ordering);
}

static BatchBuilder hold_nothing(const Processor *processor)
{
    return batch_builder_create(arena_create_child(processor->run_arena), processor->core_types);
}

static void prune(Processor *processor, size_t needed)
{
    SorterState *state = processor->run.state;
    Selection best = {sort_held(processor).rows, needed};
    BatchBuilder old = state->held;
    state->held = hold_nothing(processor);
    batch_builder_append(&state->held, batch_gather(old.arena, &old.batch, best));
    arena_destroy(old.arena);
    state->has_pruned = true;
}

/* EXEC-16: pruning whenever the held rows have doubled keeps the cost of a row logarithmic. */
static Error *hold(Processor *processor, const Batch *batch)
{
    const SorterPlan *plan = processor->plan;
    SorterState *state = processor->run.state;
    uint64_t needed = post_process_rows_needed(&processor->post);
    if (state->has_pruned) {
        for (size_t row = 0; row < batch->row_count; row++) {
            if (batch_compare_rows(plan->ordering, batch, row, &state->held.batch, needed - 1) < 0)
                batch_builder_append_row(&state->held, batch, row);
        }
    } else {
        batch_builder_append(&state->held, batch);
    }
    if (state->held.batch.row_count / 2 >= needed)
        prune(processor, needed);
    return NULL;
}

static Error *start(Processor *processor)
{
    SorterState *state = processor->run.state;
    state->held = hold_nothing(processor);
    TRY(processor_consume(processor, 0, hold));
    state->unsent = sort_held(processor);
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    SorterState *state = processor->run.state;
    Selection rows = {state->unsent.rows, MIN(state->unsent.count, processor->batch_rows)};
    if (rows.count > 0)
        *batch = batch_gather(processor->batch_arena, &state->held.batch, rows);
    state->unsent = (Selection){rows.rows + rows.count, state->unsent.count - rows.count};
    return NULL;
}

const Core sorter_core = {
    .name = "sorter",
    .input_count = 1,
    .plan_size = sizeof(SorterPlan),
    .state_size = sizeof(SorterState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
