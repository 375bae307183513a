#include "dist/exec/spilled_join.h"

#include "dist/exec/candidates.h"
#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"
#include "dist/exec/key_chains.h"
#include "runtime/reach.h"
#include "sql/types/batch_assembly.h"

enum {
    LEFT_ROWS_FOR_EACH_RIGHT_ROW = 4
};

/* A place among rows that are sorted by the number of a left row, which is their last column. */
typedef struct Found {
    RowSorter *sorter;
    const Batch *rows; /* NULL at their end */
    size_t row;
} Found;

/*
 * The joiner is handed a *piece* at a time: some left rows, and candidates from one batch. The last
 * left row of a piece may be left open, and is then the first of the next.
 */
typedef struct Round {
    Arena *piece_arena; /* NULL between rounds */
    size_t piece_left_count;

    TapeReader left;
    const Batch *left_rows; /* only their needed columns */
    size_t left_row;        /* the first of those that is not done with, */
    int64_t left_number;    /* and its number in the round */
    bool has_matched;       /* in an earlier piece */

    Found pairs;
    Found stretches;
    TapeReader chain;
    uint64_t chain_end; /* past the reader's row while the open left row goes down a chain */
} Round;

struct SpilledJoin {
    Processor *processor;
    Dealer *right;
    IndexList needed[SIDE_COUNT]; /* the columns that are read once the keys have matched */
    uint8_t *right_matches;       /* a bit for each row, if they have numbers */
    Arena *round_arena;
    Round round;
    bool has_left_ended;
    Error *left_error;
    Merge *finishing; /* goes over the right rows at the very end */
    Arena *withheld_arena;
    const Batch *withheld; /* a single join's output for the open left row, or NULL */
};

/* Those of a side that the condition or the post-process reads. */
static IndexList needed_columns(const Processor *processor, JoinSide side)
{
    const JoinPlan *plan = processor->plan;
    const bool *shows = join_traits[plan->kind].shows;
    Arena *arena = processor->run_arena;
    uint32_t left_width = (uint32_t)plan->types[LEFT_SIDE].count;
    Bitset of_both = {0};
    EACH(column, plan->condition_columns)
        of_both = bitset_with(arena, of_both, *column);
    IndexList shown = post_process_columns_needed(processor, arena);
    EACH(column, shown)
        of_both = bitset_with(arena, of_both, *column + (shows[LEFT_SIDE] ? 0 : left_width));

    IndexList needed = {0};
    for (uint32_t column = 0; column < plan->types[side].count; column++) {
        if (bitset_contains(of_both, column + (side == LEFT_SIDE ? 0 : left_width)))
            APPEND(arena, &needed, column);
    }
    return needed;
}

SpilledJoin *spilled_join_create(Processor *processor)
{
    const JoinPlan *plan = processor->plan;
    Arena *arena = processor->run_arena;
    SpilledJoin *join = NEW(arena, SpilledJoin);
    *join = (SpilledJoin){.processor = processor};
    join->right = dealer_create(processor, arena,
                                (DealerOptions){.types = plan->types[RIGHT_SIDE],
                                                .keys = plan->keys[RIGHT_SIDE],
                                                .adds_numbers = !join_follows_left(plan->kind),
                                                .part_count = tape_fan(processor)});
    for (JoinSide side = 0; side < SIDE_COUNT; side++)
        join->needed[side] = needed_columns(processor, side);
    if (join->right->options.adds_numbers)
        APPEND(arena, &join->needed[RIGHT_SIDE], (uint32_t)plan->types[RIGHT_SIDE].count);
    join->round_arena = arena_create_child(arena);
    join->withheld_arena = arena_create_child(arena);
    return join;
}

Error *spilled_join_add_right(SpilledJoin *join, const Batch *rows)
{
    return dealer_add(join->right, rows);
}

/* Does nothing after the first round. */
static Error *end_right_input(SpilledJoin *join)
{
    Arena *arena = join->processor->run_arena;
    if (join->right->options.adds_numbers && !join->right_matches) {
        size_t size = join->right->row_count / 8 + 1;
        join->right_matches = NEW_ARRAY(arena, uint8_t, size);
        account_set(processor_open_account(join->processor, arena), size);
    }
    return dealer_flush(join->right);
}

