#include "base/base_fixture.h"

#include "host/sim/simulator_fixture.h"
#include "sql/parse/parse.h"

typedef struct Example {
    const char *sql;
    const char *expected;
} Example;

/* The statements as they print, without the last newline, or else "SQLSTATE at N: message". */
static const char *outcome(Arena *arena, const char *sql)
{
    StatementList statements = {0};
    const Error *error = parse_sql(NULL, arena, sql, &statements);
    if (error)
        return arena_format(arena, "%s at %u: %s", error->sqlstate, error->position,
                            error->message);
    Buffer out = {.arena = arena};
    EACH(statement, statements)
        statement_format(&out, *statement);
    out.size -= out.size > 0;
    return buffer_text(&out);
}

#define assert_outcomes(arena, examples) check_outcomes(arena, examples, COUNT_OF(examples))

static void check_outcomes(Arena *arena, const Example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_string_equal(outcome(arena, examples[i].sql), examples[i].expected);
}

/* PARSE-1 */
static void a_text_holds_any_number_of_statements(void **state)
{
    static const Example examples[] = {
        {"", ""},
        {" ; -- nothing\n;", ""},
        {"select ';'; /* a /* nested */ comment */ ;select 2;", "SELECT ';'\nSELECT 2"},
        {"select 1; commit prepared 's'", "0A000 at 0: COMMIT PREPARED is not supported"},
    };
    assert_outcomes(*state, examples);
}

/* PARSE-2, PARSE-3 */
static void errors_are_those_of_postgresql(void **state)
{
    static const Example examples[] = {
        {"select 1 +", "42601 at 11: syntax error at end of input"},
        {"select 'é' 'é'", "42601 at 12: syntax error at or near \"'é'\""},
        {"select 'abc", "42601 at 8: unterminated quoted string at or near \"'abc\""},
        {"select 1::float(0)", "22023 at 17: precision for type float must be at least 1 bit"},
        {"select E'\\xff'", "22021 at 0: invalid byte sequence for encoding \"UTF8\": 0xff"},
        {"select 'éé'; select 1::foo", "42704 at 24: type \"foo\" does not exist"},
    };
    assert_outcomes(*state, examples);
}

