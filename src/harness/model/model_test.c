/* The model alone, told of outcomes that no engine need have given. */
#include "harness/model/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/base_fixture.h"
#include "harness/model/sweep.h"

typedef struct Bench {
    Arena *arena;
    Model *model;
    ModelSession *session;
    TransactionStatus status; /* that the next report gives, */
    const char *copy_input;   /* and this, if it is not NULL */
} Bench;

/* As in "int4 text: 1|a; 2|~", where ~ is null. */
static const Batch *rows_of(Arena *arena, const char *text)
{
    char *rest = arena_copy_text(arena, text);
    char *names = strsep(&rest, ":");
    TypeIdList types = {0};
    for (char *name; (name = strsep(&names, " "));)
        APPEND(arena, &types, name[0] == '_' ? type_array(type_named(name + 1)) : type_named(name));
    Batch *rows = batch_create(arena, types, strlen(text));
    rows->row_count = 0;
    for (char *row; (row = strsep(&rest, ";")) && *row; rows->row_count++) {
        row++;
        for (size_t i = 0; i < types.count; i++) {
            const char *field = strsep(&row, "|");
            Value value = NULL_VALUE;
            if (strcmp(field, "~") != 0)
                assert_ok(
                    value_parse(arena, type_of(types.items[i]), bytes_of_text(field), &value));
            vector_set(&rows->columns[i], rows->row_count, value);
        }
    }
    return rows;
}

/* The outcome is rows, or "error" and a SQLSTATE, or the number of rows written. */
static const char *rule(Bench *bench, const char *sql, const char *outcome)
{
    Arena *arena = bench->arena;
    StatementResult result = {.command = sql};
    Report report = {.result = &result, .status = bench->status};
    if (bench->copy_input)
        report.copy_input = bytes_of_text(bench->copy_input);
    if (strncmp(outcome, "error ", strlen("error ")) == 0)
        report.error = error_new(arena, outcome + strlen("error "), "made up");
    else if (strchr(outcome, ':'))
        result.rows = rows_of(arena, outcome);
    result.rows_written = result.rows ? result.rows->row_count : strtoull(outcome, NULL, 10);

    Ruling ruling = model_judge(bench->session, NULL, arena, sql, report);
    if (ruling.kind != RULING_UNDECIDED)
        return ruling.kind == RULING_PERMITTED ? "permitted" : "wrong";
    return reason_name(ruling.reason);
}

#define assert_ruling(sql, outcome, ruling) assert_string_equal(rule(&bench, sql, outcome), ruling)
#define assert_permitted(sql, outcome) assert_ruling(sql, outcome, "permitted")
#define assert_wrong(sql, outcome) assert_ruling(sql, outcome, "wrong")

static Bench open_bench(Arena *arena)
{
    Bench bench = {.arena = arena, .model = model_create(arena)};
    bench.session = model_open_session(bench.model, NULL, NULL);
    assert_permitted("CREATE TABLE t (k int PRIMARY KEY, g int, n numeric, f float8)", "0");
    assert_permitted("INSERT INTO t VALUES (1, 1, 1.0, 0.1), (2, 1, 1.00, 0.2), (3, 2, 2, 0.3), "
                     "(4, 0, NULL, NULL)",
                     "4");
    return bench;
}

/* MODEL-5 */
static void rejects_wrong_rows(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("SELECT g FROM t", "int4: 2; 1; 0; 1");
    assert_wrong("SELECT g FROM t", "int4: 2; 1; 0");
    assert_wrong("SELECT g FROM t", "int4: 2; 1; 0; 1; 1");
    assert_wrong("SELECT g FROM t", "int4: 2; 1; 0; 2");
    assert_wrong("SELECT g FROM t", "int4: 2; 1; ~; 1");
    assert_wrong("SELECT g FROM t", "int8: 2; 1; 0; 1");
    assert_wrong("SELECT g FROM t", "4");
    assert_wrong("SELECT g FROM t", "error 42P01");
    assert_wrong("SELECT n FROM t WHERE k = 1", "numeric: 1.00");
    assert_wrong("SELECT 'NULL'::text", "text: ~");
    assert_wrong("SELECT k FROM t WHERE k NOT IN (SELECT n FROM t)", "int4: 3; 4");
    assert_permitted("SELECT nothing FROM t", "error 42703");
    assert_wrong("DELETE FROM t WHERE g = 1", "1");
    assert_wrong("SELECT nothing FROM t", "int4:");
}

