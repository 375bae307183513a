/* Columns and errors. Unless a test says otherwise, what it expects is what PostgreSQL 15 gives. */
#include "base/base_fixture.h"

#include "sql/bind/bind_fixture.h"

static const char schema[] = "CREATE TABLE t (a int PRIMARY KEY, b int, c text);"
                             "CREATE TABLE u (a bigint, d numeric(5,2), v varchar(5), h char(3))";

#define EXPECT(sql, expected) assert_string_equal(describe_binding(*state, schema, sql), expected)

/* BIND-1, BIND-2 */
static void literals_take_their_types(void **state)
{
    EXPECT("select 2147483647, 2147483648, -2147483648, 9223372036854775808, 1.0, 1e3",
           "?column? integer, ?column? bigint, ?column? integer, ?column? numeric, ?column? "
           "numeric, ?column? numeric");
    EXPECT("select 'a', null, true, '1' + 1, null = null",
           "?column? text, ?column? text, ?column? boolean, ?column? integer, ?column? boolean");
    EXPECT("select 1e999999", "22003 at 8: value overflows numeric format");
    EXPECT("select 'é', 1 + 'x'", "22P02 at 17: invalid input syntax for type integer: \"x\"");
    EXPECT("select date 'x'", "22007 at 13: invalid input syntax for type date: \"x\"");
    EXPECT("select interval 'x' day", "22007 at 17: invalid input syntax for type interval: \"x\"");
}

/* BIND-3 */
static void overloads_are_chosen_as_in_postgresql(void **state)
{
    EXPECT("select 1::int2 + 1::int2, 1 + 1::int8, 1 + 1.0, 1 + 1::real, 1::real * 1::real",
           "?column? smallint, ?column? bigint, ?column? numeric, ?column? double precision, "
           "?column? real");
    EXPECT("select abs('1'), round(1), round(1, 1), length(h), upper(v), v || 1 from u",
           "abs double precision, round double precision, round numeric, length integer, upper "
           "text, ?column? text");
    EXPECT("select date '2020-01-01' - '2020-01-01', date '2020-01-01' + 1::int2, 2 * interval '1'",
           "?column? integer, ?column? date, ?column? interval");
    EXPECT("select sum(b), sum(1::int8), avg(b), avg(1::real), min('a'), max(c::varchar) from t",
           "sum bigint, sum numeric, avg numeric, avg double precision, min text, max text");
    EXPECT("select '1' + '2'", "42725 at 12: operator is not unique: unknown + unknown");
    EXPECT("select date '2020-01-01' + '1'", "42725 at 26: operator is not unique: date + unknown");
    EXPECT("select 1 || 2", "42883 at 10: operator does not exist: integer || integer");
    EXPECT("select - true", "42883 at 8: operator does not exist: - boolean");
    EXPECT("select substring(1 from 2)",
           "42883 at 8: function pg_catalog.substring(integer, integer) does not exist");
    EXPECT("select foo(1, 'a')", "42883 at 8: function foo(integer, unknown) does not exist");
    EXPECT("select abs(1, 2, 3, 4)",
           "42883 at 8: function abs(integer, integer, integer, integer) does not exist");
    EXPECT("select abs(distinct 1)",
           "42809 at 8: DISTINCT specified, but abs is not an aggregate function");
    EXPECT("select count()",
           "42809 at 8: count(*) must be used to call a parameterless aggregate function");
    EXPECT("select sum(*)", "42883 at 8: function sum() does not exist");
    EXPECT("select sum('1')", "42725 at 8: function sum(unknown) is not unique");
    EXPECT("select sum(c) from t", "42883 at 8: function sum(text) does not exist");
}

/* BIND-4, BIND-6 */
static void comparisons_need_one_category(void **state)
{
    EXPECT("select a = c from t", "42883 at 10: operator does not exist: integer = text");
    EXPECT("select a not between 1 and c from t",
           "42883 at 10: operator does not exist: integer > text");
    EXPECT("select a not in (1, c) from t",
           "42883 at 10: operator does not exist: integer <> text");
    EXPECT("select a in (1, 'x') from t",
           "22P02 at 17: invalid input syntax for type integer: \"x\"");
    EXPECT("select a is not distinct from c from t",
           "42883 at 10: operator does not exist: integer = text");
    EXPECT("select case 'a' when 1 then 1 end",
           "42883 at 17: operator does not exist: text = integer");
    EXPECT("select nullif(1, 1.0), nullif(1, 1::real), nullif(1::int2, 1), nullif(v, h) from u",
           "nullif numeric, nullif double precision, nullif smallint, nullif character");
}

