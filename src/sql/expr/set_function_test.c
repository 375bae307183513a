#include "sql/expr/expr_fixture.h"

#include "sql/expr/set_function.h"

/* CONTRACT-3 */
static void positions_are_those_that_other_nodes_expect(void **state)
{
    Buffer listed = {.arena = *state};
    for (size_t i = 0; i < set_function_count; i++) {
        const Function *signature = &set_functions[i].signature;
        buffer_format(&listed, "%s/%d ", signature->name, (int)signature->parameter_count);
    }
    assert_string_equal(
        buffer_text(&listed),
        "once/1 ordinality/0 word/0 catcode/0 catdesc/0 generate_series/2 generate_series/3 "
        "generate_series/2 generate_series/3 generate_series/2 generate_series/3 "
        "generate_series/3 generate_series/3 unnest/1 generate_subscripts/2 generate_subscripts/3 "
        "regexp_matches/2 regexp_matches/3 regexp_split_to_table/2 regexp_split_to_table/3 "
        "string_to_table/2 string_to_table/3 _pg_expandarray/1 pg_partition_ancestors/1 ");

    static const TypeId series[] = {TYPE_INTEGER, TYPE_INTEGER, TYPE_BIGINT,    TYPE_BIGINT,
                                    TYPE_NUMERIC, TYPE_NUMERIC, TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ};
    for (size_t i = 0; i < COUNT_OF(series); i++)
        assert_int_equal(set_functions[SET_FUNCTION_INTEGERS + i].signature.result, series[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(positions_are_those_that_other_nodes_expect)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