/* MODEL-5, MODEL-7 */
static void rejects_wrong_order_and_wrong_ties(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("SELECT k FROM t ORDER BY g", "int4: 4; 1; 2; 3");
    assert_permitted("SELECT k FROM t ORDER BY g", "int4: 4; 2; 1; 3");
    assert_wrong("SELECT k FROM t ORDER BY g", "int4: 1; 4; 2; 3");
    assert_wrong("SELECT k FROM t ORDER BY n DESC, k", "int4: 3; 1; 2; 4");

    assert_permitted("SELECT k FROM t ORDER BY g LIMIT 2", "int4: 4; 1");
    assert_permitted("SELECT k FROM t ORDER BY g LIMIT 2", "int4: 4; 2");
    assert_wrong("SELECT k FROM t ORDER BY g LIMIT 2", "int4: 4; 3");
    assert_wrong("SELECT k FROM t ORDER BY g LIMIT 2", "int4: 1; 2");
    assert_permitted("SELECT k FROM t ORDER BY g OFFSET 2", "int4: 1; 3");
    assert_wrong("SELECT k FROM t LIMIT 2", "int4: 3; 3");
    assert_wrong("SELECT k FROM t ORDER BY g FETCH FIRST 2 ROWS WITH TIES", "int4: 4; 1");

    const char *inner = "SELECT sum(k) FROM (SELECT k FROM t ORDER BY g LIMIT 2) s";
    assert_permitted(inner, "int8: 5");
    assert_permitted(inner, "int8: 6");
    assert_wrong(inner, "int8: 7");
}

/* MODEL-6, MODEL-8 */
static void holds_each_choice_to_its_alternatives(void **state)
{
    Bench bench = open_bench(*state);
    const char *first = "SELECT DISTINCT ON (g) k FROM t WHERE g > 0 ORDER BY g";
    assert_permitted(first, "int4: 1; 3");
    assert_permitted(first, "int4: 2; 3");
    assert_wrong(first, "int4: 1; 2");

    const char *numbered = "SELECT k, row_number() OVER w, lag(k) OVER w FROM t WHERE k < 4 "
                           "WINDOW w AS (ORDER BY g)";
    assert_permitted(numbered, "int4 int8 int4: 1|1|~; 2|2|1; 3|3|2");
    assert_permitted(numbered, "int4 int8 int4: 2|1|~; 1|2|2; 3|3|1");
    assert_wrong(numbered, "int4 int8 int4: 2|1|~; 1|2|2; 3|3|2");

    assert_permitted("SELECT DISTINCT n FROM t WHERE g = 1", "numeric: 1.00");
    assert_permitted("SELECT min(n)::text FROM t", "text: 1.00");
    assert_wrong("SELECT min(n) FROM t", "numeric: 1");
    assert_wrong("SELECT n FROM t WHERE g = 1 UNION SELECT 1", "numeric: 1.000");

    const char *once = "SELECT (SELECT k FROM t LIMIT 1) FROM t WHERE g = 1";
    assert_permitted(once, "int4: 3; 3");
    assert_wrong(once, "int4: 3; 4");
}

/* MODEL-6, MODEL-17: there are 12! orders, so only a right answer can be told. */
static void finds_a_choice_among_many(void **state)
{
    Bench bench = open_bench(*state);
    const char *sql = "SELECT x FROM (SELECT x, row_number() OVER () r "
                      "FROM generate_series(1, 12) x) s ORDER BY r";
    assert_permitted(sql, "int4: 12; 3; 7; 1; 9; 11; 2; 5; 10; 4; 8; 6");
    assert_ruling(sql, "int4: 12; 3; 7; 1; 9; 11; 2; 5; 10; 4; 8; 8", "choices");
    assert_ruling("SELECT count(*) FROM generate_series(1, 1e9::int)", "int8: 0", "work");
}

