#include "harness/oracle/placement.h"

#include "harness/script/script_fixture.h"

static const char *difference(Arena *arena, const char *distributed, const char *local)
{
    const char *text = rows_difference(
        arena,
        (NamedRows){"the distributed plan",
                    outcome_of_rows(arena, TYPE_NUMERIC, 2, distributed).result.rows},
        (NamedRows){"the local plan", outcome_of_rows(arena, TYPE_NUMERIC, 2, local).result.rows});
    return text ? text : "";
}

/* INVARIANT-19 */
static void rows_are_compared_as_bags(void **state)
{
    assert_string_equal(difference(*state, "1,2;3,~;1,2", "3,~;1,2;1.0,2"), "");
    assert_contains(difference(*state, "1,2;3,~;1,2", "3,~;1,2"), "distributed plan gives (1, 2)");
    assert_contains(difference(*state, "1,2", "1,2;3,~"), "local plan gives (3, NULL)");
    assert_contains(difference(*state, "1,2;1,2;3,4", "1,2;3,4;3,4"), "distributed plan");
}

static uint64_t comparisons_of(Arena *arena, const char *query)
{
    const char *text =
        arena_format(arena,
                     "cluster nodes=3 placement=on\n\n"
                     "statement ok\nCREATE TABLE t (k int PRIMARY KEY, g int, f float8, n numeric, "
                     "m numeric(5, 2));\nCREATE SEQUENCE s;\n"
                     "INSERT INTO t SELECT k, k %% 2, k, k, k FROM generate_series(1, 9) k\n\n"
                     "layout t split=(4, 7) nodes=(1, 2, 3)\n\n"
                     "statement ok\nSET distsql = always\n\nstatement ok\n%s\n",
                     query);
    Tally tally;
    assert_string_equal(script_findings(arena, text, (DriverOptions){.seed = 1}, &tally), "");
    return tally.compared;
}

/* INVARIANT-19 */
static void only_queries_with_one_answer_are_compared(void **state)
{
    static const char *const compared[] = {
        "SELECT g, sum(n), max(m), count(DISTINCT f) FROM t GROUP BY g",
        "SELECT k FROM t ORDER BY k LIMIT 2",
        "SELECT f FROM t WHERE k IN (SELECT g FROM t UNION SELECT 5)",
    };
    static const char *const open[] = {
        "SELECT k FROM t ORDER BY g LIMIT 2",
        "SELECT sum(f) FROM t",
        "SELECT max(n) FROM t",
        "SELECT DISTINCT n FROM t",
        "SELECT k, (SELECT array_agg(k) FROM t) FROM t",
        "SELECT row_number() OVER (ORDER BY g) FROM t",
        "SELECT k FROM t WHERE random() < 0.5",
        "SELECT nextval('s') FROM t",
        "UPDATE t SET g = g + 1 RETURNING g",
    };
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        assert_int_equal(comparisons_of(*state, compared[i]), 1);
    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_int_equal(comparisons_of(*state, open[i]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(rows_are_compared_as_bags),
        ARENA_TEST(only_queries_with_one_answer_are_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
