/*
 * The apply passes on its first input, to a post-process that may call correlated subqueries. It
 * keeps its other inputs, and the replays at the leaves of its subplans go over them in every run.
 */
#include "dist/exec/columns.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/spool.h"
#include "dist/exec/subquery.h"

enum {
    REPLAY_BATCH_ROWS = 1024
};

struct KeptInput {
    Processor *apply;
    size_t input;
    bool has_been_read;
    Spool spool;
    Error *error; /* what came after the rows, instead of the end */
};

static Scope scope_with_kept_inputs(Processor *apply)
{
    Scope scope = apply->scope;
    scope.kept_input_count = apply->inputs.count - apply->core->input_count;
    scope.kept_inputs = NEW_ARRAY(apply->plan_arena, KeptInput, scope.kept_input_count);
    for (size_t i = 0; i < scope.kept_input_count; i++)
        scope.kept_inputs[i] = (KeptInput){.apply = apply, .input = apply->core->input_count + i};
    return scope;
}

Error *apply_add_subplans(Processor *processor, SubplanSpec *const *subplans, size_t count)
{
    bool is_outermost = processor->scope.depth == 0;
    Scope scope = is_outermost ? scope_with_kept_inputs(processor) : processor->scope;
    for (size_t i = 0; i < count; i++)
        TRY(subquery_add_subplan(processor, scope, subplans[i]));
    return NULL;
}

static Error *prepare_apply(Processor *processor, const CoreSpec *spec)
{
    processor->core_types = processor->inputs.items[0].types;
    return apply_add_subplans(processor, spec->apply->subplans, spec->apply->n_subplans);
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
    TapeReader reader; /* if the rows were not in memory when it started */
} ReplayState;

static Error *prepare_replay(Processor *processor, const CoreSpec *spec)
{
    ReplayPlan *plan = processor->plan;
    uint32_t input = spec->replay->input;
    const Scope *scope = &processor->scope;
    size_t first = scope->kept_input_count > 0 ? scope->kept_inputs[0].input : 0;
    if (input < first || input - first >= scope->kept_input_count)
        return bad_spec(processor, "the apply keeps no input %u", input);

    plan->kept = &scope->kept_inputs[input - first];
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
    ReplayState *state = processor->run.state;
    if (!kept->has_been_read) {
        kept->has_been_read = true;
        kept->error = spool_input(kept->apply, kept->input, kept->apply->run_arena, "kept-input",
                                  &kept->spool);
    }
    if (kept->error && !error_is_about_data(kept->error))
        return kept->error;
    TRY(spool_recall(&kept->spool));
    if (!kept->spool.rows)
        state->reader = tape_reader(kept->spool.tape, processor->run_arena);
    return NULL;
}

static Error *next_replayed(Processor *processor, const Batch **batch)
{
    const ReplayPlan *plan = processor->plan;
    ReplayState *state = processor->run.state;
    if (state->reader.tape)
        TRY(tape_read(&state->reader, batch));
    else if (!state->has_replayed)
        *batch = plan->kept->spool.rows;
    state->has_replayed = true;
    return *batch ? NULL : plan->kept->error;
}

bool replay_is_steady(const Processor *processor)
{
    const PostProcess *post = &processor->post;
    if (processor->core != &replay_core || post->filter || post->offset > 0 ||
        post->end != ALL_ROWS)
        return false;
    EACH(render, post->renders) {
        if ((*render)->kind != EXPR_COLUMN)
            return false;
    }
    const KeptInput *kept = ((const ReplayPlan *)processor->plan)->kept;
    return kept->has_been_read && !kept->error;
}

const Batch *replay_whole_output(const Processor *processor, Arena *arena)
{
    if (!replay_is_steady(processor))
        return NULL;
    const KeptInput *kept = ((const ReplayPlan *)processor->plan)->kept;
    if (!kept->spool.rows)
        return NULL;
    const PostProcess *post = &processor->post;
    IndexList columns = {0};
    EACH(render, post->renders)
        APPEND(arena, &columns, (*render)->index);
    return post->has_renders ? batch_project(arena, kept->spool.rows, columns) : kept->spool.rows;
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
