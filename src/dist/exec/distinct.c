/* Passes on the first row for each value of its keys, as soon as it comes (QUERY-7). */
#include "dist/exec/columns.h"
#include "dist/exec/row_table.h"
#include "dist/exec/spec_check.h"

typedef struct DistinctPlan {
    IndexList keys;
} DistinctPlan;

static Error *prepare(Processor *processor, const CoreSpec *spec)
{
    DistinctPlan *plan = processor->plan;
    processor->core_types = processor->inputs.items[0].types;
    return check_columns(processor, spec->distinct->keys, spec->distinct->n_keys,
                         processor->core_types, &plan->keys);
}

static Error *start(Processor *processor)
{
    const DistinctPlan *plan = processor->plan;
    Arena *arena = processor->run_arena;
    RowTable *seen = processor->run.state;
    *seen = row_table_create(arena, types_project(arena, processor->core_types, plan->keys));
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const DistinctPlan *plan = processor->plan;
    Arena *arena = processor->batch_arena;
    const Batch *rows = NULL;
    TRY(processor_read(processor, 0, &rows));
    if (!rows)
        return NULL;
    const Batch *keys = batch_project(arena, rows, plan->keys);
    *batch = batch_gather(arena, rows, row_table_add_new(processor->run.state, arena, keys));
    return NULL;
}

const Core distinct_core = {
    .name = "distinct",
    .input_count = 1,
    .plan_size = sizeof(DistinctPlan),
    .state_size = sizeof(RowTable),
    .prepare = prepare,
    .start = start,
    .next = next,
};
