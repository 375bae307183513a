/*
 * Holds the right input, chained by key, and streams the left one past it. With no keys there is
 * a single chain, which makes this a nested-loop join.
 */
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/row_table.h"

typedef struct HashJoinerState {
    Pairing pairing;
    RowTable right_keys;
    uint32_t *first_with_key;
    Arena *left_arena; /* lasts for one left batch */
    bool has_left_ended;
} HashJoinerState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    return joiner_prepare(processor, core->hash_joiner, processor->inputs.items[RIGHT_SIDE].types);
}

static void chain_right_rows(Processor *processor, const Batch *rows)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    Arena *scratch = processor->batch_arena;
    const Batch *keys = batch_project(scratch, rows, plan->keys[RIGHT_SIDE]);
    state->right_keys = row_table_create(
        arena, types_project(arena, plan->types[RIGHT_SIDE], plan->keys[RIGHT_SIDE]));
    const uint32_t *numbers = row_table_add(&state->right_keys, scratch, keys);

    state->first_with_key = joiner_empty_chains(arena, row_table_count(&state->right_keys));
    uint32_t *next_with_key = NEW_ARRAY(arena, uint32_t, keys->row_count);
    for (size_t row = keys->row_count; row-- > 0;) {
        next_with_key[row] = state->first_with_key[numbers[row]];
        state->first_with_key[numbers[row]] = (uint32_t)row;
    }
    joiner_set_right(processor, arena, rows, next_with_key);
}

static Error *start(Processor *processor)
{
    HashJoinerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    BatchBuilder *right = NEW(arena, BatchBuilder);
    *right = batch_builder_create(arena, processor->inputs.items[RIGHT_SIDE].types);
    TRY(processor_read_all(processor, RIGHT_SIDE, right));
    state->left_arena = arena_create_child(arena);
    chain_right_rows(processor, &right->batch);
    return NULL;
}

static void look_up_left_rows(Processor *processor, const Batch *rows)
{
    const JoinPlan *plan = processor->plan;
    HashJoinerState *state = processor->run.state;
    Arena *arena = state->left_arena;
    arena_reset(arena);
    const Batch *keys = batch_project(arena, rows, plan->keys[LEFT_SIDE]);
    uint32_t *candidates = row_table_find(&state->right_keys, arena, keys);
    for (size_t row = 0; row < keys->row_count; row++) {
        bool is_found = candidates[row] != NULL_ROW && !joiner_key_has_null(keys, row);
        candidates[row] = is_found ? state->first_with_key[candidates[row]] : NULL_ROW;
    }
    joiner_set_left(processor, arena, rows, candidates);
}

static Error *next(Processor *processor, const Batch **batch)
{
    HashJoinerState *state = processor->run.state;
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
