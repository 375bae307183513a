#include "dist/exec/joiner.h"

#include "dist/exec/columns.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/subquery.h"

/* Rows of both sides, side by side. NULL_ROW pads. */
typedef struct Pairs {
    IndexList rows[SIDE_COUNT];
} Pairs;

static Error *prepare_keys(Processor *processor, const JoinSpec *spec)
{
    JoinPlan *plan = processor->plan;
    TypeIdList left = plan->types[LEFT_SIDE];
    TypeIdList right = plan->types[RIGHT_SIDE];
    if (spec->n_left_keys != spec->n_right_keys)
        return bad_spec(processor, "its sides have different numbers of keys");
    TRY(check_columns(processor, spec->left_keys, spec->n_left_keys, left, &plan->keys[LEFT_SIDE]));
    TRY(check_columns(processor, spec->right_keys, spec->n_right_keys, right,
                      &plan->keys[RIGHT_SIDE]));
    for (size_t i = 0; i < spec->n_left_keys; i++)
        TRY(check_type(processor, "a key", left.items[spec->left_keys[i]],
                       right.items[spec->right_keys[i]]));
    return NULL;
}

Error *joiner_prepare(Processor *processor, const JoinSpec *spec, TypeIdList right_types)
{
    JoinPlan *plan = processor->plan;
    Arena *arena = processor->plan_arena;
    if (!spec || spec->kind >= JOIN_KIND_COUNT)
        return bad_spec(processor, "it has no known kind of join");
    *plan =
        (JoinPlan){.kind = spec->kind, .types = {processor->inputs.items[0].types, right_types}};

    TypeIdList both = {0};
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        EACH(type, plan->types[side]) {
            APPEND(arena, &both, *type);
            if (join_traits[plan->kind].shows[side])
                APPEND(arena, &processor->core_types, *type);
        }
    }
    TRY(apply_add_subplans(processor, spec->subplans, spec->n_subplans));
    TRY(check_condition(processor, spec->condition, both, &plan->condition));
    Bitset used = plan->condition ? expr_columns(arena, plan->condition) : (Bitset){0};
    EACH_BIT(column, used)
        APPEND(arena, &plan->condition_columns, column);
    return prepare_keys(processor, spec);
}

uint32_t *joiner_empty_chains(Arena *arena, size_t count)
{
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = NULL_ROW;
    return rows;
}

void joiner_set_right(Processor *processor, Arena *arena, const Batch *rows,
                      const uint32_t *next_candidate)
{
    Pairing *pairing = processor->run.state;
    pairing->rows[RIGHT_SIDE] = rows;
    pairing->is_matched[RIGHT_SIDE] = NEW_ARRAY(arena, bool, rows->row_count);
    pairing->next_candidate = next_candidate;
}

void joiner_set_left(Processor *processor, Arena *arena, const Batch *rows, uint32_t *candidates)
{
    Pairing *pairing = processor->run.state;
    pairing->rows[LEFT_SIDE] = rows;
    pairing->is_matched[LEFT_SIDE] = NEW_ARRAY(arena, bool, rows->row_count);
    pairing->candidates = candidates;
    pairing->left_row = 0;
    pairing->is_last_left_open = false;
}

bool joiner_has_left_rows(const Processor *processor)
{
    const Pairing *pairing = processor->run.state;
    return pairing->rows[LEFT_SIDE] != NULL;
}

bool joiner_key_has_null(const Batch *keys, size_t row)
{
    for (size_t i = 0; i < keys->column_count; i++) {
        if (keys->columns[i].nulls[row])
            return true;
    }
    return false;
}

static void add_pair(Arena *arena, Pairs *pairs, uint32_t left, uint32_t right)
{
    APPEND(arena, &pairs->rows[LEFT_SIDE], left);
    APPEND(arena, &pairs->rows[RIGHT_SIDE], right);
}

static Vector gather_column(const Processor *processor, const Pairs *pairs, JoinSide side,
                            size_t column)
{
    const Pairing *pairing = processor->run.state;
    Selection rows = {pairs->rows[side].items, pairs->rows[side].count};
    return vector_gather(processor->batch_arena, &pairing->rows[side]->columns[column], rows);
}

bool joiner_stops_at_first_match(const JoinPlan *plan)
{
    return plan->kind == JOIN_SEMI || plan->kind == JOIN_ANTI || plan->kind == JOIN_FIRST;
}

bool joiner_needs_one_candidate(const JoinPlan *plan)
{
    return joiner_stops_at_first_match(plan) && !plan->condition;
}

bool joiner_only_marks(const JoinPlan *plan)
{
    return !join_traits[plan->kind].shows[LEFT_SIDE] && !plan->condition;
}

/* The next of the current left row's candidates that could change the result, or NULL_ROW. */
static uint32_t take_candidate(const JoinPlan *plan, Pairing *pairing)
{
    uint32_t *chain = &pairing->candidates[pairing->left_row];
    uint32_t candidate = *chain;
    if (candidate == NULL_ROW)
        return NULL_ROW;
    *chain = pairing->next_candidate[candidate];
    if (joiner_stops_at_first_match(plan)) {
        if (!plan->condition)
            *chain = NULL_ROW;
        return pairing->is_matched[LEFT_SIDE][pairing->left_row] ? NULL_ROW : candidate;
    }
    /* With no condition, whichever left row reached this one went on to the end of the chain. */
    return joiner_only_marks(plan) && pairing->is_matched[RIGHT_SIDE][candidate] ? NULL_ROW
                                                                                 : candidate;
}

/*
 * EXEC-13: stops in the middle of a chain if it must, and resumes there. A single join must not:
 * a limit above it could take the first match, and never ask for the batch that has the second.
 */
