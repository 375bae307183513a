/* The cores that combine inputs of the same types: UNION ALL, and INTERSECT or EXCEPT. */
#include "dist/exec/sieve.h"
#include "dist/exec/spec_check.h"

static Error *prepare_types(Processor *processor, const CoreSpec *spec)
{
    (void)spec;
    processor->core_types = processor->inputs.items[0].types;
    EACH(input, processor->inputs)
        TRY(check_same_types(processor, input->types, processor->core_types));
    return NULL;
}

typedef struct UnionState {
    size_t input;
} UnionState;

/* QUERY-5 */
static Error *next_of_union(Processor *processor, const Batch **batch)
{
    UnionState *state = processor->run.state;
    for (; state->input < processor->inputs.count; state->input++) {
        TRY(processor_read(processor, state->input, batch));
        if (*batch)
            break;
    }
    return NULL;
}

const Core union_all_core = {
    .name = "union all",
    .input_count = 1,
    .takes_more_inputs = true,
    .state_size = sizeof(UnionState),
    .prepare = prepare_types,
    .next = next_of_union,
};

typedef struct SetPlan {
    bool is_except;
    bool is_all;
    IndexList columns;
} SetPlan;

typedef struct SetState {
    Sieve *sieve;
} SetState;

/* What the sieve counts for each distinct row. Only INTERSECT ALL needs more than the first. */
typedef enum Counter {
    COPIES,  /* for EXCEPT, that are yet to be matched; for INTERSECT ALL, that this stage passed */
    ALLOWED, /* that the stage before it passed */
    STAGE,
    COUNTER_COUNT,
} Counter;

static Error *prepare_set_operation(Processor *processor, const CoreSpec *spec)
{
    SetPlan *plan = processor->plan;
    *plan = (SetPlan){.is_except = spec->set_operation->is_except,
                      .is_all = spec->set_operation->is_all};
    for (uint32_t column = 0; column < processor->inputs.items[0].types.count; column++)
        APPEND(processor->plan_arena, &plan->columns, column);
    return prepare_types(processor, spec);
}

/* QUERY-6. Counting a row of the first input too is what keeps its later copies out. */
static bool count_copy(int64_t *counters, int64_t unused)
{
    (void)unused;
    return counters[COPIES]++ == 0;
}

static bool outlasts_copies(int64_t *counters, int64_t unused)
{
    (void)unused;
    return counters[COPIES]-- <= 0;
}

/* INTERSECT has a stage for each input, from 1. Each passes no more copies than the one before. */
static bool passes_stage(int64_t *counters, int64_t stage)
{
    if (counters[STAGE] != stage) {
        counters[ALLOWED] = counters[STAGE] == stage - 1 ? counters[COPIES] : 0;
        counters[COPIES] = 0;
        counters[STAGE] = stage;
    }
    bool passes = stage == 1 || counters[COPIES] < counters[ALLOWED];
    counters[COPIES] += passes;
    return passes;
}

/* Without ALL each passes one copy at most, so the number passed tells the last stage to do so. */
static bool passes_stage_first(int64_t *counters, int64_t stage)
{
    bool passes = counters[COPIES] == stage - 1;
    counters[COPIES] += passes;
    return passes;
}

/* The first input is read last. */
static SieveRule rule_for(const Processor *processor, size_t input)
{
    const SetPlan *plan = processor->plan;
    SieveRule rule = {.only_counts = input > 0};
    if (plan->is_except) {
        rule.ignores_new_keys = input == 0 && plan->is_all;
        rule.test = rule.ignores_new_keys ? outlasts_copies : count_copy;
    } else {
        rule.ignores_new_keys = input != 1;
        rule.test = plan->is_all ? passes_stage : passes_stage_first;
        rule.argument = (int64_t)(input > 0 ? input : processor->inputs.count);
    }
    return rule;
}

static Error *start_set_operation(Processor *processor)
{
    const SetPlan *plan = processor->plan;
    SetState *state = processor->run.state;
    SieveOptions options = {processor->core_types, plan->columns,
                            plan->is_all && !plan->is_except ? COUNTER_COUNT : 1, "set"};
    state->sieve = sieve_create(processor, processor->run_arena, options);
    for (size_t input = 1; input < processor->inputs.count; input++) {
        sieve_set_input(state->sieve, input, rule_for(processor, input));
        const Batch *nothing = NULL;
        do {
            arena_reset(processor->batch_arena);
            TRY(sieve_next(state->sieve, &nothing));
        } while (nothing);
    }
    sieve_set_input(state->sieve, 0, rule_for(processor, 0));
    return NULL;
}

static Error *next_of_set_operation(Processor *processor, const Batch **batch)
{
    const SetState *state = processor->run.state;
    return sieve_next(state->sieve, batch);
}

const Core set_operation_core = {
    .name = "set operation",
    .input_count = 2,
    .takes_more_inputs = true,
    .plan_size = sizeof(SetPlan),
    .state_size = sizeof(SetState),
    .prepare = prepare_set_operation,
    .start = start_set_operation,
    .next = next_of_set_operation,
};
