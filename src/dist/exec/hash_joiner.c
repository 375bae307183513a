/*
 * Holds the right input, chained by key, and streams the left one past it. With no keys there is
 * a single chain, which makes this a nested-loop join.
 */
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"
#include "dist/exec/spilled_join.h"
#include "dist/exec/spool.h"

typedef struct HashJoinerState {
    Pairing pairing;
    Spool right;
    SpilledJoin *spilled; /* while the right rows are not in memory */
    KeyChains chains;     /* once they are */
    Arena *left_arena;    /* lasts for one left batch */
    bool has_left_ended;
} HashJoinerState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    return joiner_prepare(processor, core->hash_joiner, processor->inputs.items[RIGHT_SIDE].types);
}

static void chain_right_rows(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    state->chains = key_chains_create(arena, state->right.rows, plan->keys[RIGHT_SIDE]);
    joiner_set_right(processor, arena, state->right.rows, state->chains.next);
}

static Error *start(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    state->left_arena = arena_create_child(processor->run_arena);
    TRY(spool_input(processor, RIGHT_SIDE, processor->run_arena,
                    key_chains_row_bytes(plan->keys[RIGHT_SIDE]), "join", &state->right));
    if (state->right.rows)
        chain_right_rows(processor);
    else
        state->spilled = spilled_join_create(processor, state->right.tape);
    return NULL;
}

/* MEMORY-4 */
static Error *recall_right_rows(Processor *processor)
{
    HashJoinerState *state = processor->run.state;
    TRY(spool_recall(&state->right));
    if (!state->right.rows)
        return NULL;
    chain_right_rows(processor);
    spilled_join_stop(state->spilled, state->pairing.is_matched[RIGHT_SIDE]);
    state->spilled = NULL;
    return NULL;
}

static void look_up_left_rows(Processor *processor, const Batch *rows)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    Arena *arena = state->left_arena;
    arena_reset(arena);
    const Batch *keys = batch_project(arena, rows, plan->keys[LEFT_SIDE]);
    joiner_set_left(processor, arena, rows, key_chains_find(&state->chains, arena, keys));
}

static Error *next(Processor *processor, const Batch **batch)
{
    HashJoinerState *state = processor->run.state;
    if (state->spilled && spilled_join_can_stop(state->spilled))
        TRY(recall_right_rows(processor));
    if (state->spilled)
        return spilled_join_next(state->spilled, batch);
    if (state->has_left_ended)
        return NULL;
    if (!joiner_has_left_rows(processor)) {
        const Batch *rows = NULL;
        TRY(processor_read(processor, LEFT_SIDE, &rows));
        if (!rows) {
            state->has_left_ended = true;
            *batch = joiner_finish_right(processor);
            return NULL;
        }
        look_up_left_rows(processor, rows);
    }
    return joiner_next(processor, batch);
}

const Core hash_joiner_core = {
    .name = "hash joiner",
    .input_count = SIDE_COUNT,
    .keeps_inputs = true,
    .plan_size = sizeof(JoinPlan),
    .state_size = sizeof(HashJoinerState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