/* MODEL-9 */
static void collects_in_any_allowed_order(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("SELECT array_agg(g) FROM t", "_int4: {2,1,0,1}");
    assert_wrong("SELECT array_agg(g) FROM t", "_int4: {2,1,0,0}");
    assert_wrong("SELECT array_agg(g) FROM t", "_int4: {2,1,0}");
    assert_permitted("SELECT array_agg(k ORDER BY g) FROM t", "_int4: {4,2,1,3}");
    assert_wrong("SELECT array_agg(k ORDER BY g) FROM t", "_int4: {2,4,1,3}");
    assert_permitted("SELECT (array_agg(k ORDER BY g))[2] FROM t", "int4: 2");
    assert_wrong("SELECT (array_agg(k ORDER BY g))[2] FROM t", "int4: 3");
    assert_wrong("SELECT a, a FROM (SELECT array_agg(k) a FROM t WHERE g = 1) s",
                 "_int4 _int4: {1,2}|{2,1}");

    const char *joined = "SELECT string_agg(s, d) FROM (VALUES ('a', '-'), ('ab', '')) v (s, d)";
    assert_permitted(joined, "text: aab");
    assert_permitted(joined, "text: ab-a");
    assert_wrong(joined, "text: aba");
}

/* MODEL-10 */
static void bounds_the_rounding_of_floats(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("SELECT sum(f) FROM t", "float8: 0.6");
    assert_permitted("SELECT sum(f) FROM t", "float8: 0.6000000000000001");
    assert_wrong("SELECT sum(f) FROM t", "float8: 0.600000000000001");
    assert_wrong("SELECT sum(k::float8) FROM t", "float8: 10.000000000000002");
    assert_permitted("SELECT sum(f) = 0.6 FROM t", "bool: t");
    assert_permitted("SELECT sum(f) = 0.6 FROM t", "bool: f");
    assert_wrong("SELECT sum(f) > 0.5 FROM t", "bool: f");
    assert_permitted("SELECT var_samp(f) FROM t", "float8: 0.010000000000000002");
    assert_wrong("SELECT var_samp(f) FROM t", "float8: 0.0100000001");
    assert_ruling("SELECT var_samp(f * 1e200) FROM t", "error 22003", "rounding");
}

/* MODEL-11, MODEL-12 */
static void knows_sequences_but_not_chance(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE TABLE s (id serial, v int)", "0");
    assert_permitted("INSERT INTO s (v) VALUES (7), (8) RETURNING id", "int4: 1; 2");
    assert_wrong("SELECT currval('s_id_seq')", "int8: 1");
    assert_ruling("INSERT INTO s (v) SELECT k FROM t", "4", "volatile");
    assert_ruling("SELECT nextval('s_id_seq')", "int8: 7", "volatile");
    assert_permitted("SELECT sum(v) FROM s", "int8: 25");
    assert_permitted("SELECT setval('s_id_seq', 20), nextval('s_id_seq')", "int8 int8: 20|21");

    assert_ruling("SELECT 1, random()", "int4 float8: 1|0.5", "volatile");
    assert_wrong("SELECT 1, random()", "int4 float8: 2|0.5");
    assert_ruling("SELECT k FROM t WHERE random() < 0.5", "int4:", "volatile");
    assert_ruling("SELECT current_date", "date: 2001-02-03", "volatile");
    assert_ruling("SELECT 'today'::date", "date: 2001-02-03", "volatile");

    assert_permitted("ALTER TABLE t ADD fixed date DEFAULT '2020-01-01'", "0");
    assert_wrong("SELECT DISTINCT fixed FROM t", "date: 2020-01-02");
    assert_ruling("ALTER TABLE t ADD added date DEFAULT current_date", "0", "volatile");
    assert_ruling("SELECT DISTINCT added FROM t", "date: 2020-01-02", "table");
}

/* MODEL-11, MODEL-13 */
static void does_not_follow_a_draw_that_a_null_makes_needless(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE SEQUENCE s", "0");
    assert_permitted("SELECT nextval('s') + 10", "int8: 11");
    assert_permitted("SELECT nextval('s') + NULL", "int8: ~");
    assert_ruling("SELECT nextval('s')", "int8: 2", "volatile");
}