/* BIND-5, BIND-7, BIND-8 */
static void types_are_unified_and_cast(void **state)
{
    EXPECT("select coalesce(1, 1.0, 1::real), coalesce(v, h), coalesce(h, v), coalesce(null, null)"
           " from u",
           "coalesce real, coalesce character varying, coalesce character, coalesce text");
    EXPECT("select case when true then v else h end, case when true then 1 end from u",
           "h character, case integer");
    EXPECT("select case when true then a else c end from t",
           "42804 at 28: CASE types text and integer cannot be matched");
    EXPECT("select coalesce(a, c) from t",
           "42804 at 20: COALESCE types integer and text cannot be matched");
    EXPECT("select case when a then 1 end from t",
           "42804 at 18: argument of CASE/WHEN must be type boolean, not type integer");
    EXPECT("select * from t where a",
           "42804 at 23: argument of WHERE must be type boolean, not type integer");
    EXPECT("select true and c from t",
           "42804 at 17: argument of AND must be type boolean, not type text");
    EXPECT("select a is not unknown from t",
           "42804 at 8: argument of IS NOT UNKNOWN must be type boolean, not type integer");
    EXPECT("select cast(1 as date)", "42846 at 8: cannot cast type integer to date");
    EXPECT("values (1, 'a'), (2.0, null)", "column1 numeric, column2 text");
    EXPECT("values (1), (1, 2)", "42601 at 14: VALUES lists must all be the same length");
    EXPECT("values (1), (true)", "42804 at 14: VALUES types integer and boolean cannot be matched");
}

/* BIND-9, BIND-10 */
static void names_are_resolved(void **state)
{
    EXPECT("select a, t.b, public.t.c from public.t", "a integer, b integer, c text");
    EXPECT("select * from t x (p, q)", "p integer, q integer, c text");
    EXPECT("select * from t x (p, q, r, s)",
           "42P10 at 0: table \"x\" has 3 columns available but 4 columns specified");
    EXPECT("select * from nope", "42P01 at 15: relation \"nope\" does not exist");
    EXPECT("select * from other.t", "42P01 at 15: relation \"other.t\" does not exist");
    EXPECT("select * from t_pkey", "42809 at 15: \"t_pkey\" is an index");
    EXPECT("select z from t", "42703 at 8: column \"z\" does not exist");
    EXPECT("select t.z from t", "42703 at 8: column t.z does not exist");
    EXPECT("select rowid from u", "42703 at 8: column \"rowid\" does not exist");
    EXPECT("select a from t, u", "42702 at 8: column reference \"a\" is ambiguous");
    EXPECT("select z.a from t", "42P01 at 8: missing FROM-clause entry for table \"z\"");
    EXPECT("select t.a from t x",
           "42P01 at 8: invalid reference to FROM-clause entry for table \"t\"");
    EXPECT("select public.x.a from t x",
           "42P01 at 8: invalid reference to FROM-clause entry for table \"x\"");
    EXPECT("select (select t.d from t) from u t", "42703 at 16: column t.d does not exist");
    EXPECT("select *", "42601 at 8: SELECT * with no tables specified is not valid");
}

/* BIND-11, BIND-12 */
static void joins_shape_what_is_visible(void **state)
{
    EXPECT("select * from t full join u using (a)",
           "a bigint, b integer, c text, d numeric, v character varying, h character");
    EXPECT("select * from u natural join t",
           "a bigint, d numeric, v character varying, h character, b integer, c text");
    EXPECT("select j.* from (t join u using (a)) j (k)",
           "k bigint, b integer, c text, d numeric, v character varying, h character");
    EXPECT("select t.a from (t join u using (a)) j",
           "42P01 at 8: invalid reference to FROM-clause entry for table \"t\"");
    EXPECT("select * from t x, u x", "42712 at 0: table name \"x\" specified more than once");
    EXPECT("select * from t, (select t.a) s",
           "42P01 at 26: invalid reference to FROM-clause entry for table \"t\"");
    EXPECT("select * from t, u join t x on t.a = 1",
           "42P01 at 32: invalid reference to FROM-clause entry for table \"t\"");
    EXPECT("select * from t join u on 1",
           "42804 at 27: argument of JOIN/ON must be type boolean, not type integer");
    EXPECT("select * from t join u using (b)",
           "42703 at 0: column \"b\" specified in USING clause does not exist in right table");
    EXPECT("select * from t join u using (a, a)",
           "42701 at 0: column name \"a\" appears more than once in USING clause");
    EXPECT("select * from (t cross join u) join t x using (a)",
           "42702 at 0: common column name \"a\" appears more than once in left table");
    EXPECT("select * from t join (select 'x' a) s using (a)",
           "42804 at 0: JOIN/USING types integer and text cannot be matched");
}

