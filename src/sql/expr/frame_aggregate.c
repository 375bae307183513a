/*
 * WINDOW-12. A frame that only grew goes on from the last state. Any other is put together from
 * single rows and from aligned blocks, whose sizes are powers of two and whose states are kept.
 * Nothing is ever subtracted, so min and max work alike and floats do not drift.
 */
#include "sql/expr/frame_aggregate.h"

#include <string.h>

#include "sql/expr/aggregate_method.h"

enum {
    SMALLEST_BLOCK = 32,
    LEVEL_COUNT = 28, /* enough for the rows that a uint32_t can number */
};

/* Runs here are over `counted`, the rows that pass the filter and that no null skips. */
struct FrameAggregate {
    Fold fold; /* for the blocks */
    Vector arguments[AGGREGATE_MAX_ARGUMENTS];
    IndexList counted;
    uint32_t *counted_before;   /* for each row, and for the end */
    void **blocks[LEVEL_COUNT]; /* each level and each state is NULL until needed */

    Arena *state_arena;
    void *state; /* of `covered`; NULL at first */
    FrameRows covered;
    Arena *result_arena;
    Value result;
};

static bool passes_filter(const Aggregate *call, const Batch *rows, size_t row)
{
    if (!call->has_filter)
        return true;
    const Vector *filter = &rows->columns[call->filter];
    return !filter->nulls[row] && filter->integers[row];
}

FrameAggregate *frame_aggregate_create(Arena *arena, const Aggregate *call, const Batch *rows)
{
    FrameAggregate *aggregate = NEW(arena, FrameAggregate);
    TypeIdList types = {0};
    EACH(column, call->arguments) {
        aggregate->arguments[types.count] = rows->columns[*column];
        APPEND(arena, &types, rows->columns[*column].type);
    }
    aggregate->fold = fold_create(arena, call->kind, types);
    aggregate->state_arena = arena_create_child(arena);
    aggregate->result_arena = arena_create_child(arena);

    aggregate->counted_before = NEW_ARRAY(arena, uint32_t, rows->row_count + 1);
    for (uint32_t row = 0; row < rows->row_count; row++) {
        if (passes_filter(call, rows, row) &&
            !fold_skips(&aggregate->fold, aggregate->arguments, row))
            APPEND(arena, &aggregate->counted, row);
        aggregate->counted_before[row + 1] = (uint32_t)aggregate->counted.count;
    }
    return aggregate;
}

static Error *add_singly(const FrameAggregate *aggregate, const Fold *fold, void *state, RowRun run)
{
    for (size_t i = run.start; i < run.end; i++)
        TRY(fold->method->add(fold, state, aggregate->arguments, aggregate->counted.items[i]));
    return NULL;
}

static size_t block_size(size_t level)
{
    return (size_t)SMALLEST_BLOCK << level;
}

static Error *add_block(FrameAggregate *aggregate, const Fold *fold, void *state, size_t level,
                        size_t start)
{
    const Fold *lasting = &aggregate->fold;
    size_t size = block_size(level);
    if (!aggregate->blocks[level])
        aggregate->blocks[level] =
            NEW_ARRAY(lasting->arena, void *, aggregate->counted.count / size);

    void **block = &aggregate->blocks[level][start / size];
    if (!*block) {
        *block = arena_allocate(lasting->arena, fold->method->state_size);
        if (level == 0)
            TRY(add_singly(aggregate, lasting, *block, (RowRun){start, start + size}));
        for (size_t half = 0; level > 0 && half < 2; half++)
            TRY(add_block(aggregate, lasting, *block, level - 1, start + half * size / 2));
    }
    return fold_merge(fold, state, *block);
}

static bool starts_with_block(RowRun run, size_t level)
{
    return run.start % block_size(level) == 0 && block_size(level) <= run.end - run.start;
}

static Error *add_by_blocks(FrameAggregate *aggregate, const Fold *fold, RowRun run)
{
    while (run.start < run.end) {
        if (!starts_with_block(run, 0)) {
            size_t end = MIN(run.end, (run.start / SMALLEST_BLOCK + 1) * SMALLEST_BLOCK);
            TRY(add_singly(aggregate, fold, aggregate->state, (RowRun){run.start, end}));
            run.start = end;
            continue;
        }
        size_t level = 0;
        while (starts_with_block(run, level + 1))
            level++;
        TRY(add_block(aggregate, fold, aggregate->state, level, run.start));
        run.start += block_size(level);
    }
    return NULL;
}

/* With empty runs dropped and adjacent ones joined, so that equal sets of rows compare equal. */
static FrameRows counted_part(const FrameAggregate *aggregate, FrameRows frame)
{
    FrameRows part = {0};
    size_t count = 0;
    for (size_t i = 0; i < FRAME_RUN_COUNT; i++) {
        RowRun run = {aggregate->counted_before[frame.runs[i].start],
                      aggregate->counted_before[frame.runs[i].end]};
        if (run.start == run.end)
            continue;
        if (count > 0 && part.runs[count - 1].end == run.start)
            part.runs[count - 1].end = run.end;
        else
            part.runs[count++] = run;
    }
    return part;
}

static bool extends(const FrameRows *frame, const FrameRows *before)
{
    return frame->runs[1].end == 0 && before->runs[1].end == 0 &&
           frame->runs[0].start == before->runs[0].start &&
           frame->runs[0].end >= before->runs[0].end;
}

/* The first frame is added up row by row, so that one that never shrinks rounds as in PostgreSQL.
 */
static Error *cover(FrameAggregate *aggregate, FrameRows frame)
{
    Fold fold = aggregate->fold;
    fold.arena = aggregate->state_arena;
    if (aggregate->state && extends(&frame, &aggregate->covered))
        return add_singly(aggregate, &fold, aggregate->state,
                          (RowRun){aggregate->covered.runs[0].end, frame.runs[0].end});

    bool is_first = !aggregate->state;
    arena_reset(fold.arena);
    aggregate->state = arena_allocate(fold.arena, fold.method->state_size);
    for (size_t i = 0; i < FRAME_RUN_COUNT; i++) {
        TRY(is_first || !fold.method->merge
                ? add_singly(aggregate, &fold, aggregate->state, frame.runs[i])
                : add_by_blocks(aggregate, &fold, frame.runs[i]));
    }
    return NULL;
}

static Error *update_result(FrameAggregate *aggregate, FrameRows frame)
{
    if (aggregate->state && memcmp(&frame, &aggregate->covered, sizeof frame) == 0)
        return NULL;
    TRY(cover(aggregate, frame));
    aggregate->covered = frame;

    Fold fold = aggregate->fold;
    fold.arena = aggregate->result_arena;
    arena_reset(fold.arena);
    return fold_finish(&fold, aggregate->state, &aggregate->result);
}

Error *frame_aggregate_get(FrameAggregate *aggregate, Arena *arena, FrameRows frame, Value *result)
{
    TRY(error_copy(arena, update_result(aggregate, counted_part(aggregate, frame))));
    *result = value_copy(arena, aggregate->fold.result, aggregate->result);
    return NULL;
}
