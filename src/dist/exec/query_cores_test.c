/* The cores of compound queries, under batches of every size, and the specs that they refuse. */
#include "dist/exec/exec_fixture.h"
#include "sql/expr/set_function.h"

static const char *combine(Bench *bench, bool is_except, bool is_all, const char *right_types)
{
    SetOperationSpec *operation = NEW_MESSAGE(bench->arena, set_operation_spec);
    operation->is_except = is_except;
    operation->is_all = is_all;
    TestInput *left = input_of(bench, "i", "1;1;1;2;2;null;3;3;");
    TestInput *right = input_of(bench, right_types, "1;null;1;4;2;2;2;");
    return run(bench, spec_of(bench, CORE_SPEC__CORE_SET_OPERATION, operation), left, right);
}

/* QUERY-6, EXEC-1 */
static void set_operations_count_copies(Bench *bench)
{
    assert_string_equal(combine(bench, false, false, "i"), "1;2;null;");
    assert_string_equal(combine(bench, false, true, "i"), "1;1;2;2;null;");
    assert_string_equal(combine(bench, true, false, "i"), "3;");
    assert_string_equal(combine(bench, true, true, "i"), "1;3;3;");
    assert_string_equal(combine(bench, true, true, "t"), REFUSED);
}

static const char *distinct_presorted_by(Bench *bench, uint32_t column)
{
    DistinctSpec *distinct = NEW_MESSAGE(bench->arena, distinct_spec);
    for (uint32_t key = 0; key < 2; key++)
        MESSAGE_APPEND(bench->arena, distinct, keys, key);
    MESSAGE_APPEND(bench->arena, distinct, presorted, column);
    return run(bench, spec_of(bench, CORE_SPEC__CORE_DISTINCT, distinct),
               input_of(bench, "iii", "1,2,0;1,1,0;1,2,9;2,2,0;null,1,0;null,1,9;"), NULL);
}

/* EXEC-43, EXEC-1 */
static void only_keys_can_be_presorted(Bench *bench)
{
    assert_string_equal(distinct_presorted_by(bench, 0), "1,2,0;1,1,0;2,2,0;null,1,0;");
    assert_string_equal(distinct_presorted_by(bench, 2), REFUSED);
}

static const char *fetch(Bench *bench, const char *offset, const char *limit, uint32_t tie_column)
{
    LimiterSpec *limiter = NEW_MESSAGE(bench->arena, limiter_spec);
    limiter->offset = expression(bench, offset);
    limiter->limit = expression(bench, limit);
    MESSAGE_APPEND(bench->arena, limiter, tie_columns, tie_column);
    return run(bench, spec_of(bench, CORE_SPEC__CORE_LIMITER, limiter),
               input_of(bench, "i", "1;2;2;2;2;2;3;4;4;"), NULL);
}

/* QUERY-8, EXEC-1 */
static void ties_are_kept_across_batches(Bench *bench)
{
    assert_string_equal(fetch(bench, "0", "1", 0), "1;");
    assert_string_equal(fetch(bench, "0", "2", 0), "1;2;2;2;2;2;");
    assert_string_equal(fetch(bench, "3", "1", 0), "2;2;2;");
    assert_string_equal(fetch(bench, "6", "2", 0), "3;4;4;");
    assert_string_equal(fetch(bench, "1", "0", 0), "");
    assert_string_equal(fetch(bench, "0", "1", 1), REFUSED);
    assert_string_equal(fetch(bench, "0", "@1", 0), REFUSED);
}

static const char *expand(Bench *bench, uint32_t function, const char *types)
{
    SetCallSpec *call = NEW_MESSAGE(bench->arena, set_call_spec);
    call->function = function;
    for (uint32_t column = 0; column < 2; column++)
        MESSAGE_APPEND(bench->arena, call, arguments, column);
    ProjectSetSpec *calls = NEW_MESSAGE(bench->arena, project_set_spec);
    MESSAGE_APPEND(bench->arena, calls, calls, call);
    return run(bench, spec_of(bench, CORE_SPEC__CORE_PROJECT_SET, calls),
               input_of(bench, types, "1,3;2,1;null,4;5,5;"), NULL);
}

/* QUERY-20, EXEC-1 */
static void sets_follow_their_input(Bench *bench)
{
    assert_string_equal(expand(bench, SET_FUNCTION_INTEGERS, "ii"), "1,3,1;1,3,2;1,3,3;5,5,5;");
    assert_string_equal(expand(bench, SET_FUNCTION_INTEGERS, "it"), REFUSED);
    assert_string_equal(expand(bench, SET_FUNCTION_ONCE, "ii"), REFUSED);
    assert_string_equal(expand(bench, (uint32_t)set_function_count, "ii"), REFUSED);
}

/* EXEC-1 */
static void a_call_needs_its_subquery_and_a_work_table_its_recursion(Bench *bench)
{
    LateralJoinerSpec *joiner = NEW_MESSAGE(bench->arena, lateral_joiner_spec);
    ProcessorSpec *spec = spec_of(bench, CORE_SPEC__CORE_LATERAL_JOINER, joiner);
    assert_string_equal(run(bench, spec, input_of(bench, "i", "1;"), NULL), REFUSED);
    joiner->call = NEW_MESSAGE(bench->arena, rows_call_spec);
    MESSAGE_APPEND(bench->arena, joiner->call, outer_values, expression(bench, "@1"));
    assert_string_equal(run(bench, spec, input_of(bench, "i", "1;"), NULL), REFUSED);

    SubplanSpec *subplan = NEW_MESSAGE(bench->arena, subplan_spec);
    subplan->root = NEW_MESSAGE(bench->arena, subplan_node_spec);
    subplan->root->core =
        spec_of(bench, CORE_SPEC__CORE_WORK_TABLE, NEW_MESSAGE(bench->arena, work_table_spec))
            ->core;
    MESSAGE_APPEND(bench->arena, joiner, subplans, subplan);
    assert_string_equal(run(bench, spec, input_of(bench, "i", "1;"), NULL), REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(set_operations_count_copies),
        BENCH_TEST(ties_are_kept_across_batches),
        BENCH_TEST(only_keys_can_be_presorted),
        BENCH_TEST(sets_follow_their_input),
        BENCH_TEST(a_call_needs_its_subquery_and_a_work_table_its_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