/* MODEL-11 */
static void knows_the_draws_of_a_failure_only_for_one_row(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE TABLE s (id serial, v int PRIMARY KEY)", "0");
    assert_permitted("INSERT INTO s (v) VALUES (7)", "1");
    assert_permitted("INSERT INTO s (v) VALUES (7)", "error 23505");
    assert_wrong("SELECT currval('s_id_seq')", "int8: 1");
    assert_permitted("INSERT INTO s VALUES (0, 7), (DEFAULT, 8)", "error 23505");
    assert_ruling("SELECT currval('s_id_seq')", "int8: 2", "volatile");

    assert_permitted("CREATE SEQUENCE unused", "0");
    assert_permitted("SELECT setval('s_id_seq', 20)", "int8: 20");
    assert_permitted("SELECT currval('unused'), nextval('s_id_seq')", "error 55000");
    assert_ruling("SELECT nextval('s_id_seq')", "int8: 21", "volatile");
}

/* MODEL-11 */
static void forgets_only_the_sequences_of_unseen_draws(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE SEQUENCE s", "0");
    assert_permitted("CREATE SEQUENCE other", "0");
    assert_ruling("EXPLAIN SELECT nextval('s')", "0", "unmodelled");
    assert_permitted("SELECT nextval('s')", "int8: 1");
    assert_ruling("EXPLAIN ANALYZE SELECT nextval('s')", "0", "unmodelled");
    assert_ruling("SELECT nextval('s')", "int8: 3", "volatile");

    bench.status = TRANSACTION_OPEN;
    assert_permitted("BEGIN", "0");
    assert_ruling("DECLARE c CURSOR FOR SELECT nextval('s') FROM t", "0", "unmodelled");
    assert_permitted("SELECT setval('s', 10)", "int8: 10");
    assert_ruling("FETCH c", "int8: 11", "unmodelled");
    assert_ruling("SELECT nextval('s')", "int8: 12", "volatile");
    assert_wrong("SELECT nextval('other')", "int8: 2");
}

