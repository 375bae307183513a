/*
 * The apply passes on its first input, to a post-process that may call correlated subqueries. It
 * keeps its other inputs, and the replays at the leaves of its subplans go over them in every run.
 */
#include "dist/exec/spec_check.h"
#include "dist/exec/subquery.h"

enum {
    REPLAY_BATCH_ROWS = 1024
};

struct KeptInput {
    Processor *apply;
    size_t input;
    bool has_been_read;
    BatchBuilder rows;
    Error *error; /* what came after the rows, instead of the end */
};

static Scope scope_with_kept_inputs(Processor *apply)
{
    Scope scope = apply->scope;
    scope.kept_input_count = apply->inputs.count - 1;
    scope.kept_inputs = NEW_ARRAY(apply->plan_arena, KeptInput, scope.kept_input_count);
    for (size_t i = 0; i < scope.kept_input_count; i++)
        scope.kept_inputs[i] = (KeptInput){.apply = apply, .input = i + 1};
    return scope;
}

static Error *prepare_apply(Processor *processor, const CoreSpec *spec)
{
    processor->core_types = processor->inputs.items[0].types;
    bool is_outermost = processor->scope.depth == 0;
    Scope scope = is_outermost ? scope_with_kept_inputs(processor) : processor->scope;
    for (size_t i = 0; i < spec->apply->n_subplans; i++)
        TRY(subquery_add_subplan(processor, scope, spec->apply->subplans[i]));
    return NULL;
}

const Core apply_core = {
    .name = "apply",
    .input_count = 1,
    .keeps_inputs = true,
    .prepare = prepare_apply,
    .next = processor_pass_on,
};

typedef struct ReplayPlan {
    KeptInput *kept;
} ReplayPlan;

typedef struct ReplayState {
    bool has_replayed;
} ReplayState;

static Error *prepare_replay(Processor *processor, const CoreSpec *spec)
{
    ReplayPlan *plan = processor->plan;
    uint32_t input = spec->replay->input;
    if (input == 0 || input > processor->scope.kept_input_count)
        return bad_spec(processor, "the apply keeps no input %u", input);

    plan->kept = &processor->scope.kept_inputs[input - 1];
    processor->core_types = plan->kept->apply->inputs.items[input].types;
    processor->batch_rows = REPLAY_BATCH_ROWS;
    return NULL;
}

/*
 * EXEC-19, EXEC-20. Meanwhile the producers of the other inputs wait on full streams. That cannot
 * deadlock, since none of them feeds this input.
 */
static Error *start_replay(Processor *processor)
{
    const ReplayPlan *plan = processor->plan;
    KeptInput *kept = plan->kept;
    if (kept->has_been_read)
        return NULL;

    kept->has_been_read = true;
    kept->rows = batch_builder_create(kept->apply->run_arena, processor->core_types);
    kept->error = processor_read_all(kept->apply, kept->input, &kept->rows);
    return kept->error && !error_is_about_data(kept->error) ? kept->error : NULL;
}

static Error *next_replayed(Processor *processor, const Batch **batch)
{
    const ReplayPlan *plan = processor->plan;
    ReplayState *state = processor->run.state;
    if (state->has_replayed)
        return plan->kept->error;
    state->has_replayed = true;
    *batch = &plan->kept->rows.batch;
    return NULL;
}

const Core replay_core = {
    .name = "replay",
    .place = ONLY_IN_SUBPLANS,
    .plan_size = sizeof(ReplayPlan),
    .state_size = sizeof(ReplayState),
    .prepare = prepare_replay,
    .start = start_replay,
    .next = next_replayed,
};
