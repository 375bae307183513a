/* Aggregate and window calls. What these expect is what PostgreSQL 15 gives, but for the last two.
 */
#include "sql/bind/bind_fixture.h"

static const char schema[] = "CREATE TABLE t (a int PRIMARY KEY, b int, c text);"
                             "CREATE TABLE u (a bigint, d numeric(5,2), v varchar(5), h char(3))";

#define EXPECT(sql, expected) assert_string_equal(describe_binding(*state, schema, sql), expected)

/* AGG-1 */
static void aggregates_take_overloads(void **state)
{
    EXPECT("select every(true), bit_or(1::int2), variance(a), stddev('1'), corr(a, d), "
           "regr_count(a, a) from u",
           "every boolean, bit_or smallint, variance numeric, stddev double precision, corr double "
           "precision, regr_count bigint");
    EXPECT(
        "select string_agg(v, h), array_agg(v), array_agg(h), min(v), max(h), count(null) from u",
        "string_agg text, array_agg character varying[], array_agg character[], min text, max "
        "character, count bigint");
    EXPECT("select array_agg(null)", "42725 at 8: function array_agg(unknown) is not unique");
    EXPECT("select string_agg(b, ',') from t",
           "42883 at 8: function string_agg(integer, unknown) does not exist");
    EXPECT("select max(true)", "42883 at 8: function max(boolean) does not exist");
    EXPECT("select stddev('{1}'::float8[])",
           "42883 at 8: function stddev(double precision[]) does not exist");
    EXPECT("select moments(1)", "42883 at 8: function moments(integer) does not exist");
}