/* MODEL-13, MODEL-14 */
static void lets_errors_come_and_go_with_the_plan(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("SELECT 2 / g FROM t", "error 22012");
    assert_wrong("SELECT 2 / g FROM t", "error 22003");
    assert_wrong("SELECT 2 / g FROM t", "int4: 2; 2; 1");
    assert_wrong("SELECT k FROM t WHERE 2 / g = 1", "int4: 3");
    assert_wrong("SELECT count(2 / g) FROM t", "int8: 3");
    assert_wrong("SELECT (SELECT k FROM t)", "int4: 1");
    assert_wrong("SELECT 2 / g FROM (SELECT g FROM t WHERE g > 0 LIMIT 1) s", "error 22012");

    const char *either[] = {
        "SELECT k FROM t WHERE 2 / g = 1 AND g > 0",
        "SELECT k FROM (SELECT k, 1 / 0 FROM t) s WHERE k = 3",
        "SELECT k FROM (SELECT k, g FROM t WHERE g > 0) s WHERE 2 / g = 1",
        "SELECT k FROM t WHERE 2 / g = 1 LIMIT 1",
        "SELECT k FROM (SELECT k, g FROM t WHERE k = 3 LIMIT 6) s WHERE 2 / g = 1",
        "SELECT k FROM t LEFT JOIN (SELECT sum(1 / g) s FROM t) u ON s = k WHERE k = 3",
        "SELECT k FROM t WHERE k > 2 AND NOT (2 / g = 0 OR n < 0)",
        "SELECT 3 FROM (SELECT count(*) c FROM t WHERE g > 0) s WHERE 1 / (4 - c) = 1",
        "SELECT k FROM (SELECT k, 2 / g q, generate_series(2, g) FROM t) s WHERE q = 1",
        "SELECT 3 UNION ALL SELECT 1 / 0 FROM t WHERE false",
    };
    for (size_t i = 0; i < COUNT_OF(either); i++) {
        assert_permitted(either[i], "int4: 3");
        assert_permitted(either[i], "error 22012");
        assert_wrong(either[i], "int4: 4");
    }
    assert_wrong("SELECT CASE WHEN g > 0 THEN 2 / g END FROM t", "error 22012");

    /* MODEL-10 */
    const char *total =
        "SELECT sum(interval '178000000 years' * (3 - 2 * g)) > '0' FROM t WHERE g > 0";
    assert_permitted(total, "bool: t");
    assert_permitted(total, "error 22008");
    assert_wrong("SELECT sum(interval '1 year' * (3 - 2 * g)) > '0' FROM t", "error 22008");
    assert_wrong("SELECT sum(interval '178000000 years') > '0' FROM t", "bool: t");

    /* MODEL-30 */
    const char *unread = "SELECT count(*) FROM (SELECT k FROM t ORDER BY 2 / g LIMIT 3) s";
    assert_ruling(unread, "int8: 3", "error");
    assert_wrong(unread, "int8: 4");
    assert_ruling(
        "SELECT count(*) FROM (SELECT FROM t ORDER BY ntile(g) OVER (ORDER BY g) LIMIT 3) s",
        "int8: 3", "error");
    assert_wrong("SELECT ntile(0) OVER () FROM t WHERE k = 1", "int4: 1");
    assert_ruling("SELECT 1 FROM (SELECT 1 a) s LEFT JOIN "
                  "(SELECT DISTINCT generate_series(1, 2, g) x FROM t, generate_series(1, 2) WHERE "
                  "g = 0) u ON x = a",
                  "int4: 1", "error");
    assert_wrong("SELECT generate_series(1, 2, 0)", "int4: 1");
    assert_ruling("SELECT (k * 100000)::int2 IS NULL FROM t WHERE k = 1", "bool: f", "error");
    assert_wrong("SELECT (k * 100000)::int2 FROM t WHERE k = 1", "int2: ~");
    assert_wrong("SELECT (k * 100000)::int2 FROM t WHERE k = 1", "int2: 1");
    const char *later = "SELECT substr('e', 1, (SELECT -1 FROM t ORDER BY 2 / g LIMIT 1))";
    assert_ruling(later, "error 22011", "error");
    assert_wrong(later, "error 22003");
    assert_wrong("SELECT substr('e', 1, 2 / g) FROM t", "error 22011");
    assert_wrong("SELECT 2 / g FROM t WHERE g = 0", "int4: ~");
    assert_wrong("SELECT (SELECT g FROM t u WHERE u.k = t.k) FROM t", "error 21000");
    assert_wrong("UPDATE t SET g = 2 / g WHERE g = 0", "1");
}

/* MODEL-2, MODEL-14 */
static void enforces_constraints(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE TABLE c (r int REFERENCES t ON DELETE CASCADE, v int CHECK (v > 0))",
                     "0");
    assert_permitted("INSERT INTO t (k) VALUES (1), (NULL)", "error 23505");
    assert_permitted("INSERT INTO t (k) VALUES (1), (NULL)", "error 23502");
    assert_wrong("INSERT INTO t (k) VALUES (5)", "error 23505");
    assert_permitted("INSERT INTO c VALUES (5, 1)", "error 23503");
    assert_permitted("INSERT INTO c VALUES (1, 0)", "error 23514");
    assert_permitted("INSERT INTO c VALUES (1, 1), (3, 2)", "2");
    assert_permitted("CREATE UNIQUE INDEX ON t (g)", "error 23505");
    assert_permitted("DELETE FROM t WHERE g = 1", "2");
    assert_wrong("SELECT v FROM c", "int4: 1; 2");
    assert_permitted("SELECT v FROM c", "int4: 2");
    assert_wrong("INSERT INTO t (k) VALUES (3), (9) ON CONFLICT DO NOTHING", "error 23505");
    assert_wrong("UPDATE t SET k = 7 WHERE k = 3", "1");
}

