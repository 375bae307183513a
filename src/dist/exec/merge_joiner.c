/*
 * Joins two inputs that are sorted on their keys. It holds a *window* of the right one, which is a
 * batch and any further rows with the batch's last key, while the left rows up to that key go by.
 */
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/spec_check.h"

typedef struct MergeJoinerPlan {
    JoinPlan join;
    Ordering ordering; /* of the keys by themselves */
} MergeJoinerPlan;

/* An input, and how much of its last batch has been used. */
typedef struct Cursor {
    Arena *arena; /* lasts for one batch */
    const Batch *rows;
    const Batch *keys;
    size_t row;
    bool has_ended;
} Cursor;

typedef struct MergeJoinerState {
    Pairing pairing;
    Cursor cursors[SIDE_COUNT];
    Arena *window_arena;
    const Batch *window_keys; /* NULL between windows */
    size_t window_row;        /* those before it are behind every left row that is to come */
    bool is_done;
} MergeJoinerState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const MergeJoinerSpec *spec = core->merge_joiner;
    MergeJoinerPlan *plan = processor->plan;
    TypeIdList right = processor->inputs.items[RIGHT_SIDE].types;
    TRY(joiner_prepare(processor, spec->join, right));
    TypeIdList key_types = types_project(processor->plan_arena, right, plan->join.keys[RIGHT_SIDE]);
    TRY(check_ordering(processor, spec->ordering, spec->n_ordering, key_types, &plan->ordering));
    bool covers_keys = plan->ordering.count == key_types.count;
    for (size_t i = 0; i < plan->ordering.count; i++)
        covers_keys &= plan->ordering.items[i].column == i;
    return covers_keys ? NULL : bad_spec(processor, "its ordering is not that of its keys");
}

static Error *start(Processor *processor)
{
    MergeJoinerState *state = processor->run.state;
    state->window_arena = arena_create_child(processor->run_arena);
    for (JoinSide side = 0; side < SIDE_COUNT; side++)
        state->cursors[side].arena = arena_create_child(processor->run_arena);
    return NULL;
}

/* Leaves the cursor on a row, unless its input has ended. */
static Error *refill(Processor *processor, JoinSide side)
{
    const MergeJoinerPlan *plan = processor->plan;
    Cursor *cursor = &((MergeJoinerState *)processor->run.state)->cursors[side];
    if (cursor->has_ended || (cursor->rows && cursor->row < cursor->rows->row_count))
        return NULL;
    arena_reset(cursor->arena);
    *cursor = (Cursor){.arena = cursor->arena};
    TRY(processor_read(processor, side, &cursor->rows));
    cursor->has_ended = !cursor->rows;
    if (cursor->rows)
        cursor->keys = batch_project(cursor->arena, cursor->rows, plan->join.keys[side]);
    return NULL;
}

/* Takes the cursor's rows up to `end`. */
static const Batch *take_rows(Cursor *cursor, size_t end)
{
    const Batch *rows = batch_slice(cursor->arena, cursor->rows, cursor->row, end - cursor->row);
    cursor->row = end;
    return rows;
}

/* Where the cursor's rows start to come after the last of `keys`. */
static size_t first_row_past(const MergeJoinerPlan *plan, const Cursor *cursor, const Batch *keys)
{
    size_t row = cursor->row;
    while (row < cursor->rows->row_count &&
           batch_compare_rows(plan->ordering, cursor->keys, row, keys, keys->row_count - 1) <= 0)
        row++;
    return row;
}

static Error *fill_window(Processor *processor, BatchBuilder *window)
{
    const MergeJoinerPlan *plan = processor->plan;
    MergeJoinerState *state = processor->run.state;
    Cursor *right = &state->cursors[RIGHT_SIDE];
    MemoryAccount *account = processor_open_account(processor, window->arena);
    for (;;) {
        TRY(refill(processor, RIGHT_SIDE));
        state->window_keys =
            batch_project(window->arena, &window->batch, plan->join.keys[RIGHT_SIDE]);
        if (right->has_ended)
            return NULL;
        size_t end = window->batch.row_count > 0 ? first_row_past(plan, right, state->window_keys)
                                                 : right->rows->row_count;
        if (end == right->row)
            return NULL;
        const Batch *rows = take_rows(right, end);
        TRY(account_require(account, account->bytes + batch_bytes(rows),
                            "a merge join's rows with one key"));
        batch_builder_append(window, rows);
    }
}