/* A round goes over all the right rows, so it takes enough left ones to be worth that. */
static Error *read_left_rows(SpilledJoin *join, Tape *rows, Dealer *keys)
{
    Processor *processor = join->processor;
    const JoinPlan *plan = processor->plan;
    while (rows->row_count < LEFT_ROWS_FOR_EACH_RIGHT_ROW * join->right->row_count) {
        const Batch *batch = NULL;
        join->left_error = processor_read(processor, LEFT_SIDE, &batch);
        if (join->left_error && !error_is_about_data(join->left_error))
            return join->left_error;
        join->has_left_ended = join->left_error || !batch; /* MEMORY-8 */
        if (join->has_left_ended)
            break;
        Arena *scratch = processor->batch_arena;
        arena_reset(scratch);
        TRY(tape_write(rows, batch_project(scratch, batch, join->needed[LEFT_SIDE])));
        TRY(dealer_add(keys, batch_project(scratch, batch, plan->keys[LEFT_SIDE])));
    }
    return tape_flush(rows);
}

static Error *start_round(SpilledJoin *join)
{
    const JoinPlan *plan = join->processor->plan;
    Arena *arena = join->round_arena;
    TypeIdList types = plan->types[LEFT_SIDE];
    TRY(end_right_input(join));
    Tape *rows =
        tape_create(join->processor, arena, types_project(arena, types, join->needed[LEFT_SIDE]));
    DealerOptions options = {.types = types_project(arena, types, plan->keys[LEFT_SIDE]),
                             .adds_numbers = true,
                             .part_count = join->right->options.part_count};
    for (uint32_t column = 0; column < options.types.count; column++)
        APPEND(arena, &options.keys, column);
    Dealer *keys = dealer_create(join->processor, arena, options);
    TRY(read_left_rows(join, rows, keys));

    Round *round = &join->round;
    *round = (Round){.piece_arena = arena_create_child(arena), .left = tape_reader(rows, arena)};
    if (rows->row_count == 0)
        return NULL;
    Candidates candidates = {0};
    TRY(candidates_find(join->processor, arena, keys, join->right, join->needed[RIGHT_SIDE],
                        &candidates));
    dealer_destroy(keys);
    round->chain = tape_reader(candidates.chains, arena);
    round->pairs.sorter = candidates.pairs;
    round->stretches.sorter = candidates.stretches;
    TRY(row_sorter_next(candidates.pairs, &round->pairs.rows));
    return row_sorter_next(candidates.stretches, &round->stretches.rows);
}

static Error *refill(Found *found)
{
    if (!found->rows || found->row < found->rows->row_count)
        return NULL;
    found->row = 0;
    return row_sorter_next(found->sorter, &found->rows);
}

static int64_t next_left_number(const Found *found)
{
    return found->rows ? batch_numbers(found->rows)[found->row] : INT64_MAX;
}

static void hand_over(SpilledJoin *join, size_t left_count, uint32_t *firsts, bool is_open)
{
    const JoinPlan *plan = join->processor->plan;
    Round *round = &join->round;
    Pairing *pairing = join->processor->run.state;
    Arena *arena = round->piece_arena;
    const Batch *rows = batch_slice(arena, round->left_rows, round->left_row, left_count);
    joiner_set_left(join->processor, arena,
                    batch_widen(arena, rows, join->needed[LEFT_SIDE], plan->types[LEFT_SIDE]),
                    firsts);
    pairing->is_matched[LEFT_SIDE][0] = round->has_matched;
    pairing->is_last_left_open = is_open;
    round->piece_left_count = left_count;
}

/* The open left row meets more of a long chain. */
static Error *start_piece_of_chain(SpilledJoin *join)
{
    PROBE("spill/join-long-chain");
    const JoinPlan *plan = join->processor->plan;
    Round *round = &join->round;
    Arena *arena = round->piece_arena;
    uint64_t remaining = round->chain_end - round->chain.row;
    const Batch *rows = NULL;
    TRY(tape_read(&round->chain, &rows));
    rows = batch_slice(arena, rows, 0, MIN(rows->row_count, remaining));

    const Batch *stretch = batch_slice(arena, round->stretches.rows, round->stretches.row - 1, 1);
    Batch left_keys = {1, plan->keys[LEFT_SIDE].count, stretch->columns + STRETCH_KEYS};
    const Batch *right_keys = batch_project(arena, rows, plan->keys[RIGHT_SIDE]);
    Ordering ordering = {0};
    for (uint32_t column = 0; column < left_keys.column_count; column++)
        APPEND(arena, &ordering, {.column = column});
    uint32_t *first = joiner_empty_chains(arena, 1);
    uint32_t *next = joiner_empty_chains(arena, rows->row_count);
    for (size_t row = rows->row_count; row-- > 0;) {
        if (batch_compare_rows(ordering, &left_keys, 0, right_keys, row) == 0) {
            next[row] = *first;
            *first = (uint32_t)row;
        }
    }
    joiner_set_right(join->processor, arena, rows, next);
    hand_over(join, 1, first, true);
    return NULL;
}