/* MODEL-4, COPY-18 */
static void computes_the_generated_columns_of_a_copy(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE TABLE c (twice int GENERATED ALWAYS AS (2 * v) STORED, v int)", "0");
    bench.copy_input = "1\n2\n3\n";
    assert_permitted("COPY c FROM STDIN WHERE v > 1", "2");
    assert_permitted("SELECT twice FROM c", "int4: 4; 6");
    assert_wrong("SELECT twice FROM c", "int4: ~; ~");
}

/* MODEL-8, MODEL-15 */
static void loses_a_table_to_an_open_write(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("DELETE FROM t WHERE k = (SELECT k FROM t LIMIT 1) RETURNING k", "int4: 3");
    assert_permitted("SELECT sum(k) FROM t", "int8: 7");
    assert_permitted("UPDATE t SET g = u.k FROM t u WHERE t.k = 1", "1");
    assert_ruling("SELECT g FROM t WHERE k = 1", "int4: 9", "table");
    assert_permitted("TRUNCATE t", "0");
    assert_permitted("SELECT g FROM t", "int4:");
}

/* MODEL-8, MODEL-15: there are 20^20 ways to match the rows. */
static void keeps_a_table_whose_matches_all_write_the_same(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("CREATE TABLE m (k int, v int)", "0");
    assert_permitted("INSERT INTO m SELECT i, 0 FROM generate_series(1, 20) i", "20");
    assert_permitted("UPDATE m SET v = m.k + u.v FROM m u", "20");
    assert_permitted("SELECT sum(v) FROM m", "int8: 210");
    assert_wrong("SELECT sum(v) FROM m", "int8: 0");
    assert_permitted("UPDATE m SET v = 0 FROM m u WHERE m.k = 1 RETURNING -u.k", "int4: -7");
    assert_permitted("SELECT sum(v) FROM m", "int8: 209");
    assert_permitted("WITH w AS (DELETE FROM m USING m u WHERE m.k = 1 RETURNING u.k) TABLE w",
                     "int4: 9");
    assert_wrong("UPDATE m SET v = 0 FROM m u WHERE m.k = 2 RETURNING u.k", "int4: 1");
}

/* MODEL-8 */
static void tells_matches_apart_by_a_subquery_or_a_check(void **state)
{
    Bench bench = open_bench(*state);
    const char *returning = "UPDATE m SET v = 0 FROM t u RETURNING (SELECT m.v - u.k)";
    assert_permitted("CREATE TABLE m (v int CHECK (v < 4))", "0");
    assert_permitted("INSERT INTO m VALUES (0)", "1");
    assert_permitted(returning, "int4: -1");
    assert_permitted(returning, "int4: -3");
    assert_permitted("UPDATE m SET v = u.k FROM t u", "error 23514");
    assert_permitted("UPDATE m SET v = u.k FROM t u RETURNING v", "int4: 2");
    assert_wrong(returning, "int4: -9");
}

/* MODEL-3, MODEL-16 */
static void follows_transactions(void **state)
{
    Bench bench = open_bench(*state);
    Bench other = {bench.arena, .session = model_open_session(bench.model, NULL, NULL)};
    bench.status = TRANSACTION_OPEN;
    assert_permitted("BEGIN", "0");
    assert_permitted("DELETE FROM t WHERE k = 1", "1");
    assert_string_equal(rule(&other, "SELECT sum(k) FROM t", "int8: 9"), "wrong");
    assert_string_equal(rule(&other, "INSERT INTO t VALUES (10)", "1"), "permitted");
    assert_permitted("SELECT sum(k) FROM t", "int8: 9");
    bench.status = TRANSACTION_IDLE;
    assert_permitted("COMMIT", "0");
    assert_permitted("SELECT sum(k) FROM t", "int8: 19");

    bench.status = TRANSACTION_OPEN;
    assert_permitted("BEGIN", "0");
    assert_permitted("DROP TABLE t", "0");
    bench.status = TRANSACTION_FAILED;
    assert_ruling("SELECT 1", "error 40001", "fault");
    assert_wrong("SELECT 1", "int4: 1");
    bench.status = TRANSACTION_IDLE;
    assert_permitted("ROLLBACK", "0");
    assert_permitted("SELECT sum(k) FROM t", "int8: 19");
    assert_ruling("SELECT 1", "error 54000", "refusal");
    assert_ruling("DELETE FROM t", "error 40003", "fault");
    assert_ruling("SELECT 1", "int4: 2", "adrift");
}