/* Each statement, and the feature that its refusal names. */
static const Example refusals[] = {
    {"with w as (select 1 a) search depth first by a set b select 1", "SEARCH"},
    {"with w as (select 1 a) cycle a set b using c select 1", "CYCLE"},
    {"select 1 order by 1 using ~<~", "ordering by the operator ~<~"},
    {"select * from t for share nowait", "NOWAIT"},
    {"select d.public.t.a from t", "a name that includes its database"},
    {"select * from t tablesample system (1)", "TABLESAMPLE"},
    {"select * from abs(1) as (a int)", "a column definition list"},
    {"select abs(variadic a)", "VARIADIC"},
    {"select abs(x => 1)", "a named argument"},
    {"select public.abs(1)", "looking for \"abs\" outside pg_catalog"},
    {"select 'a' collate \"en\"", "collation \"en\""},
    {"select current_time", "CURRENT_TIME"},
    {"select a[1][2]", "an array of more than one dimension"},
    {"select (a).b.c", "a field selection"},
    {"select x'1f'", "a bit string"},
    {"insert into t (a[1]) values (1)", "a subscript or field selection in INSERT"},
    {"create table t () inherits (u)", "INHERITS"},
    {"create table t (a int) partition by hash (a)", "partitioning"},
    {"create table t partition of u default", "partitioning"},
    {"create table t of pair", "a typed table"},
    {"create table t () using heap", "a table access method"},
    {"create table t () with (deduplicate_items)", "a storage parameter other than fillfactor"},
    {"create table t () tablespace s", "TABLESPACE"},
    {"create table t (a setof int)", "SETOF"},
    {"create table t (a text collate \"en\")", "collation \"en\""},
    {"create table t (a text compression pglz)", "COMPRESSION"},
    {"create table t (a text options (x 'y'))", "OPTIONS"},
    {"create table t (a int, exclude (a with =))", "EXCLUDE"},
    {"create table t (a int unique deferrable)", "a deferrable primary or unique key"},
    {"create table t (a int, unique (a) initially deferred)", "a deferrable primary or unique key"},
    {"create table t (a int, unique (a) include (a))", "INCLUDE"},
    {"create table t (a int unique with (deduplicate_items))",
     "a storage parameter other than fillfactor"},
    {"create table t (a int unique using index tablespace s)", "TABLESPACE"},
    {"create table t (a int, unique using index i)", "USING INDEX"},
    {"create index on t using hash (a)", "index method \"hash\""},
    {"create index on t ((a + 1))", "an index on an expression"},
    {"create index on t (a collate \"en\")", "collation \"en\""},
    {"create index on t (a int4_ops)", "an operator class"},
    {"create index on t (a) include (b)", "INCLUDE"},
    {"create index on t (a) with (deduplicate_items)", "a storage parameter other than fillfactor"},
    {"create index on t (a) tablespace s", "TABLESPACE"},
    {"create index on t (a) where a > 0", "a partial index"},
    {"drop database d with (force)", "DROP DATABASE with FORCE"},
    {"create database d template t", "the database option \"template\""},
    {"create schema s create table t ()", "CREATE SCHEMA with statements"},
    {"create view v with (security_barrier) as select", "a view with options"},
    {"create view v as select with check option", "WITH CHECK OPTION"},
    {"alter table t set logged", "the ALTER action \"SetLogged\""},
    {"alter table t alter a type text collate \"en\"", "collation \"en\""},
    {"alter table all in tablespace a set tablespace b",
     "the syntax \"alter_table_move_all_stmt\""},
    {"alter function f owner to r", "ALTER FUNCTION"},
    {"alter type t set schema s", "ALTER TYPE"},
    {"alter role r password 'md50123456789abcdef0123456789abcdef'", "a password hashed with MD5"},
    {"create role r valid until 'infinity'", "VALID UNTIL"},
    {"create role r connection limit 1", "CONNECTION LIMIT"},
    {"create role r sysid 1", "SYSID"},
    {"alter role r set a = 1", "a setting of a role"},
    {"grant all (a) on t to r", "a privilege on columns"},
    {"grant a to b granted by c", "GRANTED BY for a role"},
    {"vacuum full t", "the VACUUM option \"full\""},
    {"analyze verbose t", "ANALYZE with options"},
    {"analyze t (a)", "ANALYZE with a list of columns"},
    {"set transaction snapshot 's'", "SET TRANSACTION SNAPSHOT"},
    {"prepare transaction 't'", "PREPARE TRANSACTION"},
    {"commit prepared 't'", "COMMIT PREPARED"},
    {"rollback prepared 't'", "ROLLBACK PREPARED"},
    {"update t set a.b = 1", "a field selection"},
    {"update t set (a, b) = row(u.*) from u", "a whole row as a value"},
    {"delete from t where current of c", "WHERE CURRENT OF"},
    {"listen x", "the syntax \"listen_stmt\""},
};

/* PARSE-4 */
static void what_is_not_built_is_refused_by_name(void **state)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        StatementList statements = {0};
        const Error *error = parse_sql(NULL, *state, refusals[i].sql, &statements);
        assert_sqlstate(error, SQLSTATE_FEATURE_NOT_SUPPORTED);
        assert_string_equal(error->message,
                            arena_format(*state, "%s is not supported", refusals[i].expected));
    }
}

/* PARSE-5 */
static void types_have_all_their_spellings(void **state)
{
    static const Example examples[] = {
        {"create table t (a int, b int2, c pg_catalog.int8, d bool, e dec(3), f decimal(5, -2))",
         "CREATE TABLE t (a integer, b smallint, c bigint, d boolean, e numeric(3,0), "
         "f numeric(5,-2))"},
        {"create table t (a float, b float(24), c float4, d timestamp without time zone)",
         "CREATE TABLE t (a double precision, b real, c real, d timestamp without time zone)"},
        {"create table t (a char, b nchar(2), c bpchar, d char varying(3), e varchar)",
         "CREATE TABLE t (a character(1), b character(2), c bpchar, d character varying(3), "
         "e character varying)"},
        {"select 1::\"char\"", "SELECT CAST(1 AS \"char\")"},
        {"select 1::tinyint", "42704 at 11: type \"tinyint\" does not exist"},
        {"select 1::text(3)", "42601 at 11: type modifier is not allowed for type \"text\""},
        {"select 1::varchar(0)", "22023 at 11: length for type varchar must be at least 1"},
        {"select 1::char(10485761)", "22023 at 11: length for type char cannot exceed 10485760"},
        {"select 1::bpchar(1, 2)", "22023 at 11: invalid type modifier"},
        {"select 1::numeric(1001)",
         "22023 at 11: NUMERIC precision 1001 must be between 1 and 1000"},
        {"select 1::numeric(5, 1001)",
         "22023 at 11: NUMERIC scale 1001 must be between -1000 and 1000"},
        {"select 1::numeric(5, 1, 1)", "22023 at 11: invalid NUMERIC type modifier"},
    };
    assert_outcomes(*state, examples);
}

