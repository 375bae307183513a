/*
 * Holds the right input, chained by key, and streams the left one past it. With no keys there is
 * a single chain, which makes this a nested-loop join.
 */
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"
#include "dist/exec/sorted_side.h"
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
    SortedSide sorted[SIDE_COUNT];  /* for such a side whose chains do not fit */
} HashJoinerPlan;

typedef struct HashJoinerState {
    Pairing pairing;
    const Batch *right;
    MemoryAccount *account; /* for those rows and their chains */
    SpilledJoin *spilled;   /* while the right rows are not in memory */
    KeyChains chains;       /* once they are */
    Arena *left_arena;      /* lasts for one left batch */
    bool has_left_ended;
    const Batch *steady_left;       /* if not NULL, it stands for the left input, */
    Selection unread_left;          /* and only these of its rows can match */
    const SortedSide *sorted_right; /* if not NULL, each left batch fetches its own right rows */
    uint64_t right_read_count;      /* by those fetches */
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

/* MEMORY-25, for a side that is not ready. Leaves `*sorted` NULL unless it is sorted. */
static Error *find_sorted_side(Processor *processor, JoinSide side, const SortedSide **sorted)
{
    HashJoinerPlan *plan = processor->plan;
    if (!plan->steady[side] || plan->join.keys[side].count == 0)
        return NULL;
    TRY(sorted_side_prepare(&plan->sorted[side], processor, side));
    *sorted = plan->sorted[side].tape ? &plan->sorted[side] : NULL;
    return NULL;
}

/* EXEC-47. A join that follows its left side never reads which right rows have matched. */
static void use_steady_right(HashJoinerState *state, const SteadySide *right)
{
    state->chains = right->chains;
    state->pairing.rows[RIGHT_SIDE] = right->rows;
    state->pairing.is_matched[RIGHT_SIDE] = right->marks;
    state->pairing.next_candidate = right->chains.next;
}

/* MEMORY-25 */
static Error *fetch_left_rows(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    const SortedSide *left = NULL;
    TRY(find_sorted_side(processor, LEFT_SIDE, &left));
    if (!left || left->tape->row_count < LEFT_ROWS_WORTH_A_LOOKUP * state->right->row_count)
        return NULL;
    Arena *arena = processor->run_arena;
    Fetched fetched = {0};
    TRY(sorted_side_fetch(left, arena, batch_project(arena, state->right, plan->keys[RIGHT_SIDE]),
                          &fetched));
    state->steady_left = fetched.rows;
    if (fetched.rows)
        state->unread_left = selection_of_range(arena, 0, fetched.rows->row_count);
    return NULL;
}

/* EXEC-47 */
static Error *narrow_left_rows(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    const Batch *right = state->right;
    const SteadySide *left = ready_side(processor, LEFT_SIDE);
    if (!left)
        return fetch_left_rows(processor);
    if (left->rows->row_count < LEFT_ROWS_WORTH_A_LOOKUP * right->row_count)
        return NULL;
    Arena *arena = processor->run_arena;
    state->steady_left = left->rows;
    state->unread_left =
        steady_side_select(left, arena, batch_project(arena, right, plan->keys[RIGHT_SIDE]));
    return NULL;
}

static void chain_right_rows(Processor *processor, Arena *arena)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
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

static Error *hold_right_rows(Processor *processor)
{
    HashJoinerState *state = processor->run.state;
    state->account = processor_open_account(processor, processor->run_arena);
    Holding holding = {.input = RIGHT_SIDE,
                       .arena = processor->run_arena,
                       .account = state->account,
                       .row_overhead = KEY_CHAINS_ROW_BYTES,
                       .what = "join",
                       .spill = spill_right_rows,
                       .context = processor};
    TRY(hold_input(processor, holding, &state->right));
    if (!state->spilled)
        chain_right_rows(processor, processor->run_arena);
    return NULL;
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
    TRY(find_sorted_side(processor, RIGHT_SIDE, &state->sorted_right));
    if (state->sorted_right)
        return NULL;
    TRY(hold_right_rows(processor));
    return state->spilled ? NULL : narrow_left_rows(processor);
}

/* MEMORY-4 */
static Error *recall_right_rows(Processor *processor)
{
    HashJoinerState *state = processor->run.state;
    TRY(spilled_join_recall(state->spilled, state->account, &state->right));
    if (!state->right)
        return NULL;
    chain_right_rows(processor, processor->run_arena);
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

/* MEMORY-25: takes up the next left batch with its own right rows, or else stops fetching. */
static Error *fetch_right_rows(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    const Batch *rows = NULL;
    TRY(read_left_rows(processor, &rows));
    state->has_left_ended = !rows;
    if (!rows)
        return NULL;
    Arena *arena = state->left_arena;
    Fetched fetched = {0};
    if (state->right_read_count <= state->sorted_right->tape->row_count)
        TRY(sorted_side_fetch(state->sorted_right, arena,
                              batch_project(arena, rows, plan->keys[LEFT_SIDE]), &fetched));
    if (!fetched.rows) {
        state->sorted_right = NULL;
        processor_unread(processor, LEFT_SIDE, rows);
        return hold_right_rows(processor);
    }
    state->right_read_count += fetched.read_count;
    state->right = fetched.rows;
    chain_right_rows(processor, arena);
    look_up_left_rows(processor, rows);
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    HashJoinerState *state = processor->run.state;
    if (state->sorted_right && !state->has_left_ended && !joiner_has_left_rows(processor))
        TRY(fetch_right_rows(processor));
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
