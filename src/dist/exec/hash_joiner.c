/*
 * Holds the right input, chained by key, and streams the left one past it. With no keys there is
 * a single chain, which makes this a nested-loop join.
 */
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"
#include "dist/exec/spilled_join.h"
#include "dist/exec/spool.h"
#include "dist/exec/steady_side.h"

enum {
    LEFT_ROWS_WORTH_A_LOOKUP =
        2 /* with fewer for each right row, it is quicker to probe with all */
};

typedef struct HashJoinerPlan {
    JoinPlan join;
    SteadySide *steady[SIDE_COUNT]; /* NULL for a side whose chains could not serve a later run */
} HashJoinerPlan;

typedef struct HashJoinerState {
    Pairing pairing;
    const Batch *right;
    MemoryAccount *account; /* for those rows and their chains */
    SpilledJoin *spilled;   /* while the right rows are not in memory */
    KeyChains chains;       /* once they are */
    Arena *left_arena;      /* lasts for one left batch */
    bool has_left_ended;
    const Batch *steady_left; /* if not NULL, it stands for the left input, */
    Selection unread_left;    /* and only these of its rows can match */
} HashJoinerState;

/* A recursion reads all of a run. Another caller may stop sooner than the left rows are chosen. */
static Error *prepare(Processor *processor, const CoreSpec *core)
{
    HashJoinerPlan *plan = processor->plan;
    TRY(joiner_prepare(processor, core->hash_joiner, processor->inputs.items[RIGHT_SIDE].types));
    JoinKind kind = plan->join.kind;
    if (processor->scope.depth > 0 && join_follows_left(kind))
        plan->steady[RIGHT_SIDE] = NEW(processor->plan_arena, SteadySide);
    if (processor->scope.depth > 0 && processor->scope.work_table &&
        !join_traits[kind].keeps_unmatched[LEFT_SIDE] && plan->join.keys[LEFT_SIDE].count > 0)
        plan->steady[LEFT_SIDE] = NEW(processor->plan_arena, SteadySide);
    return NULL;
}

static const SteadySide *ready_side(const Processor *processor, JoinSide side)
{
    SteadySide *steady = ((const HashJoinerPlan *)processor->plan)->steady[side];
    return steady && steady_side_is_ready(steady, processor, side) ? steady : NULL;
}

/* EXEC-47. A join that follows its left side never reads which right rows have matched. */
static void use_steady_right(HashJoinerState *state, const SteadySide *right)
{
    state->chains = right->chains;
    state->pairing.rows[RIGHT_SIDE] = right->rows;
    state->pairing.is_matched[RIGHT_SIDE] = right->marks;
    state->pairing.next_candidate = right->chains.next;
}

/* EXEC-47 */
static void narrow_left_rows(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    const Batch *right = state->right;
    const SteadySide *left = ready_side(processor, LEFT_SIDE);
    if (!left || left->rows->row_count < LEFT_ROWS_WORTH_A_LOOKUP * right->row_count)
        return;
    Arena *arena = processor->run_arena;
    state->steady_left = left->rows;
    state->unread_left =
        steady_side_select(left, arena, batch_project(arena, right, plan->keys[RIGHT_SIDE]));
}

static void chain_right_rows(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    state->chains = key_chains_create(arena, state->right, plan->keys[RIGHT_SIDE]);
    joiner_set_right(processor, arena, state->right, state->chains.next);
}

static Error *spill_right_rows(void *context, const Batch *rows)
{
    Processor *processor = context;
    HashJoinerState *state = processor->run.state;
    if (!state->spilled)
        state->spilled = spilled_join_create(processor);
    return spilled_join_add_right(state->spilled, rows);
}

static Error *start(Processor *processor)
{
    HashJoinerState *state = processor->run.state;
    state->left_arena = arena_create_child(processor->run_arena);
    const SteadySide *steady = ready_side(processor, RIGHT_SIDE);
    if (steady) {
        use_steady_right(state, steady);
        return NULL;
    }
    state->account = processor_open_account(processor, processor->run_arena);
    Holding holding = {.input = RIGHT_SIDE,
                       .arena = processor->run_arena,
                       .account = state->account,
                       .row_overhead = KEY_CHAINS_ROW_BYTES,
                       .what = "join",
                       .spill = spill_right_rows,
                       .context = processor};
    TRY(hold_input(processor, holding, &state->right));
    if (state->spilled)
        return NULL;
    chain_right_rows(processor);
    narrow_left_rows(processor);
    return NULL;
}

/* MEMORY-4 */
static Error *recall_right_rows(Processor *processor)
{
    HashJoinerState *state = processor->run.state;
    TRY(spilled_join_recall(state->spilled, state->account, &state->right));
    if (!state->right)
        return NULL;
    chain_right_rows(processor);
    spilled_join_stop(state->spilled, state->pairing.is_matched[RIGHT_SIDE]);
    state->spilled = NULL;
    return NULL;
}

static Error *read_left_rows(Processor *processor, const Batch **rows)
{
    HashJoinerState *state = processor->run.state;
    arena_reset(state->left_arena);
    if (!state->steady_left)
        return processor_read(processor, LEFT_SIDE, rows);
    Selection *unread = &state->unread_left;
    Selection some = {unread->rows, MIN(unread->count, processor->batch_rows)};
    *unread = (Selection){some.rows + some.count, unread->count - some.count};
    *rows = some.count > 0 ? batch_gather(state->left_arena, state->steady_left, some) : NULL;
    processor_charge(processor, some.count);
    return NULL;
}

static void look_up_left_rows(Processor *processor, const Batch *rows)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    Arena *arena = state->left_arena;
    const Batch *keys = batch_project(arena, rows, plan->keys[LEFT_SIDE]);
    joiner_set_left(processor, arena, rows, key_chains_find(&state->chains, arena, keys));
}

static Error *next(Processor *processor, const Batch **batch)
{
    HashJoinerState *state = processor->run.state;
    if (state->spilled)
        TRY(recall_right_rows(processor));
    if (state->spilled)
        return spilled_join_next(state->spilled, batch);
    if (state->has_left_ended)
        return NULL;
    if (!joiner_has_left_rows(processor)) {
        const Batch *rows = NULL;
        TRY(read_left_rows(processor, &rows));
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
    .plan_size = sizeof(HashJoinerPlan),
    .state_size = sizeof(HashJoinerState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
