/*
 * Holds the right input, chained by key, and streams the left one past it. With no keys there is
 * a single chain, which makes this a nested-loop join.
 */
#include "dist/exec/columns.h"
#include "dist/exec/row_table.h"
#include "dist/exec/spec_check.h"

enum {
    LEFT,
    RIGHT,
    SIDE_COUNT,
};

typedef struct JoinerPlan {
    IndexList keys[SIDE_COUNT];
    bool keeps_unmatched[SIDE_COUNT];
    TypeIdList key_types;
    const Expr *condition; /* may be NULL */
    IndexList condition_columns;
    IndexList all_columns;
} JoinerPlan;

typedef struct JoinerState {
    const Batch *rows[SIDE_COUNT]; /* the current left batch, or NULL, and every right row */
    bool *is_matched[SIDE_COUNT];

    RowTable right_keys;
    uint32_t *first_with_key; /* chains of right rows, which end in NULL_ROW */
    uint32_t *next_with_key;

    Arena *left_arena;    /* lasts for one left batch */
    uint32_t *candidates; /* for each left row, the rest of its chain */
    uint32_t left_row;    /* those before it have no candidates left */
    bool has_left_ended;
} JoinerState;

/* Rows of both sides, side by side. */
typedef struct Pairs {
    uint32_t *rows[SIDE_COUNT];
    size_t count;
} Pairs;

static Error *prepare_keys(Processor *processor, const HashJoinerSpec *spec)
{
    JoinerPlan *plan = processor->plan;
    TypeIdList left = processor->inputs.items[LEFT].types;
    TypeIdList right = processor->inputs.items[RIGHT].types;
    if (spec->n_left_keys != spec->n_right_keys)
        return bad_spec(processor, "its sides have different numbers of keys");
    TRY(check_columns(processor, spec->left_keys, spec->n_left_keys, left, &plan->keys[LEFT]));
    TRY(check_columns(processor, spec->right_keys, spec->n_right_keys, right, &plan->keys[RIGHT]));

    plan->key_types = types_project(processor->plan_arena, right, plan->keys[RIGHT]);
    for (size_t i = 0; i < spec->n_left_keys; i++)
        TRY(check_type(processor, "a key", left.items[spec->left_keys[i]],
                       plan->key_types.items[i]));
    return NULL;
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const HashJoinerSpec *spec = core->hash_joiner;
    JoinerPlan *plan = processor->plan;
    Arena *arena = processor->plan_arena;
    if ((uint32_t)spec->kind > HASH_JOINER_SPEC__KIND__FULL)
        return bad_spec(processor, "there is no kind of join %u", (uint32_t)spec->kind);
    bool is_full = spec->kind == HASH_JOINER_SPEC__KIND__FULL;
    plan->keeps_unmatched[LEFT] = is_full || spec->kind == HASH_JOINER_SPEC__KIND__LEFT;
    plan->keeps_unmatched[RIGHT] = is_full || spec->kind == HASH_JOINER_SPEC__KIND__RIGHT;

    EACH(input, processor->inputs) {
        EACH(type, input->types) {
            APPEND(arena, &plan->all_columns, (uint32_t)processor->core_types.count);
            APPEND(arena, &processor->core_types, *type);
        }
    }
    TRY(check_condition(processor, spec->condition, processor->core_types, &plan->condition));
    Bitset used = plan->condition ? expr_columns(arena, plan->condition) : (Bitset){0};
    EACH_BIT(column, used)
        APPEND(arena, &plan->condition_columns, column);
    return prepare_keys(processor, spec);
}

static uint32_t *null_rows(Arena *arena, size_t count)
{
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = NULL_ROW;
    return rows;
}

static void chain_right_rows(Processor *processor)
{
    const JoinerPlan *plan = processor->plan;
    JoinerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    Arena *scratch = processor->batch_arena;
    const Batch *keys = batch_project(scratch, state->rows[RIGHT], plan->keys[RIGHT]);
    state->right_keys = row_table_create(arena, plan->key_types);
    const uint32_t *numbers = row_table_add(&state->right_keys, scratch, keys);

    state->first_with_key = null_rows(arena, row_table_count(&state->right_keys));
    state->next_with_key = NEW_ARRAY(arena, uint32_t, keys->row_count);
    for (size_t row = keys->row_count; row-- > 0;) {
        state->next_with_key[row] = state->first_with_key[numbers[row]];
        state->first_with_key[numbers[row]] = (uint32_t)row;
    }
}

static Error *start(Processor *processor)
{
    JoinerState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    BatchBuilder *right = NEW(arena, BatchBuilder);
    *right = batch_builder_create(arena, processor->inputs.items[RIGHT].types);
    TRY(processor_read_all(processor, RIGHT, right));
    state->rows[RIGHT] = &right->batch;
    state->is_matched[RIGHT] = NEW_ARRAY(arena, bool, right->batch.row_count);
    state->left_arena = arena_create_child(arena);
    chain_right_rows(processor);
    return NULL;
}

static bool has_null(const Batch *keys, size_t row)
{
    for (size_t i = 0; i < keys->column_count; i++) {
        if (keys->columns[i].nulls[row])
            return true;
    }
    return false;
}