/* MODEL-4 */
static void follows_settings_and_prepared_statements(void **state)
{
    Bench bench = open_bench(*state);
    assert_ruling("SET TIME ZONE 'Asia/Tokyo'", "0", "unmodelled");
    assert_wrong("SELECT '2000-01-01 20:00Z'::timestamptz::date", "date: 2000-01-01");
    assert_permitted("SELECT '2000-01-01 20:00Z'::timestamptz::date", "date: 2000-01-02");
    assert_permitted("PREPARE p AS SELECT g FROM t WHERE k = $1", "0");
    assert_wrong("EXECUTE p (3)", "int4: 1");
    assert_permitted("EXECUTE p (3)", "int4: 2");
    assert_ruling("SET search_path = elsewhere", "0", "unmodelled");
    assert_permitted("EXECUTE p (3)", "error 42P01");
}

/* MODEL-17: the last two call it while they are bound, when no trial is under way. */
static void does_not_know_the_process_of_a_session(void **state)
{
    Bench bench = open_bench(*state);
    assert_permitted("PREPARE p AS SELECT $1::int", "0");
    assert_ruling("SELECT pg_backend_pid()", "int4: 7", "unmodelled");
    assert_ruling("EXECUTE p (pg_backend_pid())", "int4: 7", "unmodelled");
    assert_ruling("ALTER TABLE t ADD c int DEFAULT pg_backend_pid()", "0", "unmodelled");
}

/* MODEL-8 */
static void lets_a_set_operation_repeat_one_spelling(void **state)
{
    Bench bench = open_bench(*state);
    const char *sql = "SELECT n FROM t WHERE g = 1 EXCEPT ALL SELECT 5";
    assert_permitted(sql, "numeric: 1.0; 1.00");
    assert_permitted(sql, "numeric: 1.00; 1.00");
    assert_wrong(sql, "numeric: 1; 1");
    assert_wrong("SELECT n FROM t WHERE g = 1 UNION ALL SELECT 5", "numeric: 1.0; 1.0; 5");
}

/* MODEL-32, MODEL-33, MODEL-34 */
static void permits_another_engine_its_own_ways(void **state)
{
    Bench bench = open_bench(*state);
    for (int is_foreign = 0; is_foreign <= 1; is_foreign++) {
        const char *ruling = is_foreign ? "permitted" : "wrong";
        assert_ruling("SELECT CASE WHEN k > 9 THEN k + 1 / 0 END FROM t", "error 22012", ruling);
        assert_ruling("SELECT COALESCE(k, 1 / z) FROM t, (SELECT 0 AS z) q", "error 22012", ruling);
        assert_ruling("SELECT sum(1 / 0) FILTER (WHERE false) FROM t", "error 22012", ruling);
        assert_ruling("SELECT sum(1 / 0) FILTER (WHERE false) OVER () FROM t", "error 22012",
                      ruling);
        assert_ruling("SELECT sum(1 / 0) FILTER (WHERE false) FROM t GROUP BY CUBE (g)",
                      "error 22012", ruling);
        assert_ruling("SELECT CASE WHEN z > 0 THEN 1 / 0 END FROM (SELECT 0 AS z) q", "error 22012",
                      ruling);
        assert_wrong("SELECT sum(k / 0) FILTER (WHERE false) FROM t", "error 22012");
        assert_wrong("SELECT CASE WHEN k > 9 THEN k / 0 END FROM t", "error 22012");
        assert_wrong("SELECT CASE WHEN false THEN 1 / 0 END FROM t", "error 22012");
        assert_wrong("SELECT COALESCE(k, 1, 1 / 0) FROM t", "error 22012");
        assert_ruling("UPDATE t SET k = k + 1", "error 23505", ruling);
        assert_wrong("UPDATE t SET k = k + 4", "error 23505");
        assert_wrong("UPDATE t SET k = k", "error 23505");
        model_judge_another_engine(bench.model);
    }
    assert_ruling("SELECT array_agg(ARRAY[1])", "_int4: {1}", "refusal");
    assert_ruling("SELECT 1 GROUP BY CUBE (1)", "int4: 1; 1", "departure"); /* ENGINE-10 */
    assert_wrong("SELECT g FROM t GROUP BY CUBE (1)", "int4: 1; 1");
    assert_ruling("SELECT to_char('3 days'::interval, 'J')", "text: 1721031", "refusal");
    assert_wrong("SELECT k FROM t", "int4: 1");
    assert_ruling("SELECT k FROM t TABLESAMPLE SYSTEM (0)", "int4:", "refusal");
}

