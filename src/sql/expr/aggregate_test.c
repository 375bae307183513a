#include "sql/expr/expr_fixture.h"

#include "sql/expr/aggregate.h"

#define ONE_TYPE(type) ((TypeIdList){.items = (TypeId[]){type}, .count = 1})

/* The aggregate of the values as one group, or the SQLSTATE. */
static const char *outcome(Arena *arena, AggregateKind kind, TypeId type, const char *values)
{
    size_t count = 0;
    Vector input = vector_from_text(arena, type, values, &count);
    Accumulator *accumulator = accumulator_create(
        arena, kind, kind == AGGREGATE_COUNT_ROWS ? (TypeIdList){0} : ONE_TYPE(type));
    Selection all = selection_of_range(arena, 0, count);
    Error *error = accumulator_add(accumulator, &input, all, NEW_ARRAY(arena, uint32_t, count), 1);
    Vector result = {0};
    error = error ? error : accumulator_finish(accumulator, 1, &result);
    return error ? error->sqlstate : vector_to_text(arena, &result, 1);
}

#define assert_gives(kind, type, values, expected)                                                 \
    assert_string_equal(outcome(*state, AGGREGATE_##kind, TYPE_##type, values), expected)

/* AGG-1 */
static void has_the_names_and_types_of_postgresql(void **state)
{
    (void)state;
    AggregateKind kind = AGGREGATE_COUNT_ROWS;
    assert_true(aggregate_named("avg", &kind));
    assert_int_equal(kind, AGGREGATE_AVG);
    assert_false(aggregate_named(aggregate_name(AGGREGATE_SUM_BIGINT), &kind));
    assert_false(aggregate_named(aggregate_name(AGGREGATE_COUNT_ROWS), &kind));

    assert_int_equal(aggregate_result_type(AGGREGATE_SUM, ONE_TYPE(TYPE_SMALLINT)), TYPE_BIGINT);
    assert_int_equal(aggregate_result_type(AGGREGATE_SUM, ONE_TYPE(TYPE_BIGINT)), TYPE_NUMERIC);
    assert_int_equal(aggregate_result_type(AGGREGATE_SUM, ONE_TYPE(TYPE_TEXT)), TYPE_UNKNOWN);
    assert_int_equal(aggregate_result_type(AGGREGATE_AVG, ONE_TYPE(TYPE_REAL)), TYPE_DOUBLE);
    assert_int_equal(aggregate_result_type(AGGREGATE_MIN, ONE_TYPE(TYPE_DATE_ARRAY)),
                     TYPE_DATE_ARRAY);
    assert_int_equal(aggregate_result_type(AGGREGATE_MAX, ONE_TYPE(TYPE_BOOLEAN)), TYPE_UNKNOWN);
}

/* AGG-2 */
static void skips_nulls(void **state)
{
    assert_gives(COUNT_ROWS, INTEGER, "null,1", "2");
    assert_gives(COUNT, TEXT, "null,a", "1");
    assert_gives(COUNT, TEXT, "", "0");
    assert_gives(SUM, NUMERIC, "1.5,null,2.25", "3.75");
    assert_gives(SUM_BIGINT, BIGINT, "", "null");
    assert_gives(AVG, INTEGER, "null", "null");
    assert_gives(MIN, INTEGER, "3,null,2,4", "2");
    assert_gives(MAX, DOUBLE, "1,NaN,null,Infinity", "NaN");
}

/* AGG-2 */
static void sums_in_the_result_type(void **state)
{
    assert_gives(SUM, INTEGER, "2147483647,1", "2147483648");
    assert_gives(SUM, BIGINT, "9223372036854775807,1", "9223372036854775808");
    assert_gives(SUM_BIGINT, BIGINT, "9223372036854775807,1", SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE);
    assert_gives(SUM, NUMERIC, "1e40,0.5,-1e40", "0.5");
    assert_gives(SUM, REAL, "16777216,1,1", "1.6777216e+07");
    assert_gives(SUM, REAL, "3e38,3e38", SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE);
    assert_gives(SUM, DOUBLE, "-0", "-0");
    assert_gives(SUM, INTERVAL, "1 month,2 days", "1 mon 2 days");
}

/* AGG-3 */
static void divides_the_sum_by_the_count(void **state)
{
    assert_gives(AVG, INTEGER, "1,2,null", "1.5000000000000000");
    assert_gives(AVG, NUMERIC, "0.10,0.20,0.40", "0.23333333333333333333");
    assert_gives(AVG, REAL, "16777216,1,1", "5592406");
    assert_gives(AVG, DOUBLE, "-0", "0");
    assert_gives(AVG, INTERVAL, "1 month,1 day", "15 days 12:00:00");
}

/* AGG-2 */
static void keeps_groups_apart_as_they_grow(void **state)
{
    size_t count = 0;
    Vector input = vector_from_text(*state, TYPE_INTEGER, "1,20,300,4000", &count);
    const uint32_t groups[] = {0, 2, 0, 0};
    Accumulator *sums = accumulator_create(*state, AGGREGATE_SUM, ONE_TYPE(TYPE_INTEGER));
    assert_ok(accumulator_add(sums, &input, selection_of_range(*state, 0, 1), groups, 1));
    assert_ok(accumulator_add(sums, &input, selection_of_range(*state, 1, 2), groups, 3));

    Vector result = {0};
    assert_ok(accumulator_finish(sums, 8, &result));
    assert_string_equal(vector_to_text(*state, &result, 8), "301,null,20,null,null,null,null,null");
}

/* Gives group 0 the first of 2,000 ascending numbers, and group 1 the rest, a batch for each. */
static const char *aggregate_long_values(Arena *arena, AggregateKind kind, TypeId type)
{
    Heap *heap = heap_create();
    Accumulator *accumulator = accumulator_create(arena_create(heap), kind, ONE_TYPE(type));
    for (int i = 0; i < 2000; i++) {
        Arena *batch = arena_create_child(arena);
        size_t count = 0;
        Vector input =
            vector_from_text(batch, type, arena_format(batch, "%d%040d", 1000 + i, 0), &count);
        uint32_t group = i > 0;
        assert_ok(accumulator_add(accumulator, &input, selection_of_range(batch, 0, 1), &group, 2));
        arena_destroy(batch);
    }
    assert_in_range(heap_live_bytes(heap), 1, 20000);

    Vector result = {0};
    assert_ok(accumulator_finish(accumulator, 2, &result));
    const char *text = vector_to_text(arena, &result, 2);
    heap_destroy(heap);
    return text;
}

/* AGG-4 */
static void frees_replaced_values(void **state)
{
    assert_string_equal(aggregate_long_values(*state, AGGREGATE_MAX, TYPE_TEXT),
                        arena_format(*state, "1000%040d,2999%040d", 0, 0));
    assert_string_equal(aggregate_long_values(*state, AGGREGATE_SUM, TYPE_NUMERIC),
                        arena_format(*state, "1000%040d,3998000%040d", 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(has_the_names_and_types_of_postgresql),
        ARENA_TEST(skips_nulls),
        ARENA_TEST(sums_in_the_result_type),
        ARENA_TEST(divides_the_sum_by_the_count),
        ARENA_TEST(keeps_groups_apart_as_they_grow),
        ARENA_TEST(frees_replaced_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
