#include "sql/expr/expr_fixture.h"

#include "base/random.h"
#include "sql/expr/frame_aggregate.h"

static Batch *numbers_below(Arena *arena, size_t count)
{
    Batch *rows =
        batch_create(arena, (TypeIdList){.items = (TypeId[]){TYPE_INTEGER}, .count = 1}, count);
    for (size_t row = 0; row < count; row++)
        rows->columns[0].integers[row] = (int64_t)row;
    return rows;
}

static FrameAggregate *aggregate_over(Arena *arena, AggregateKind kind, const Batch *rows)
{
    Aggregate call = {.kind = kind, .arguments = {.items = (uint32_t[]){0}, .count = 1}};
    return frame_aggregate_create(arena, &call, rows);
}

static Value from_scratch(Arena *arena, AggregateKind kind, const Batch *rows, FrameRows frame)
{
    TypeIdList types = {.items = &rows->columns[0].type, .count = 1};
    Accumulator *accumulator = accumulator_create(arena, kind, types);
    const uint32_t *groups = NEW_ARRAY(arena, uint32_t, rows->row_count);
    for (size_t i = 0; i < FRAME_RUN_COUNT; i++) {
        RowRun run = frame.runs[i];
        Selection selection = selection_of_range(arena, run.start, run.end - run.start);
        assert_ok(accumulator_add(accumulator, rows->columns, selection, groups, 1));
    }
    Vector result = {0};
    assert_ok(accumulator_finish(accumulator, 1, &result));
    return vector_get(&result, 0);
}

static FrameRows random_frame(RandomStream *stream, size_t row_count)
{
    FrameRows frame = {0};
    size_t edge = 0;
    for (size_t i = 0; i < FRAME_RUN_COUNT; i++) {
        frame.runs[i].start = edge += random_below(stream, 2) * random_below(stream, row_count / 6);
        frame.runs[i].end = edge += random_below(stream, 2) * random_below(stream, row_count / 6);
    }
    return frame;
}

/* WINDOW-1, WINDOW-12 */
static void agrees_with_an_accumulator_on_any_frames(void **state)
{
    RandomStream stream = {.seed = 1};
    Batch *rows = numbers_below(*state, 1200);
    for (size_t row = 0; row < rows->row_count; row++) {
        rows->columns[0].integers[row] = (int64_t)random_below(&stream, 100000);
        rows->columns[0].nulls[row] = random_below(&stream, 5) == 0;
    }
    const AggregateKind kinds[] = {AGGREGATE_COUNT,   AGGREGATE_AVG,      AGGREGATE_MIN,
                                   AGGREGATE_BIT_XOR, AGGREGATE_VAR_SAMP, AGGREGATE_ARRAY_AGG};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        FrameAggregate *aggregate = aggregate_over(*state, kinds[i], rows);
        TypeId type = aggregate_result_type(
            kinds[i], (TypeIdList){.items = &rows->columns[0].type, .count = 1});
        for (int trial = 0; trial < 200; trial++) {
            FrameRows frame = random_frame(&stream, rows->row_count);
            Value expected = from_scratch(*state, kinds[i], rows, frame);
            Value actual = {0};
            assert_ok(frame_aggregate_get(aggregate, *state, frame, &actual));
            assert_true(value_is_identical(type, &actual, &expected));
        }
    }
}

/* WINDOW-12: adding each frame up anew would take 10^11 steps, and the suite would time out. */
static void wide_frames_take_little_time(void **state)
{
    const size_t count = 400000;
    const Batch *rows = numbers_below(*state, count);
    FrameAggregate *shrinking = aggregate_over(*state, AGGREGATE_SUM, rows);
    FrameAggregate *growing = aggregate_over(*state, AGGREGATE_SUM, rows);
    for (size_t row = 0; row < count; row++) {
        Value before = {0};
        Value rest = {0};
        assert_ok(frame_aggregate_get(growing, *state, (FrameRows){{{0, row + 1}}}, &before));
        assert_ok(frame_aggregate_get(shrinking, *state, (FrameRows){{{row, count}}}, &rest));
        assert_int_equal(before.integer, row * (row + 1) / 2);
        assert_int_equal(before.integer + rest.integer, count * (count - 1) / 2 + row);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(agrees_with_an_accumulator_on_any_frames),
        ARENA_TEST(wide_frames_take_little_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