static Pairs take_candidates(Processor *processor)
{
    Pairing *pairing = processor->run.state;
    const JoinPlan *plan = processor->plan;
    Pairs pairs = {0};
    bool must_go_on = false;
    while (pairing->left_row < pairing->rows[LEFT_SIDE]->row_count &&
           (must_go_on || pairs.rows[LEFT_SIDE].count < processor->batch_rows)) {
        uint32_t candidate = take_candidate(plan, pairing);
        must_go_on = plan->kind == JOIN_SINGLE && candidate != NULL_ROW;
        if (candidate == NULL_ROW)
            pairing->left_row++;
        else
            add_pair(processor->batch_arena, &pairs, pairing->left_row, candidate);
    }
    return pairs;
}

static Error *keep_passing_pairs(Processor *processor, Pairs *pairs)
{
    const JoinPlan *plan = processor->plan;
    size_t count = pairs->rows[LEFT_SIDE].count;
    size_t left_width = plan->types[LEFT_SIDE].count;
    Batch *joined =
        batch_of_fillers(processor->batch_arena, left_width + plan->types[RIGHT_SIDE].count, count);
    EACH(column, plan->condition_columns) {
        joined->columns[*column] =
            *column < left_width
                ? gather_column(processor, pairs, LEFT_SIDE, *column)
                : gather_column(processor, pairs, RIGHT_SIDE, *column - left_width);
    }

    Evaluator evaluator = processor_evaluator(processor, processor->batch_arena);
    Selection passed = {0};
    processor_charge(processor, count);
    TRY(evaluate_filter(&evaluator, plan->condition, joined, &passed));
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < passed.count; i++)
            pairs->rows[side].items[i] = pairs->rows[side].items[passed.rows[i]];
        pairs->rows[side].count = passed.count;
    }
    return NULL;
}

static const Batch *output_of(const Processor *processor, const Pairs *pairs)
{
    const JoinPlan *plan = processor->plan;
    Batch *output = batch_of_unset_columns(processor->batch_arena, processor->core_types.count,
                                           pairs->rows[LEFT_SIDE].count);
    Vector *column = output->columns;
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; join_traits[plan->kind].shows[side] && i < plan->types[side].count; i++)
            *column++ = gather_column(processor, pairs, side, i);
    }
    return output;
}

/* Adds the left rows from `*row` up to `end`, all done with, that are kept without a match. */
static void add_unmatched_left(const Processor *processor, Pairs *output, uint32_t *row,
                               uint32_t end)
{
    const JoinPlan *plan = processor->plan;
    const Pairing *pairing = processor->run.state;
    for (; join_traits[plan->kind].keeps_unmatched[LEFT_SIDE] && *row < end; ++*row) {
        if (!pairing->is_matched[LEFT_SIDE][*row])
            add_pair(processor->batch_arena, output, *row, NULL_ROW);
    }
}

static Error *add_match(const Processor *processor, Pairs *output, uint32_t left, uint32_t right)
{
    const JoinPlan *plan = processor->plan;
    Pairing *pairing = processor->run.state;
    bool is_repeat = pairing->is_matched[LEFT_SIDE][left];
    if (is_repeat && plan->kind == JOIN_SINGLE)
        return error_subquery_has_many_rows(processor->batch_arena);
    pairing->is_matched[LEFT_SIDE][left] = true;
    pairing->is_matched[RIGHT_SIDE][right] = true;

    const JoinTraits *traits = &join_traits[plan->kind];
    if (traits->keeps_matched && traits->shows[LEFT_SIDE] &&
        !(is_repeat && joiner_stops_at_first_match(plan)))
        add_pair(processor->batch_arena, output, left, right);
    return NULL;
}

/* EXEC-12 */
Error *joiner_next(Processor *processor, const Batch **batch)
{
    const JoinPlan *plan = processor->plan;
    Pairing *pairing = processor->run.state;
    uint32_t unreported = pairing->left_row;
    Pairs matches = take_candidates(processor);
    if (plan->condition && matches.rows[LEFT_SIDE].count > 0)
        TRY(keep_passing_pairs(processor, &matches));

    Pairs output = {0};
    for (size_t i = 0; i < matches.rows[LEFT_SIDE].count; i++) {
        uint32_t left = matches.rows[LEFT_SIDE].items[i];
        add_unmatched_left(processor, &output, &unreported, left);
        TRY(add_match(processor, &output, left, matches.rows[RIGHT_SIDE].items[i]));
    }
    uint32_t closed_count = pairing->rows[LEFT_SIDE]->row_count - pairing->is_last_left_open;
    add_unmatched_left(processor, &output, &unreported, MIN(pairing->left_row, closed_count));
    *batch = output_of(processor, &output);
    if (pairing->left_row == pairing->rows[LEFT_SIDE]->row_count)
        pairing->rows[LEFT_SIDE] = NULL;
    return NULL;
}

const Batch *joiner_finish_right(const Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    Pairing *pairing = processor->run.state;
    bool keeps_unmatched = join_traits[plan->kind].keeps_unmatched[RIGHT_SIDE];
    Pairs output = {0};
    for (uint32_t row = 0;
         !join_follows_left(plan->kind) && row < pairing->rows[RIGHT_SIDE]->row_count; row++) {
        if (pairing->is_matched[RIGHT_SIDE][row] != keeps_unmatched)
            add_pair(processor->batch_arena, &output, NULL_ROW, row);
    }
    pairing->rows[LEFT_SIDE] = batch_create(processor->batch_arena, plan->types[LEFT_SIDE], 0);
    const Batch *batch = output_of(processor, &output);
    pairing->rows[LEFT_SIDE] = NULL;
    return batch;
}