static const Example printed[] = {
    {"select (a or b) is null, not a = b and c and (d and e)",
     "SELECT ((a OR b) IS NULL), ((NOT (a = b)) AND c AND (d AND e))"},
    {"select 1 - -2 * - a, - - 3, -2147483648, operator(pg_catalog.-) 1, @ a, 1.50e0",
     "SELECT (1 - (-2 * (- a))), 3, -2147483648, (OPERATOR(-) 1), (OPERATOR(@) a), 1.50e0"},
    {"with recursive r (n) as not materialized (values (1) union all select 2 union all table "
     "r), "
     "s as materialized (select 1 except select 2) select distinct on (a, b) (a, b) < row(1, "
     "2)",
     "WITH RECURSIVE r (n) AS NOT MATERIALIZED ((VALUES (1)) UNION ALL (SELECT 2) UNION ALL "
     "(SELECT * FROM r)), s AS MATERIALIZED ((SELECT 1) EXCEPT (SELECT 2)) "
     "SELECT DISTINCT ON (a, b) ((a, b) < ROW(1, 2))"},
    {"select grouping(a), array(select 1) group by distinct grouping sets ((), cube (a), (a, "
     "b))",
     "SELECT GROUPING(a), ARRAY(SELECT 1) "
     "GROUP BY DISTINCT GROUPING SETS ((), CUBE (a), (a, b))"},
    {"select from f(1) with ordinality g (a) join lateral (select) q using (a) as j "
     "order by a using > offset 1 fetch first row with ties for share of g, q",
     "SELECT FROM (ROWS FROM (f(1)) WITH ORDINALITY AS g (a) JOIN LATERAL (SELECT) AS q "
     "USING (a) AS j) ORDER BY a DESC FETCH FIRST (1) ROWS WITH TIES OFFSET 1 FOR SHARE OF g, "
     "q"},
    {"select E'it\\'s', $$a\\b$$, '', null, true", "SELECT 'it''s', 'a\\b', '', NULL, true"},
    {"select A, \"B\", \"select\", \"a\"\"b\", \"1\", year, \"int\", public.t.* from t",
     "SELECT a, \"B\", \"select\", \"a\"\"b\", \"1\", year, \"int\", public.t.* FROM t"},
    {"select a notnull, a is not true, a is false, a is unknown, a is not distinct from b",
     "SELECT (a IS NOT NULL), (a IS NOT TRUE), (a IS FALSE), (a IS UNKNOWN), "
     "(a IS NOT DISTINCT FROM b)"},
    {"select a not between symmetric 1 and 2, a not in (1, 2), a not like b escape '!'",
     "SELECT (a NOT BETWEEN SYMMETRIC 1 AND 2), (a NOT IN (1, 2)), "
     "(a NOT LIKE pg_catalog.like_escape(b, '!'))"},
    {"select case a when 1 then 2 end, case when a then nullif(b, c) else coalesce(d) end",
     "SELECT CASE a WHEN 1 THEN 2 ELSE NULL END, "
     "CASE WHEN a THEN NULLIF(b, c) ELSE COALESCE(d) END"},
    {"select (array[1])[:2], a[b], 1 < all (a), b collate \"C\", c::timestamptz(3)[]",
     "SELECT (ARRAY[1])[-2147483647:2], (a)[b], (1 < ALL (a)), (b COLLATE \"C\"), CAST(c AS "
     "timestamp(3) with time zone[])"},
    {"update t set a[1] = 2, (b, c[1:2]) = (3, 4)",
     "UPDATE t SET a[1] = 2, (b, c[1:2]) = ROW(3, 4)"},
    {"select char 'ab', interval '90' day, interval '1 2' day to hour, extract(year from d)",
     "SELECT CAST('ab' AS bpchar), CAST('90' AS interval day), CAST('1 2' AS interval day to "
     "hour), "
     "pg_catalog.\"extract\"('year', d)"},
    {"select (select 1), exists (table t), a not in (values (1)), a < all (select)",
     "SELECT (SELECT 1), EXISTS (SELECT * FROM t), (NOT (a = ANY (VALUES (1)))), "
     "(a < ALL (SELECT))"},
    {"select distinct count(*) n, sum(distinct a) from t where b group by c, 2 having d "
     "order by 1 desc nulls last, 2 asc nulls first offset 1 fetch first row only",
     "SELECT DISTINCT count(*) AS n, sum(DISTINCT a) FROM t WHERE b GROUP BY c, 2 HAVING d "
     "ORDER BY 1 DESC NULLS LAST, 2 NULLS FIRST LIMIT 1 OFFSET 1"},
    {"select from a x (p) cross join b natural full join c, (d join e using (k, l)) j, "
     "(select) s left join f on true",
     "SELECT FROM ((a AS x (p) CROSS JOIN b) NATURAL FULL JOIN c), "
     "(d JOIN e USING (k, l)) AS j, ((SELECT) AS s LEFT JOIN f ON true)"},
    {"insert into public.t (a, b) values (1, 2), (3, 4)",
     "INSERT INTO public.t (a, b) VALUES (1, 2), (3, 4)"},
    {"create table if not exists t (a int constraint k primary key, b int not null unique)",
     "CREATE TABLE IF NOT EXISTS t (a integer, b integer NOT NULL, "
     "CONSTRAINT k PRIMARY KEY (a), UNIQUE (b))"},
    {"create unique index if not exists i on t using btree (a desc, b nulls first)",
     "CREATE UNIQUE INDEX IF NOT EXISTS i ON t (a DESC, b NULLS FIRST)"},
    {"drop table if exists t, public.u cascade", "DROP TABLE IF EXISTS t, public.u CASCADE"},
    {"create database d with owner = r", "CREATE DATABASE d OWNER r"},
    {"create schema if not exists authorization current_role",
     "CREATE SCHEMA IF NOT EXISTS AUTHORIZATION CURRENT_USER"},
    {"create or replace view d.s.v (a) as select user",
     "CREATE OR REPLACE VIEW d.s.v (a) AS SELECT \"user\"()"},
    {"create user u noinherit in group g role m admin a",
     "CREATE ROLE u NOINHERIT LOGIN IN ROLE g USER m ADMIN a"},
    {"alter user session_user createdb", "ALTER ROLE SESSION_USER CREATEDB"},
    {"alter group g drop user a, b", "ALTER GROUP g DROP USER a, b"},
    {"alter table if exists t add if not exists a int default 1 unique, drop if exists b "
     "cascade",
     "ALTER TABLE IF EXISTS t ADD COLUMN IF NOT EXISTS a integer DEFAULT 1 UNIQUE, "
     "DROP COLUMN IF EXISTS b CASCADE"},
    {"alter table t alter a type text using b, alter a set default 1, alter b drop default",
     "ALTER TABLE t ALTER COLUMN a TYPE text USING b, ALTER COLUMN a SET DEFAULT 1, "
     "ALTER COLUMN b DROP DEFAULT"},
    {"alter table t alter a set not null, alter b drop not null, owner to r",
     "ALTER TABLE t ALTER COLUMN a SET NOT NULL, ALTER COLUMN b DROP NOT NULL, OWNER TO r"},
    {"alter table t add constraint c primary key (a), drop constraint d",
     "ALTER TABLE t ADD CONSTRAINT c PRIMARY KEY (a), DROP CONSTRAINT d"},
    {"alter view v rename a to b", "ALTER VIEW v RENAME COLUMN a TO b"},
    {"alter table t rename constraint a to b", "ALTER TABLE t RENAME CONSTRAINT a TO b"},
    {"alter user a rename to b", "ALTER ROLE a RENAME TO b"},
    {"alter view v set schema s", "ALTER VIEW v SET SCHEMA s"},
    {"alter database d owner to r", "ALTER DATABASE d OWNER TO r"},
    {"drop user if exists a, b", "DROP ROLE IF EXISTS a, b"},
    {"truncate t, u restart identity cascade", "TRUNCATE TABLE t, u RESTART IDENTITY CASCADE"},
    {"grant select, insert on t to a, public with grant option granted by b",
     "GRANT \"select\", insert ON TABLE t TO a, PUBLIC WITH GRANT OPTION GRANTED BY b"},
    {"revoke grant option for all on all tables in schema s from a cascade",
     "REVOKE GRANT OPTION FOR ALL ON ALL TABLES IN SCHEMA s FROM a CASCADE"},
    {"revoke admin option for g from a", "REVOKE ADMIN OPTION FOR g FROM a"},
    {"insert into t default values", "INSERT INTO t DEFAULT VALUES"},
    {"set search_path to a, 'b'", "SET search_path = 'a', 'b'"},
    {"insert into t as x select 1 returning *, a b",
     "INSERT INTO t AS x SELECT 1 RETURNING *, a AS b"},
    {"update t x set a = default, (b, c) = (1, default), (d) = (select 1) from u, v where a",
     "UPDATE t AS x SET a = DEFAULT, (b, c) = ROW(1, DEFAULT), (d) = (SELECT 1) FROM u, v "
     "WHERE a"},
    {"delete from t using u where a returning u.*", "DELETE FROM t USING u WHERE a RETURNING u.*"},
    {"begin work isolation level repeatable read read only deferrable",
     "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY, DEFERRABLE"},
    {"start transaction read write, not deferrable",
     "START TRANSACTION READ WRITE, NOT DEFERRABLE"},
    {"end", "COMMIT"},
    {"abort and chain", "ROLLBACK AND CHAIN"},
    {"savepoint \"A b\"", "SAVEPOINT \"A b\""},
    {"release s", "RELEASE SAVEPOINT s"},
    {"lock a, s.b", "LOCK TABLE a, s.b IN ACCESS EXCLUSIVE MODE"},
    {"lock table a in row share mode nowait", "LOCK TABLE a IN ROW SHARE MODE"},
    {"comment on column s.t.c is 'it''s'", "COMMENT ON COLUMN s.t.c IS 'it''s'"},
    {"comment on constraint c on t is ''", "COMMENT ON CONSTRAINT c ON t IS NULL"},
    {"comment on role r is null", "COMMENT ON ROLE r IS NULL"},
    {"rollback work to s", "ROLLBACK TO SAVEPOINT s"},
    {"set local transaction read only", "SET LOCAL TRANSACTION READ ONLY"},
    {"set session characteristics as transaction isolation level serializable",
     "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE"},
    {"set local a to default", "SET LOCAL a = DEFAULT"},
    {"analyse t", "ANALYZE t"},
    {"set a.b to on", "SET \"a.b\" = 'on'"},
    {"set c = default", "SET c = DEFAULT"},
    {"reset c", "RESET c"},
    {"reset all", "RESET ALL"},
    {"set c from current", "SET c FROM CURRENT"},
    {"show time zone", "SHOW timezone"},
    {"show all", "SHOW \"all\""},
    {"prepare p (char(2), unknown) as select $1, $2",
     "PREPARE p (bpchar, unknown) AS SELECT $1, $2"},
    {"execute p(1, 'a')", "EXECUTE p (1, 'a')"},
    {"deallocate prepare p", "DEALLOCATE p"},
    {"deallocate all", "DEALLOCATE ALL"},
    {"discard temporary", "DISCARD TEMP"},
};