/* BIND-13 */
static void outputs_are_named(void **state)
{
    EXPECT("select a::text, (a + 1)::text, abs(a), a + 1, a as z, nullif(a, 1) from t",
           "a text, text text, abs integer, ?column? integer, z integer, nullif integer");
    EXPECT("select case when true then 1 else b end, (case when true then b end)::int8 from t",
           "b integer, int8 bigint");
    EXPECT("select (select * from (select 1 z) s)::text, exists (select), interval '1' day",
           "z text, exists boolean, interval interval");
}

/* BIND-14, BIND-18 */
static void sort_and_group_keys_find_their_targets(void **state)
{
    EXPECT("select b z, b z from t group by z order by z", "z integer, z integer");
    EXPECT("select b z, c z from t order by z", "42702 at 33: ORDER BY \"z\" is ambiguous");
    EXPECT("select b z from t order by z + 1", "42703 at 28: column \"z\" does not exist");
    EXPECT("select b as c from t group by c",
           "42803 at 8: column \"t.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select b from t order by 2", "42P10 at 26: ORDER BY position 2 is not in select list");
    EXPECT("select b from t group by 0", "42P10 at 26: GROUP BY position 0 is not in select list");
    EXPECT("select b from t order by 'a'", "42601 at 26: non-integer constant in ORDER BY");
    EXPECT("select distinct b from t order by b + 1",
           "42P10 at 35: for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    EXPECT("select distinct (select b) from t order by (select b)", "b integer");
}

/* BIND-15, BIND-16, BIND-17 */
static void grouping_is_checked(void **state)
{
    EXPECT("select (b + 1) * 2 from t group by b + 1", "?column? integer");
    EXPECT("select (select b) from t group by (select b)", "b integer");
    EXPECT("select * from t group by a", "a integer, b integer, c text");
    EXPECT("select 1 + b from t group by b + 1",
           "42803 at 12: column \"t.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select sum(b), b from t",
           "42803 at 16: column \"t.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select 1 from t having b > 1",
           "42803 at 24: column \"t.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select count(*) from t x (p, q) order by q",
           "42803 at 42: column \"x.q\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select (select b + 1) from t group by b + 1",
           "42803 at 16: subquery uses ungrouped column \"t.b\" from outer query");
    EXPECT("select d from t, u group by t.a",
           "42803 at 8: column \"u.d\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select b from (select * from t) s group by a",
           "42803 at 8: column \"s.b\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select y from (select a x, a y from t) s group by x",
           "42803 at 8: column \"s.y\" must appear in the GROUP BY clause or be used in an "
           "aggregate function");
    EXPECT("select sum(a + max(b)) from t",
           "42803 at 16: aggregate function calls cannot be nested");
    EXPECT("select 1 from t where count(*) > 1",
           "42803 at 23: aggregate functions are not allowed in WHERE");
    EXPECT("select 1 from t join u on count(*) > 1",
           "42803 at 27: aggregate functions are not allowed in JOIN conditions");
    EXPECT("select count(*) from t group by 1",
           "42803 at 8: aggregate functions are not allowed in GROUP BY");
    EXPECT("select count(*) in (select 1) from t group by count(*) in (select 1)",
           "42803 at 47: aggregate functions are not allowed in GROUP BY");
    EXPECT("values (count(*))", "42803 at 9: aggregate functions are not allowed in VALUES");
}

/* BIND-19, BIND-20 */
static void row_counts_and_subqueries_are_checked(void **state)
{
    EXPECT("select 1 limit -1", "2201W at 0: LIMIT must not be negative");
    EXPECT("select 1 offset -1", "2201X at 0: OFFSET must not be negative");
    EXPECT("select 1 limit 1 / 0", "22012 at 0: division by zero");
    EXPECT("select 1 limit true",
           "42804 at 16: argument of LIMIT must be type bigint, not type boolean");
    EXPECT("select a from t limit a", "42P10 at 23: argument of LIMIT must not contain variables");
    EXPECT("select (select 1, 2)", "42601 at 8: subquery must return only one column");
    EXPECT("select 1 in (select 1, 2)", "42601 at 10: subquery has too many columns");
    EXPECT("select 1 in (select)", "42601 at 10: subquery has too few columns");
    EXPECT("select 1 > all (select c from t)",
           "42883 at 10: operator does not exist: integer > text");
}

/* BIND-22, BIND-23 */
static void inserts_must_fit_the_table(void **state)
{
    EXPECT("insert into t values (1, 2, 3, 4)",
           "42601 at 32: INSERT has more expressions than target columns");
    EXPECT("insert into t (a, b) select 1",
           "42601 at 19: INSERT has more target columns than expressions");
    EXPECT("insert into t values (1), (2, 3)",
           "42601 at 28: VALUES lists must all be the same length");
    EXPECT("insert into t (a, a) values (1, 1)",
           "42701 at 19: column \"a\" specified more than once");
    EXPECT("insert into u (rowid) values (1)",
           "42703 at 16: column \"rowid\" of relation \"u\" does not exist");
    EXPECT("insert into t values ('x')",
           "22P02 at 23: invalid input syntax for type integer: \"x\"");
    EXPECT("insert into t values (true)",
           "42804 at 23: column \"a\" is of type integer but expression is of type boolean");
    EXPECT("insert into t select c from t",
           "42804 at 22: column \"a\" is of type integer but expression is of type text");
    EXPECT("insert into t select distinct '1'",
           "42804 at 31: column \"a\" is of type integer but expression is of type text");
}

/* BIND-24, BIND-26, BIND-27, BIND-28 */
static void definitions_are_checked(void **state)
{
    EXPECT("create table t_pkey (a int)", "42P07 at 0: relation \"t_pkey\" already exists");
    EXPECT("create table other.x (a int)", "3F000 at 14: schema \"other\" does not exist");
    EXPECT("create table x (a int, a int)", "42701 at 0: column \"a\" specified more than once");
    EXPECT("create table x (xmin int)",
           "42701 at 0: column name \"xmin\" conflicts with a system column name");
    EXPECT("create table x (a int null not null)",
           "42601 at 28: conflicting NULL/NOT NULL declarations for column \"a\" of table \"x\"");
    EXPECT("create table x (a int primary key, b int primary key)",
           "42P16 at 42: multiple primary keys for table \"x\" are not allowed");
    EXPECT("create table x (a int, primary key (b))",
           "42703 at 24: column \"b\" named in key does not exist");
    EXPECT("create table x (a int, unique (a, a))",
           "42701 at 24: column \"a\" appears twice in unique constraint");
    EXPECT("create table x (a int constraint x unique)",
           "42P07 at 0: relation \"x\" already exists");
    EXPECT("create table x (a int constraint k unique, b int constraint k unique)",
           "42P07 at 0: relation \"k\" already exists");
    EXPECT("create index u on t (a)", "42P07 at 0: relation \"u\" already exists");
    EXPECT("create index if not exists u on t (z)", "42703 at 0: column \"z\" does not exist");
    EXPECT("create index on t_pkey (a)", "42809 at 0: \"t_pkey\" is an index");
    EXPECT("drop table t, nope", "42P01 at 0: table \"nope\" does not exist");
    EXPECT("drop table other.t", "3F000 at 0: schema \"other\" does not exist");
    EXPECT("drop table if exists t_pkey", "42809 at 0: \"t_pkey\" is not a table");
    EXPECT("analyze nope", "42P01 at 0: relation \"nope\" does not exist");
}

/* BIND-9, BIND-17, BIND-19, FUNC-1: PostgreSQL accepts all of these. */
static void what_only_postgresql_has_is_refused(void **state)
{
    EXPECT("select setseed(0)", "0A000 at 8: function setseed is not supported");
    EXPECT("select pg_notify(1)", "0A000 at 8: function pg_notify is not supported");
    EXPECT("select 2 -> 2", "0A000 at 10: operator -> is not supported");
    EXPECT("select int4pl(1, 1)", "0A000 at 8: function int4pl is not supported");
    EXPECT("select * from pg_class", "0A000 at 15: system catalog \"pg_class\" is not supported");
    EXPECT("select ctid from t", "0A000 at 8: system column \"ctid\" is not supported");
    EXPECT("select t from t", "0A000 at 8: a whole row as a value is not supported");
    EXPECT("select max(t.*) from t", "0A000 at 12: a whole row as a value is not supported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(literals_take_their_types),
        ARENA_TEST(overloads_are_chosen_as_in_postgresql),
        ARENA_TEST(comparisons_need_one_category),
        ARENA_TEST(types_are_unified_and_cast),
        ARENA_TEST(names_are_resolved),
        ARENA_TEST(joins_shape_what_is_visible),
        ARENA_TEST(outputs_are_named),
        ARENA_TEST(sort_and_group_keys_find_their_targets),
        ARENA_TEST(grouping_is_checked),
        ARENA_TEST(row_counts_and_subqueries_are_checked),
        ARENA_TEST(inserts_must_fit_the_table),
        ARENA_TEST(definitions_are_checked),
        ARENA_TEST(what_only_postgresql_has_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
