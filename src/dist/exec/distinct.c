/* Passes on the first row for each value of its keys (QUERY-7). */
#include "dist/exec/sieve.h"
#include "dist/exec/spec_check.h"

typedef struct DistinctPlan {
    IndexList keys;
} DistinctPlan;

typedef struct DistinctState {
    Sieve *sieve;
} DistinctState;

static Error *prepare(Processor *processor, const CoreSpec *spec)
{
    DistinctPlan *plan = processor->plan;
    processor->core_types = processor->inputs.items[0].types;
    const DistinctSpec *distinct = spec->distinct;
    TRY(check_columns(processor, distinct->keys, distinct->n_keys, processor->core_types,
                      &plan->keys));
    return check_presorted(processor, distinct->presorted, distinct->n_presorted, plan->keys);
}

static Error *start(Processor *processor)
{
    const DistinctPlan *plan = processor->plan;
    DistinctState *state = processor->run.state;
    SieveOptions options = {.types = processor->core_types, .keys = plan->keys, .what = "distinct"};
    state->sieve = sieve_create(processor, processor->run.chunk_arena, options);
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const DistinctState *state = processor->run.state;
    return sieve_next(state->sieve, batch);
}

const Core distinct_core = {
    .name = "distinct",
    .input_count = 1,
    .plan_size = sizeof(DistinctPlan),
    .state_size = sizeof(DistinctState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
