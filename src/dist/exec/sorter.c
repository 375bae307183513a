/* Holds its input and outputs it in order. Under a limit it holds only the rows that may count. */
#include "dist/exec/row_sorter.h"
#include "dist/exec/spec_check.h"

typedef struct SorterPlan {
    Ordering ordering;
} SorterPlan;

typedef struct SorterState {
    RowSorter *sorter;
} SorterState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    SorterPlan *plan = processor->plan;
    processor->core_types = processor->inputs.items[0].types;
    TRY(check_ordering(processor, core->sorter->ordering, core->sorter->n_ordering,
                       processor->core_types, &plan->ordering));
    if (core->sorter->presorted > plan->ordering.count)
        return bad_spec(processor, "more keys are presorted than it has");
    processor->presorted = (Ordering){plan->ordering.items, .count = core->sorter->presorted};
    return NULL;
}

static Error *hold(Processor *processor, const Batch *batch)
{
    const SorterState *state = processor->run.state;
    return row_sorter_add(state->sorter, batch);
}

static Error *start(Processor *processor)
{
    const SorterPlan *plan = processor->plan;
    SorterState *state = processor->run.state;
    SortOptions options = {processor->core_types, plan->ordering,
                           post_process_rows_needed(&processor->post), "sort"};
    state->sorter = row_sorter_create(processor, processor->run.chunk_arena, options);
    return processor_consume(processor, 0, hold);
}

static Error *next(Processor *processor, const Batch **batch)
{
    const SorterState *state = processor->run.state;
    return row_sorter_next(state->sorter, batch);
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