static Error *open_window(Processor *processor)
{
    const MergeJoinerPlan *plan = processor->plan;
    MergeJoinerState *state = processor->run.state;
    Arena *arena = state->window_arena;
    arena_reset(arena);
    BatchBuilder *window = NEW(arena, BatchBuilder);
    *window = batch_builder_create(arena, plan->join.types[RIGHT_SIDE]);
    TRY(fill_window(processor, window));

    const Batch *keys = state->window_keys;
    uint32_t *next_with_key = joiner_empty_chains(arena, keys->row_count);
    for (uint32_t row = 1; row < keys->row_count; row++) {
        if (batch_compare_rows(plan->ordering, keys, row - 1, keys, row) == 0)
            next_with_key[row - 1] = row;
    }
    joiner_set_right(processor, arena, &window->batch, next_with_key);
    state->window_row = 0;
    return NULL;
}

static uint32_t first_candidate(const MergeJoinerPlan *plan, MergeJoinerState *state, size_t row)
{
    const Batch *keys = state->cursors[LEFT_SIDE].keys;
    for (; state->window_row < state->window_keys->row_count; state->window_row++) {
        int order =
            batch_compare_rows(plan->ordering, keys, row, state->window_keys, state->window_row);
        if (order <= 0)
            return order == 0 && !joiner_key_has_null(keys, row) ? (uint32_t)state->window_row
                                                                 : NULL_ROW;
    }
    return NULL_ROW;
}

/* Hands the joiner the left rows that no later window can match, if there are any. */
static void take_left_rows(Processor *processor)
{
    const MergeJoinerPlan *plan = processor->plan;
    MergeJoinerState *state = processor->run.state;
    Cursor *left = &state->cursors[LEFT_SIDE];
    size_t end = state->cursors[RIGHT_SIDE].has_ended
                     ? left->rows->row_count
                     : first_row_past(plan, left, state->window_keys);
    if (end == left->row)
        return;
    uint32_t *candidates = NEW_ARRAY(left->arena, uint32_t, end - left->row);
    for (size_t row = left->row; row < end; row++)
        candidates[row - left->row] = first_candidate(plan, state, row);
    joiner_set_left(processor, left->arena, take_rows(left, end), candidates);
}

/* EXEC-40: whether the left rows that are still to come can give nothing. */
static bool is_left_spent(const MergeJoinerPlan *plan, const MergeJoinerState *state)
{
    bool is_right_spent =
        state->cursors[RIGHT_SIDE].has_ended && state->window_row == state->window_keys->row_count;
    return state->cursors[LEFT_SIDE].has_ended ||
           (is_right_spent && !join_traits[plan->join.kind].keeps_unmatched[LEFT_SIDE]);
}

static Error *next(Processor *processor, const Batch **batch)
{
    const MergeJoinerPlan *plan = processor->plan;
    MergeJoinerState *state = processor->run.state;
    if (state->is_done)
        return NULL;
    if (!state->window_keys)
        TRY(open_window(processor));
    if (!joiner_has_left_rows(processor) && !is_left_spent(plan, state)) {
        TRY(refill(processor, LEFT_SIDE));
        if (!state->cursors[LEFT_SIDE].has_ended)
            take_left_rows(processor);
    }
    if (joiner_has_left_rows(processor))
        return joiner_next(processor, batch);

    *batch = joiner_finish_right(processor);
    state->is_done = state->cursors[RIGHT_SIDE].has_ended ||
                     (state->cursors[LEFT_SIDE].has_ended &&
                      !join_traits[plan->join.kind].keeps_unmatched[RIGHT_SIDE]);
    state->window_keys = NULL;
    return NULL;
}

const Core merge_joiner_core = {
    .name = "merge joiner",
    .input_count = SIDE_COUNT,
    .plan_size = sizeof(MergeJoinerPlan),
    .state_size = sizeof(MergeJoinerState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