/* Takes the left rows before `left_end`, or as many as the current batch of pairs is for. */
static void start_piece_of_pairs(SpilledJoin *join, int64_t left_end)
{
    Round *round = &join->round;
    Arena *arena = round->piece_arena;
    const Batch *pairs = round->pairs.rows;
    const int64_t *left_numbers = batch_numbers(pairs);
    size_t start = round->pairs.row;
    size_t end = start;
    while (end < pairs->row_count && left_numbers[end] < left_end)
        end++;
    round->pairs.row = end;
    bool is_open = end == pairs->row_count;
    size_t left_count =
        (size_t)((is_open ? left_numbers[end - 1] + 1 : left_end) - round->left_number);

    uint32_t *firsts = joiner_empty_chains(arena, left_count);
    uint32_t *next = joiner_empty_chains(arena, end - start);
    for (size_t row = end; row-- > start;) {
        uint32_t *first = &firsts[left_numbers[row] - round->left_number];
        next[row - start] = *first;
        *first = (uint32_t)(row - start);
    }
    const Batch *rows = batch_slice(arena, pairs, start, end - start);
    joiner_set_right(join->processor, arena,
                     batch_widen(arena, rows, join->needed[RIGHT_SIDE], join->right->part_types),
                     next);
    hand_over(join, left_count, firsts, is_open);
}

static void start_piece_of_nothing(SpilledJoin *join, int64_t left_end)
{
    Round *round = &join->round;
    Arena *arena = round->piece_arena;
    size_t left_count = (size_t)(left_end - round->left_number);
    joiner_set_right(join->processor, arena, batch_create(arena, join->right->part_types, 0), NULL);
    hand_over(join, left_count, joiner_empty_chains(arena, left_count), false);
}

static Error *start_stretch(SpilledJoin *join)
{
    Round *round = &join->round;
    const Vector *columns = round->stretches.rows->columns;
    size_t row = round->stretches.row++;
    round->chain.row = (uint64_t)columns[STRETCH_FIRST].integers[row];
    round->chain_end = round->chain.row + (uint64_t)columns[STRETCH_LENGTH].integers[row];
    return start_piece_of_chain(join);
}

/* Ends the round instead if it has no left row left. */
static Error *start_piece(SpilledJoin *join)
{
    const JoinPlan *plan = join->processor->plan;
    Round *round = &join->round;
    arena_reset(round->piece_arena);
    if (round->chain.row < round->chain_end &&
        !(round->has_matched && joiner_stops_at_first_match(plan)))
        return start_piece_of_chain(join);
    round->chain_end = 0;

    if (!round->left_rows || round->left_row == round->left_rows->row_count) {
        round->left_row = 0;
        TRY(tape_read(&round->left, &round->left_rows));
    }
    if (!round->left_rows) {
        arena_reset(join->round_arena);
        *round = (Round){0};
        return NULL;
    }
    TRY(refill(&round->pairs));
    TRY(refill(&round->stretches));
    int64_t left_end =
        MIN(round->left_number + (int64_t)(round->left_rows->row_count - round->left_row),
            next_left_number(&round->stretches));
    if (left_end == round->left_number)
        return start_stretch(join);
    if (round->pairs.rows)
        start_piece_of_pairs(join, left_end);
    else
        start_piece_of_nothing(join, left_end);
    return NULL;
}