/* PARSE-8 */
static void what_is_printed_parses_to_the_same_tree(void **state)
{
    assert_outcomes(*state, printed);
    for (size_t i = 0; i < COUNT_OF(printed); i++)
        assert_string_equal(outcome(*state, printed[i].expected), printed[i].expected);
}

/* PARSE-8 */
static void writes_and_definitions_print_as_written(void **state)
{
    static const char *const statements[] = {
        "WITH w AS (DELETE FROM t RETURNING a) SELECT 1",
        "INSERT INTO t OVERRIDING USER VALUE VALUES (1) ON CONFLICT ((a), (b)) WHERE c DO UPDATE "
        "SET a = 1 WHERE d",
        "INSERT INTO t DEFAULT VALUES ON CONFLICT ON CONSTRAINT c DO NOTHING",
        "CREATE TEMPORARY TABLE t (a) AS SELECT 1 WITH NO DATA",
        "CREATE UNIQUE INDEX CONCURRENTLY i ON t (a) NULLS NOT DISTINCT",
        "DROP INDEX CONCURRENTLY IF EXISTS i",
        "SET CONSTRAINTS a, s.b DEFERRED",
        "CREATE TEMPORARY TABLE t () ON COMMIT DROP",
        "ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u DEFERRABLE INITIALLY DEFERRED",
        "CREATE TABLE t (a serial NOT NULL, b integer GENERATED ALWAYS AS (1) STORED, LIKE u "
        "INCLUDING "
        "DEFAULTS)",
        "ALTER TABLE t ADD CONSTRAINT c CHECK (a) NOT VALID",
        "ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u (b) MATCH FULL ON UPDATE CASCADE ON "
        "DELETE SET NULL (a)",
        "ALTER SEQUENCE s INCREMENT 2 NO MAXVALUE RESTART CYCLE OWNED BY t.a",
    };
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_string_equal(outcome(*state, statements[i]), statements[i]);
}