/* AGG-9 */
static void ordered_sets_need_within_group(void **state)
{
    EXPECT("select mode() within group (order by v), percentile_cont(0.5) within group (order by "
           "d) from u",
           "mode character varying, percentile_cont double precision");
    EXPECT("select percentile_disc(0.5, b) from t",
           "42809 at 8: WITHIN GROUP is required for ordered-set aggregate percentile_disc");
    EXPECT("select sum() within group (order by b) from t",
           "42809 at 8: sum is not an ordered-set aggregate, so it cannot have WITHIN GROUP");
    EXPECT("select percentile_cont(0.5) within group (order by c) from t",
           "42883 at 8: function percentile_cont(numeric, text) does not exist");
    EXPECT("select percentile_disc() within group (order by 0.5, b) from t",
           "42883 at 8: function percentile_disc(numeric, integer) does not exist");
    EXPECT("select mode() within group (order by b) over () from t",
           "0A000 at 8: OVER is not supported for ordered-set aggregate mode");
    EXPECT("select percentile_disc(sum(a)) within group (order by b) from t",
           "42803 at 24: aggregate function calls cannot be nested");
    EXPECT("select percentile_disc(a) within group (order by b) from t",
           "42803 at 24: column \"t.a\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
}

/* AGG-10, AGG-11 */
static void clauses_belong_to_aggregates(void **state)
{
    EXPECT("select sum(a) filter (where b) from t",
           "42804 at 29: argument of FILTER must be type boolean, not type integer");
    EXPECT("select sum(a) filter (where max(b) > 0) from t",
           "42803 at 29: aggregate functions are not allowed in FILTER");
    EXPECT("select count(*) filter (where generate_series(1, 2) > 1)",
           "0A000 at 31: set-returning functions are not allowed in FILTER");
    EXPECT("select sum(a order by max(b)) from t",
           "42803 at 23: aggregate function calls cannot be nested");
    EXPECT("select array_agg(distinct a order by b) from t",
           "42P10 at 38: in an aggregate with DISTINCT, ORDER BY expressions must appear in "
           "argument list");
    EXPECT("select abs(a order by a) from t",
           "42809 at 8: ORDER BY specified, but abs is not an aggregate function");
    EXPECT("select abs(a) filter (where true) from t",
           "42809 at 8: FILTER specified, but abs is not an aggregate function");
    EXPECT("select abs() within group (order by a) from t",
           "42809 at 8: WITHIN GROUP specified, but abs is not an aggregate function");
    EXPECT(
        "select abs(a) over () from t",
        "42809 at 8: OVER specified, but abs is not a window function nor an aggregate function");
    EXPECT("select current_database() over ()",
           "42809 at 8: OVER specified, but current_database is not a window function nor an "
           "aggregate function");
}

/* QUERY-22 */
static void outer_aggregates_are_checked_in_their_own_query(void **state)
{
    EXPECT("select b, (select max(a)) from t",
           "42803 at 8: column \"t.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select 1 from t where (select max(b)) > 0",
           "42803 at 31: aggregate functions are not allowed in WHERE");
    EXPECT("select sum((select max(b))) from t",
           "42803 at 20: aggregate function calls cannot be nested");
    EXPECT("select (select max(min(b))) from t",
           "42803 at 20: aggregate function calls cannot be nested");
    EXPECT("select b from t group by (select max(b))",
           "42803 at 34: aggregate functions are not allowed in GROUP BY");
}

/* WINDOW-1 */
static void window_functions_take_overloads(void **state)
{
    EXPECT("select rank() over (), cume_dist() over (), ntile('1') over (), lag(v) over (), "
           "lead(a, 1, d) over () from u",
           "rank bigint, cume_dist double precision, ntile integer, lag character varying, lead "
           "numeric");
    EXPECT("select rank() from t", "42809 at 8: window function rank requires an OVER clause");
    EXPECT("select rank(1) over () from t",
           "42809 at 8: WITHIN GROUP is required for ordered-set aggregate rank");
    EXPECT("select lag('a') over () from t",
           "42804 at 0: could not determine polymorphic type because input has type unknown");
    EXPECT("select lag(a, 1, c) over () from t",
           "42883 at 8: function lag(integer, integer, text) does not exist");
    EXPECT("select ntile(1::int8) over ()", "42883 at 8: function ntile(bigint) does not exist");
    EXPECT("select count() over ()",
           "42809 at 8: count(*) must be used to call a parameterless aggregate function");
    EXPECT("select count(distinct a) over () from t",
           "0A000 at 8: DISTINCT is not implemented for window functions");
    EXPECT("select sum(a order by b) over () from t",
           "0A000 at 8: aggregate ORDER BY is not implemented for window functions");
    EXPECT("select rank() filter (where true) over ()",
           "0A000 at 8: FILTER is not implemented for non-aggregate window functions");
    EXPECT("select lag() within group (order by a) over () from t",
           "42809 at 8: window function lag cannot have WITHIN GROUP");
}

/* WINDOW-4, WINDOW-6, WINDOW-7 */
static void frames_are_checked(void **state)
{
    EXPECT(
        "select rank() over (range 1 preceding) from t",
        "42P20 at 20: RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
    EXPECT("select rank() over (groups 1 preceding) from t",
           "42P20 at 20: GROUPS mode requires an ORDER BY clause");
    EXPECT(
        "select rank() over (order by v range 1 preceding) from u",
        "0A000 at 38: RANGE with offset PRECEDING/FOLLOWING is not supported for column type text");
    EXPECT("select rank() over (order by a range 1.5 preceding) from t",
           "0A000 at 38: RANGE with offset PRECEDING/FOLLOWING is not supported for column type "
           "integer and offset type numeric");
    EXPECT("select rank() over (order by a range '1.5' preceding) from t",
           "22P02 at 38: invalid input syntax for type integer: \"1.5\"");
    EXPECT("select rank() over (rows true preceding) from t",
           "42804 at 26: argument of ROWS must be type bigint, not type boolean");
    EXPECT("select rank() over (rows b preceding) from t",
           "42P10 at 26: argument of ROWS must not contain variables");
    EXPECT("select rank() over (rows count(*) preceding) from t",
           "42803 at 26: aggregate functions are not allowed in window ROWS");
    EXPECT("select rank() over (rows rank() over () preceding) from t",
           "42P20 at 26: window functions are not allowed in window definitions");
    EXPECT("select rank() over (rows 1 following) from t",
           "42P20 at 26: frame starting from following row cannot end with current row");
}

/* WINDOW-8 */
static void named_windows_are_checked(void **state)
{
    EXPECT("select rank() over w", "42704 at 20: window \"w\" does not exist");
    EXPECT("select 1 window a as (b), b as ()", "42704 at 22: window \"b\" does not exist");
    EXPECT("select 1 window w as (), w as ()", "42P20 at 31: window \"w\" is already defined");
    EXPECT("select rank() over (w partition by 1) window w as ()",
           "42P20 at 20: cannot override PARTITION BY clause of window \"w\"");
    EXPECT("select rank() over (w order by 1) window w as (order by 2)",
           "42P20 at 20: cannot override ORDER BY clause of window \"w\"");
    EXPECT("select rank() over (w) window w as (range unbounded preceding)",
           "42P20 at 20: cannot copy window \"w\" because it has a frame clause");
    EXPECT("select b as z from t window w as (order by z)",
           "42703 at 44: column \"z\" does not exist");
}

/* WINDOW-9 */
static void window_calls_have_their_places(void **state)
{
    EXPECT("select 1 from t where rank() over () > 0",
           "42P20 at 23: window functions are not allowed in WHERE");
    EXPECT("select 1 from t join u on rank() over () > 0",
           "42P20 at 27: window functions are not allowed in JOIN conditions");
    EXPECT("select rank() over () from t group by 1",
           "42P20 at 8: window functions are not allowed in GROUP BY");
    EXPECT("select 1 from t having rank() over () > 0",
           "42P20 at 24: window functions are not allowed in HAVING");
    EXPECT("select rank() over () from t for update",
           "0A000 at 0: FOR UPDATE is not allowed with window functions");
    EXPECT("select lag(generate_series(1, 2)) over ()",
           "0A000 at 12: window function calls cannot contain set-returning function calls");
    EXPECT("select 1 limit rank() over ()",
           "42P20 at 16: window functions are not allowed in LIMIT");
    EXPECT("values (rank() over ())", "42P20 at 9: window functions are not allowed in VALUES");
    EXPECT("delete from t returning rank() over ()",
           "42P20 at 25: window functions are not allowed in RETURNING");
    EXPECT("select sum(rank() over ())",
           "42803 at 12: aggregate function calls cannot contain window function calls");
    EXPECT("select sum(rank() over ()) over ()",
           "42P20 at 12: window function calls cannot be nested");
    EXPECT("select count(*) filter (where rank() over () > 0)",
           "42P20 at 31: window functions are not allowed in FILTER");
    EXPECT("select count(*) filter (where count(*) > 0) over ()",
           "42803 at 31: aggregate functions are not allowed in FILTER");
    EXPECT("select rank() over (order by rank() over ())",
           "42P20 at 30: window functions are not allowed in window definitions");
    EXPECT("select lag(b) over (), count(*) from t",
           "42803 at 12: column \"t.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select rank() over (partition by c) from t group by b",
           "42803 at 34: column \"t.c\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select distinct rank() over (order by a) from t order by rank() over (order by b)",
           "42P10 at 58: for SELECT DISTINCT, ORDER BY expressions must appear in select list");
}

static void what_is_not_built_is_named(void **state)
{
    EXPECT("select array_agg('{1}'::int[])", "0A000 at 8: array_agg of arrays is not supported");
    EXPECT("select mode() within group (order by '{1}'::int[])",
           "0A000 at 8: mode of arrays is not supported");
    EXPECT("select rank(1) within group (order by a) from t",
           "0A000 at 8: the hypothetical-set aggregate rank is not supported");
    EXPECT("select rank() over (order by generate_series(1, 2))",
           "0A000 at 30: a set-returning function in a window's definition is not supported");
}

/* WINDOW-10 */
static void windows_are_limited_in_number(void **state)
{
    Buffer sql = {.arena = *state};
    buffer_append_text(&sql, "select 1 as one order by rank() over ()");
    for (int i = 1; i < MAX_QUERY_WINDOWS; i++)
        buffer_format(&sql, ", rank() over (rows %d preceding)", i);
    EXPECT(buffer_text(&sql), "one integer");
    buffer_append_text(&sql, ", rank() over (order by 1)");
    EXPECT(buffer_text(&sql), "54000 at 0: a query can have at most 256 windows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(aggregates_take_overloads),
        ARENA_TEST(ordered_sets_need_within_group),
        ARENA_TEST(clauses_belong_to_aggregates),
        ARENA_TEST(outer_aggregates_are_checked_in_their_own_query),
        ARENA_TEST(window_functions_take_overloads),
        ARENA_TEST(frames_are_checked),
        ARENA_TEST(named_windows_are_checked),
        ARENA_TEST(window_calls_have_their_places),
        ARENA_TEST(what_is_not_built_is_named),
        ARENA_TEST(windows_are_limited_in_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