static void end_piece(SpilledJoin *join)
{
    Round *round = &join->round;
    const Pairing *pairing = join->processor->run.state;
    size_t done_count = round->piece_left_count - pairing->is_last_left_open;
    round->has_matched = pairing->is_last_left_open && pairing->is_matched[LEFT_SIDE][done_count];
    round->left_row += done_count;
    round->left_number += (int64_t)done_count;

    const Batch *right = pairing->rows[RIGHT_SIDE];
    if (!join->right_matches)
        return;
    const int64_t *numbers = batch_numbers(right);
    for (size_t row = 0; row < right->row_count; row++)
        join->right_matches[numbers[row] / 8] |= pairing->is_matched[RIGHT_SIDE][row]
                                                 << numbers[row] % 8;
}

static void copy_matches(const SpilledJoin *join, uint64_t first, size_t count, bool *is_matched)
{
    for (uint64_t row = first; join->right_matches && row < first + count; row++)
        is_matched[row - first] = join->right_matches[row / 8] >> row % 8 & 1;
}

static Error *finish_right(SpilledJoin *join, const Batch **batch)
{
    const Pairing *pairing = join->processor->run.state;
    if (!join->right_matches)
        return NULL;
    if (!join->finishing)
        join->finishing = dealer_merge(join->right, join->processor->run_arena);
    const Batch *rows = NULL;
    TRY(merge_next(join->finishing, &rows));
    if (!rows)
        return NULL;
    PROBE("spill/join-right-rows");
    joiner_set_right(join->processor, join->processor->batch_arena, rows, NULL);
    copy_matches(join, (uint64_t)batch_numbers(rows)[0], rows->row_count,
                 pairing->is_matched[RIGHT_SIDE]);
    *batch = joiner_finish_right(join->processor);
    return NULL;
}

/* EXEC-13: a later piece may hold a second match for the open left row, so its output waits. */
static const Batch *withhold_open_row(SpilledJoin *join, const Batch *output)
{
    const Processor *processor = join->processor;
    bool is_open = !joiner_has_left_rows(processor) && join->round.has_matched;
    if (!is_open && !join->withheld)
        return output;
    Arena *arena = processor->batch_arena;
    BatchBuilder *rows = NEW(arena, BatchBuilder);
    *rows = batch_builder_create(arena, processor->core_types);
    if (join->withheld)
        batch_builder_append(rows, join->withheld);
    batch_builder_append(rows, output);
    arena_reset(join->withheld_arena);
    size_t count = rows->batch.row_count - is_open;
    join->withheld =
        is_open ? batch_copy(join->withheld_arena, batch_slice(arena, &rows->batch, count, 1))
                : NULL;
    return batch_slice(arena, &rows->batch, 0, count);
}

Error *spilled_join_next(SpilledJoin *join, const Batch **batch)
{
    Processor *processor = join->processor;
    if (!join->round.piece_arena && join->has_left_ended)
        return join->left_error ? join->left_error : finish_right(join, batch);
    if (!join->round.piece_arena)
        TRY(start_round(join));
    if (!joiner_has_left_rows(processor))
        TRY(start_piece(join));
    if (!joiner_has_left_rows(processor)) {
        *batch = NEW(processor->batch_arena, Batch);
        return NULL;
    }
    TRY(joiner_next(processor, batch));
    if (!joiner_has_left_rows(processor))
        end_piece(join);
    const JoinPlan *plan = processor->plan;
    if (plan->kind == JOIN_SINGLE)
        *batch = withhold_open_row(join, *batch);
    return NULL;
}

/* Rows without numbers come back by part, which keeps the order of each chain. */
Error *spilled_join_recall(SpilledJoin *join, MemoryAccount *account, const Batch **right)
{
    Dealer *dealer = join->right;
    if (join->round.piece_arena || join->has_left_ended ||
        !account_try(account, dealer_bytes(dealer) + dealer->row_count * KEY_CHAINS_ROW_BYTES))
        return NULL;
    Arena *arena = join->processor->run_arena;
    BatchBuilder *builder = NEW(arena, BatchBuilder);
    *builder = batch_builder_create(arena, dealer->options.types);
    batch_builder_reserve(builder, dealer->row_count);
    *right = &builder->batch;
    return dealer_visit(dealer, append_visited_rows, builder);
}

void spilled_join_stop(SpilledJoin *join, bool *is_matched)
{
    PROBE("spill/join-stopped");
    copy_matches(join, 0, join->right->row_count, is_matched);
    dealer_destroy(join->right);
}