static void look_up_left_rows(Processor *processor)
{
    const JoinerPlan *plan = processor->plan;
    JoinerState *state = processor->run.state;
    Arena *arena = state->left_arena;
    arena_reset(arena);
    const Batch *keys = batch_project(arena, state->rows[LEFT], plan->keys[LEFT]);
    const uint32_t *numbers = row_table_find(&state->right_keys, arena, keys);

    state->left_row = 0;
    state->is_matched[LEFT] = NEW_ARRAY(arena, bool, keys->row_count);
    state->candidates = null_rows(arena, keys->row_count);
    for (size_t row = 0; row < keys->row_count; row++) {
        if (numbers[row] != NULL_ROW && !has_null(keys, row))
            state->candidates[row] = state->first_with_key[numbers[row]];
    }
}

/* EXEC-13: stops in the middle of a chain if it must, and resumes there. */
static Pairs take_candidates(Processor *processor)
{
    JoinerState *state = processor->run.state;
    IndexList left = {0};
    IndexList right = {0};
    while (state->left_row < state->rows[LEFT]->row_count && left.count < processor->batch_rows) {
        uint32_t *candidate = &state->candidates[state->left_row];
        if (*candidate == NULL_ROW) {
            state->left_row++;
            continue;
        }
        APPEND(processor->batch_arena, &left, state->left_row);
        APPEND(processor->batch_arena, &right, *candidate);
        *candidate = state->next_with_key[*candidate];
    }
    return (Pairs){{left.items, right.items}, left.count};
}

/* Output rows in which only `columns` mean anything. */
static const Batch *gather_pairs(const Processor *processor, Pairs pairs, IndexList columns)
{
    const JoinerState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    size_t left_width = state->rows[LEFT]->column_count;
    Batch *joined = batch_of_fillers(arena, processor->core_types.count, pairs.count);
    EACH(column, columns) {
        size_t side = *column < left_width ? LEFT : RIGHT;
        const Vector *from = &state->rows[side]->columns[*column - (side == LEFT ? 0 : left_width)];
        joined->columns[*column] =
            vector_gather(arena, from, (Selection){pairs.rows[side], pairs.count});
    }
    return joined;
}

static Error *keep_passing_pairs(Processor *processor, Pairs *pairs)
{
    const JoinerPlan *plan = processor->plan;
    Evaluator evaluator = processor_evaluator(processor, processor->batch_arena);
    const Batch *joined = gather_pairs(processor, *pairs, plan->condition_columns);
    Selection passed = {0};
    processor_charge(processor, pairs->count);
    TRY(evaluate_filter(&evaluator, plan->condition, joined, &passed));
    for (size_t i = 0; i < passed.count; i++) {
        pairs->rows[LEFT][i] = pairs->rows[LEFT][passed.rows[i]];
        pairs->rows[RIGHT][i] = pairs->rows[RIGHT][passed.rows[i]];
    }
    pairs->count = passed.count;
    return NULL;
}

static Error *next_matches(Processor *processor, const Batch **batch)
{
    const JoinerPlan *plan = processor->plan;
    JoinerState *state = processor->run.state;
    Pairs pairs = take_candidates(processor);
    if (plan->condition && pairs.count > 0)
        TRY(keep_passing_pairs(processor, &pairs));
    for (size_t i = 0; i < pairs.count; i++) {
        state->is_matched[LEFT][pairs.rows[LEFT][i]] = true;
        state->is_matched[RIGHT][pairs.rows[RIGHT][i]] = true;
    }
    *batch = gather_pairs(processor, pairs, plan->all_columns);
    return NULL;
}

/* Those rows of one side that the kind of join keeps although nothing matched them. */
static const Batch *pad_unmatched(const Processor *processor, size_t side)
{
    const JoinerPlan *plan = processor->plan;
    const JoinerState *state = processor->run.state;
    IndexList unmatched = {0};
    for (uint32_t row = 0; plan->keeps_unmatched[side] && row < state->rows[side]->row_count;
         row++) {
        if (!state->is_matched[side][row])
            APPEND(processor->batch_arena, &unmatched, row);
    }
    uint32_t *padding = null_rows(processor->batch_arena, unmatched.count);
    Pairs pairs = {{padding, padding}, unmatched.count};
    pairs.rows[side] = unmatched.items;
    return gather_pairs(processor, pairs, plan->all_columns);
}

/* EXEC-12: for each left batch its matches and its unmatched rows; last, the unmatched right. */
static Error *next(Processor *processor, const Batch **batch)
{
    JoinerState *state = processor->run.state;
    if (state->has_left_ended)
        return NULL;
    if (!state->rows[LEFT]) {
        TRY(processor_read(processor, LEFT, &state->rows[LEFT]));
        if (!state->rows[LEFT]) {
            state->has_left_ended = true;
            state->rows[LEFT] =
                batch_create(processor->batch_arena, processor->inputs.items[LEFT].types, 0);
            *batch = pad_unmatched(processor, RIGHT);
            return NULL;
        }
        look_up_left_rows(processor);
    }
    if (state->left_row < state->rows[LEFT]->row_count)
        return next_matches(processor, batch);
    *batch = pad_unmatched(processor, LEFT);
    state->rows[LEFT] = NULL;
    return NULL;
}

const Core hash_joiner_core = {
    .name = "hash joiner",
    .input_count = SIDE_COUNT,
    .plan_size = sizeof(JoinerPlan),
    .state_size = sizeof(JoinerState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