static void update_and_sweep(Bench bench, Arena *scratch, int count)
{
    bench.arena = scratch;
    for (int i = 0; i < count; i++) {
        assert_permitted("UPDATE u SET v = v + 1 WHERE k = 1", "1");
        model_sweep(bench.model);
        arena_reset(scratch);
    }
}

/* MODEL-35. Each list is of 48 kB, so 100 that piled up would take 4.8 MB. */
static void frees_the_lists_of_rows_that_no_version_has(void **state)
{
    Arena *lasting = arena_create_child(*state);
    Arena *scratch = arena_create_child(*state);
    Bench bench = {.arena = *state, .model = model_create(lasting)};
    ModelSession *reader = model_open_session(bench.model, NULL, NULL);
    bench.session = reader;
    assert_permitted("CREATE TABLE u (k int, v int)", "0");
    assert_permitted("INSERT INTO u SELECT generate_series(1, 2000), 0", "2000");
    bench.status = TRANSACTION_OPEN;
    assert_permitted("BEGIN", "0");
    assert_permitted("UPDATE u SET v = 1000 WHERE k = 2", "1");
    rule(&bench, "SAVEPOINT s", "0");
    assert_permitted("DELETE FROM u WHERE k = 2", "1");

    Bench writer = {.model = bench.model, .session = model_open_session(bench.model, NULL, NULL)};
    size_t before = arena_size(lasting);
    update_and_sweep(writer, scratch, 100);
    assert_in_range(arena_size(lasting) - before, 0, 2 << 20);

    assert_permitted("SELECT count(*), sum(v) FROM u", "int8 int8: 1999|0");
    rule(&bench, "ROLLBACK TO s", "0");
    assert_permitted("SELECT count(*), sum(v) FROM u", "int8 int8: 2000|1000");
    bench.status = TRANSACTION_IDLE;
    assert_permitted("COMMIT", "0");
    assert_permitted("SELECT count(*), sum(v) FROM u", "int8 int8: 2000|1100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(rejects_wrong_rows),
        ARENA_TEST(rejects_wrong_order_and_wrong_ties),
        ARENA_TEST(holds_each_choice_to_its_alternatives),
        ARENA_TEST(finds_a_choice_among_many),
        ARENA_TEST(collects_in_any_allowed_order),
        ARENA_TEST(bounds_the_rounding_of_floats),
        ARENA_TEST(knows_sequences_but_not_chance),
        ARENA_TEST(does_not_follow_a_draw_that_a_null_makes_needless),
        ARENA_TEST(knows_the_draws_of_a_failure_only_for_one_row),
        ARENA_TEST(forgets_only_the_sequences_of_unseen_draws),
        ARENA_TEST(lets_errors_come_and_go_with_the_plan),
        ARENA_TEST(enforces_constraints),
        ARENA_TEST(computes_the_generated_columns_of_a_copy),
        ARENA_TEST(lets_a_set_operation_repeat_one_spelling),
        ARENA_TEST(permits_another_engine_its_own_ways),
        ARENA_TEST(loses_a_table_to_an_open_write),
        ARENA_TEST(keeps_a_table_whose_matches_all_write_the_same),
        ARENA_TEST(tells_matches_apart_by_a_subquery_or_a_check),
        ARENA_TEST(follows_transactions),
        ARENA_TEST(frees_the_lists_of_rows_that_no_version_has),
        ARENA_TEST(does_not_know_the_process_of_a_session),
        ARENA_TEST(follows_settings_and_prepared_statements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