static const char *repeated(Arena *arena, const char *text, size_t count)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&out, text);
    return buffer_text(&out);
}

/* Parses SELECT, `count` openings, a 1, and as many closings. */
static Error *parse_nested(Runtime *runtime, Arena *arena, const char *opening, const char *closing,
                           size_t count)
{
    const char *openings = repeated(arena, opening, count);
    const char *closings = repeated(arena, closing, count);
    StatementList statements = {0};
    return parse_sql(runtime, arena, arena_format(arena, "SELECT %s1%s", openings, closings),
                     &statements);
}

static Error *check_lengths(Runtime *runtime, void *arena)
{
    size_t room = MAX_SQL_BYTES - (sizeof "SELECT 1" - 1);
    assert_ok(parse_nested(runtime, arena, "        ", "", room / 8));
    assert_sqlstate(parse_nested(runtime, arena, "        ", "", room / 8 + 1),
                    SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
    assert_sqlstate(parse_nested(runtime, arena, "/* \xc3( */", "", 1),
                    SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE);
    return NULL;
}

/* PARSE-6 */
static void text_must_be_utf8_and_within_the_limit(void **state)
{
    assert_runs_under_seeds(1, 1, check_lengths, *state);
}

static Error *check_depths(Runtime *runtime, void *arena)
{
    const char *too_deep = SQLSTATE_STATEMENT_TOO_COMPLEX;
    assert_ok(parse_nested(runtime, arena, "", "+1", MAX_SYNTAX_DEPTH - 2));
    assert_sqlstate(parse_nested(runtime, arena, "", "+1", MAX_SYNTAX_DEPTH - 1), too_deep);
    assert_sqlstate(parse_nested(runtime, arena, "", "+1", SHORT_SQL_BYTES / 2 - 4), too_deep);
    assert_sqlstate(parse_nested(runtime, arena, "", "+1", 200000), too_deep);
    assert_sqlstate(parse_nested(runtime, arena, "(", ")", 100000), too_deep);
    assert_sqlstate(parse_nested(runtime, arena, "(SELECT ", ")", MAX_SYNTAX_DEPTH), too_deep);
    assert_sqlstate(parse_nested(runtime, arena, "* FROM (SELECT ", ") s", 600), too_deep);
    assert_ok(parse_nested(runtime, arena, "", " OR a", 100000));
    return NULL;
}

/* PARSE-7 */
static void nesting_is_bounded(void **state)
{
    assert_runs_under_seeds(1, 1, check_depths, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_text_holds_any_number_of_statements),
        ARENA_TEST(errors_are_those_of_postgresql),
        ARENA_TEST(what_is_not_built_is_refused_by_name),
        ARENA_TEST(types_have_all_their_spellings),
        ARENA_TEST(what_is_printed_parses_to_the_same_tree),
        ARENA_TEST(writes_and_definitions_print_as_written),
        ARENA_TEST(text_must_be_utf8_and_within_the_limit),
        ARENA_TEST(nesting_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
