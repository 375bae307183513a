/* Each oracle must be able to fail, so these tests misreport what the engine did. */
#include "harness/script/bench.h"

#include <string.h>

#include "harness/script/diagnosis.h"
#include "harness/script/script_fixture.h"
#include "harness/script/signature.h"

#define TABLE                                                                                      \
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY, v int);\n"                                   \
    "INSERT INTO t VALUES (1, 1), (2, 1), (3, NULL), (4, 5)\n\n"                                   \
    "layout t split=(3) nodes=(1, 2)\n\nstatement ok\nSET distsql = always\n\n"

typedef void Lie(Arena *arena, Outcome *outcome);

typedef struct Hearing {
    Assessment assessment;
    const char *text; /* the summary and the details */
    const char *signature;
} Hearing;

/* All records but the last must pass. That one is judged after the lie, which may be NULL. */
static Hearing hear(Arena *arena, OracleSet oracles, const char *text, Lie *lie)
{
    Script script = script_of(arena, text);
    Driver *driver = NULL;
    assert_ok(
        driver_start(arena, &script, &(DriverOptions){.seed = 1, .oracles = oracles}, &driver));
    Bench bench = bench_create(driver);
    Hearing hearing = {0};
    Judgement *judgement = &hearing.assessment.judgement;
    EACH(record, script.records) {
        assert_int_not_equal(judgement->grade, GRADE_FAILED);
        Outcome outcome = driver_perform(driver, arena, record);
        if (lie && record == &LAST(script.records))
            lie(arena, &outcome);
        hearing.assessment = bench_judge(&bench, arena, record, &outcome);
        if (judgement->grade == GRADE_FAILED)
            diagnose(&bench, arena, record, &outcome, &hearing.assessment);
    }
    cluster_stop(driver->cluster);
    hearing.text = arena_format(arena, "%.*s\n%.*s", BYTES_ARGUMENTS(judgement->summary),
                                BYTES_ARGUMENTS(judgement->details));
    hearing.signature =
        judgement->grade == GRADE_FAILED
            ? signature_text(arena, signature_of(arena, &(Finding){.judgement = *judgement}))
            : "";
    return hearing;
}

static Hearing hear_query(Arena *arena, OracleSet oracles, const char *sql, Lie *lie)
{
    return hear(arena, oracles, arena_format(arena, TABLE "statement ok\n%s\n", sql), lie);
}

static void spoil_result(Arena *arena, StatementResult *result)
{
    Batch *rows = batch_copy(arena, result->rows);
    rows->columns[0].integers[0] += 100;
    result->rows = rows;
}

static void spoil_a_value(Arena *arena, Outcome *outcome)
{
    spoil_result(arena, &outcome->result);
}

/* ORACLE-10, INVARIANT-19, SIGNATURE-1, SIGNATURE-6: the lie is not told twice, so it is a race. */
static void every_oracle_gives_wrong_rows_one_signature(void **state)
{
    static const struct {
        Oracle oracle;
        const char *words;
    } cases[] = {
        {ORACLE_MODEL, "the model does not permit"},
        {ORACLE_PLACEMENT, "the local plan gives (1) more often than the distributed plan"},
        {ORACLE_PLANS, "the second plan gives (1) more often than the first plan"},
        {ORACLE_PARTITIONS, "the whole gives (1) more often than the union of the parts"},
    };
    const char *sql = "SELECT v FROM t WHERE v < 3";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Hearing honest = hear_query(*state, cases[i].oracle, sql, NULL);
        assert_string_equal(honest.signature, "");
        assert_int_equal(honest.assessment.counts.statements, 1);
        Hearing lied = hear_query(*state, cases[i].oracle, sql, spoil_a_value);
        assert_contains(lied.text, cases[i].words);
        assert_string_equal(lied.signature, "wrong-result.race");
    }
}

/* ORACLE-11 */
static void partitions_add_up_in_each_form(void **state)
{
    static const char *const split[] = {
        "SELECT DISTINCT v FROM t WHERE k > 1 AND v > 0",
        "SELECT v FROM t WHERE k = 1 GROUP BY v",
        "SELECT count(*), sum(v::bigint), min(v), max(k) FROM t WHERE v > 1",
        "SELECT max(k), min(k) FROM t WHERE v > 1",
        "SELECT v, count(*) FROM t WHERE k > 0 GROUP BY v HAVING v < 3",
        "SELECT 1 FROM t HAVING 2 > 1",
        "SELECT a.k FROM t a, t b, t c WHERE a.k = b.k AND b.k = c.k AND c.v = 1",
    };
    static const char *const whole[] = {
        "SELECT k FROM t",
        "SELECT k FROM t WHERE v = 1 ORDER BY k LIMIT 1",
        "SELECT count(*) + 1 FROM t WHERE v = 1",
        "SELECT count(*) FROM t WHERE v = 1 ORDER BY 1 + generate_series(1, 2)",
        "SELECT count(DISTINCT v) FROM t WHERE k < 2",
        "SELECT v, count(*) FROM t WHERE k < 2 GROUP BY v",
        "SELECT rank() OVER (ORDER BY k) FROM t WHERE v = 5",
        "SELECT 8 / (k - 4) FROM t WHERE k < 4",
    };
    for (size_t i = 0; i < COUNT_OF(split); i++) {
        Hearing honest = hear_query(*state, ORACLE_PARTITIONS, split[i], NULL);
        assert_string_equal(honest.signature, "");
        assert_int_equal(honest.assessment.compared, ORACLE_PARTITIONS);
        assert_contains(hear_query(*state, ORACLE_PARTITIONS, split[i], spoil_a_value).text,
                        "do not add up");
    }
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        assert_int_equal(hear_query(*state, ORACLE_PARTITIONS, whole[i], NULL).assessment.compared,
                         0);
}

static void succeed_anyway(Arena *arena, Outcome *outcome)
{
    *outcome = outcome_of_rows(arena, TYPE_INTEGER, 1, "1");
    APPEND(arena, &outcome->result.column_names, "k");
}

static void rename_a_column(Arena *arena, Outcome *outcome)
{
    (void)arena;
    outcome->result.column_names.items[0] = "old";
}

/* SIGNATURE-6 */
static void a_kept_plan_is_not_blamed_for_a_race(void **state)
{
    static const char text[] =
        TABLE "statement ok\nPREPARE p(int) AS SELECT k FROM t WHERE k > $1\n\n"
              "%squery model\nEXECUTE p(1)\n";
    const char *unchanged = arena_format(*state, text, "");
    const char *changed = arena_format(*state, text, "statement ok\nCREATE TABLE u ()\n\n");
    assert_string_equal(hear(*state, ORACLE_MODEL, changed, spoil_a_value).signature,
                        "wrong-result.race");
    assert_string_equal(hear(*state, ORACLE_MODEL, unchanged, spoil_a_value).signature,
                        "wrong-result.race");
}

/* ORACLE-12 */
static void a_kept_plan_is_held_against_a_fresh_one(void **state)
{
    const char *revoked = TABLE "statement ok\nCREATE ROLE r LOGIN\n\nsession a user=r\n\n"
                                "on a\nstatement ok\nPREPARE p AS DELETE FROM t RETURNING k\n\n"
                                "on a\nstatement ok\nEXECUTE p\n";
    Hearing hearing = hear(*state, ORACLE_FRESH, revoked, succeed_anyway);
    assert_contains(hearing.text, "as sent: success, with columns (k)\n  afresh: error 42501");
    assert_string_equal(hearing.signature, "stale-plan");
    assert_string_equal(hear(*state, ORACLE_MODEL, revoked, succeed_anyway).signature,
                        "stale-plan");

#define SENT "on a\nstatement ok\nSELECT k FROM t\n\n"
    const char *cached = TABLE "session a\n\n" SENT SENT SENT;
    const char *altered =
        TABLE "session a\n\n" SENT SENT "statement ok\nCREATE TABLE u ()\n\n" SENT;
    assert_int_equal(hear(*state, ORACLE_FRESH, cached, NULL).assessment.compared, ORACLE_FRESH);
    assert_string_equal(hear(*state, ORACLE_FRESH, cached, rename_a_column).signature,
                        "stale-plan");
    assert_string_equal(hear(*state, ORACLE_FRESH, cached, spoil_a_value).signature,
                        "wrong-result.race");
    assert_string_equal(hear(*state, ORACLE_FRESH, altered, spoil_a_value).signature, "stale-plan");
}

/* ORACLE-9, ORACLE-15 */
static void what_cannot_be_asked_again_is_not_counted(void **state)
{
    static const char *const texts[] = {
        "BEGIN\n\nstatement ok\nSELECT k FROM t WHERE v = 1",
        "SELECT k FROM t WHERE random() < 2",
        "UPDATE t SET v = v + 1 WHERE k = 1 RETURNING v",
        "SELECT 1; SELECT k FROM t WHERE v = 1",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Hearing hearing = hear_query(*state, EVERY_ORACLE & ~ORACLE_MODEL, texts[i], NULL);
        assert_string_equal(hearing.signature, "");
        assert_int_equal(hearing.assessment.counts.statements, 0);
    }
}

/* ORACLE-8, ORACLE-15 */
static void each_statement_counts_once(void **state)
{
    Tally tally;
    script_findings(*state,
                    "cluster oracles=(plans, partitions)\n\n" TABLE "statement model\nBEGIN\n\n"
                    "statement model\nCOMMIT\n\nquery model\nSELECT k FROM t WHERE v = 1\n\n"
                    "query model\nSELECT k FROM t WHERE v = 0\n\nquery model\nSELECT absent\n\n"
                    "query model\nSELECT random()\n",
                    (DriverOptions){.seed = 1}, &tally);
    assert_int_equal(tally.checked.statements, 4);
    assert_int_equal(tally.checked.queries, 4);
    assert_int_equal(tally.checked.valid, 3);
    assert_int_equal(tally.checked.with_rows, 2);
    assert_int_equal(script_of(*state, "cluster oracles=all\n\n" TABLE).oracles, EVERY_ORACLE);
    assert_contains(oracles_add(*state, bytes_of_text("x"), &(OracleSet){0})->message,
                    "an oracle is model, placement");
}

static const char *invented_sqlstate;

static void invent_an_error(Arena *arena, Outcome *outcome)
{
    outcome->error = error_new(arena, invented_sqlstate, "made up");
    outcome->result.rows = NULL;
}

static const char *signature_after(Arena *arena, const char *text, const char *sqlstate)
{
    invented_sqlstate = sqlstate;
    return hear(arena, 0, arena_format(arena, TABLE "%s", text), invent_an_error).signature;
}

/* ORACLE-13 */
static void an_interruption_needs_its_cause(void **state)
{
#define WRITE "statement model\nUPDATE t SET v = 0 WHERE k = 1\n"
#define RIVAL "session a\n\non a\nstatement ok\nBEGIN; DELETE FROM t WHERE k = 4\n\n"
#define FAULT "pause n3 for=1s\n\nsleep 2s\n\n"
    static const char *const cases[][3] = {
        {WRITE, "40001", "unexpected-error-40001"},
        {RIVAL WRITE, "40001", ""},
        {RIVAL "query model\nTABLE t\n", "40001", "unexpected-error-40001"},
        {RIVAL WRITE, "40003", "unexpected-error-40003"},
        {FAULT WRITE, "40003", ""},
        {FAULT "sleep 70s\n\n" WRITE, "40003", "unexpected-error-40003"},
        {FAULT WRITE, "08006", "unexpected-error-08006"},
        {FAULT WRITE, "57014", "unexpected-error-57014"},
        {"cancel at=(phase-started, phase=plan)\n\n" WRITE, "57014", ""},
        {WRITE, "58030", "unexpected-error-58030"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(signature_after(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

/* ORACLE-14 */
static void a_refusal_must_be_plausible(void **state)
{
    static const char *const cases[][3] = {
        {WRITE, "53200", "unexpected-error-53200"},
        {"statement ok\nSET memory_limit = '64kB'\n\n" WRITE, "53200", ""},
        {WRITE, "54000", "unexpected-error-54000"},
        {"query model\nSELECT repeat('x', 40000)\n", "54000", ""},
        {WRITE, "0A000", "unexpected-error-0a000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(signature_after(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

/* Lines 12 to 15 read the row that line 11 has written, and write another. */
#define CLIENTS                                                                                    \
    TABLE "client\nUPDATE t SET v = 101 WHERE k = 1\n"                                             \
          "BEGIN\nSELECT v FROM t WHERE k = 1\nDELETE FROM t WHERE k = 2\nCOMMIT\n"                \
          "SELECT count(*) FROM t\n\ncheck model\n"

static LoggedTransaction *logged(const Outcome *outcome, size_t position)
{
    return &outcome->log->transactions.items[position];
}

static void misread(Arena *arena, Outcome *outcome)
{
    spoil_result(arena, &logged(outcome, 2)->calls.items[0].result);
}

static void read_beneath_a_commit(Arena *arena, Outcome *outcome)
{
    logged(outcome, 1)->episode.started = 0;
    logged(outcome, 1)->calls.items[1].result.rows =
        outcome_of_rows(arena, TYPE_INTEGER, 1, "1").result.rows;
    EACH(call, logged(outcome, 1)->calls)
        call->result.snapshot = logged(outcome, 0)->commit_timestamp - 1;
}

/* The second write took another row than it would have in the serial order. */
#define SKEWED                                                                                     \
    TABLE "client\nUPDATE t SET v = 0 WHERE k = 1\n"                                               \
          "UPDATE t SET v = 9 WHERE k = (SELECT min(k) FROM t WHERE v = 1)\n"                      \
          "SELECT v FROM t WHERE k = 2\n\ncheck model\n"

static void write_from_beneath_a_commit(Arena *arena, Outcome *outcome)
{
    logged(outcome, 1)->calls.items[0].result.snapshot = logged(outcome, 0)->commit_timestamp - 1;
    logged(outcome, 2)->calls.items[0].result.rows =
        outcome_of_rows(arena, TYPE_INTEGER, 1, "1").result.rows;
}

static void read_the_past(Arena *arena, Outcome *outcome)
{
    (void)arena;
    logged(outcome, 2)->calls.items[0].result.snapshot = logged(outcome, 0)->commit_timestamp;
}

static void deny_a_commit(Arena *arena, Outcome *outcome)
{
    (void)arena;
    LAST(logged(outcome, 1)->calls).error = &unforeseeable_error;
    logged(outcome, 1)->commit_timestamp = 0;
    logged(outcome, 2)->calls.count = 0;
}

/* HISTORY-20, HISTORY-21, HISTORY-23, HISTORY-24 */
static void clients_are_replayed_in_the_order_of_their_timestamps(void **state)
{
    Hearing hearing = hear(*state, 0, CLIENTS, NULL);
    assert_string_equal(hearing.signature, "");
    assert_int_equal(hearing.assessment.counts.statements, 5);

    hearing = hear(*state, 0, CLIENTS, misread);
    assert_contains(hearing.text, "Line 16: SELECT count(*) FROM t\n");
    assert_string_equal(hearing.signature, "wrong-result.aggregate");

    hearing = hear(*state, 0, CLIENTS, read_beneath_a_commit);
    assert_contains(hearing.text, "snapshot and its commit came line 11.");
    assert_string_equal(hearing.signature, "not-serializable");

    assert_string_equal(hear(*state, 0, SKEWED, write_from_beneath_a_commit).signature,
                        "not-serializable");

    hearing = hear(*state, 0, CLIENTS, read_the_past);
    assert_contains(hearing.text, "and ended before line 16 began");
    assert_string_equal(hearing.signature, "stale-read");

    assert_contains(hear(*state, 0, CLIENTS, deny_a_commit).text,
                    "a table is not as the clients' commits leave it");
}

/* MODEL-22 */
static void the_model_goes_on_after_concurrent_work(void **state)
{
    static const char *const texts[] = {
        CLIENTS "\nquery model\nTABLE t\n",
        "statement model\nCREATE TABLE lists (id int PRIMARY KEY, twin int, size int, items "
        "text)\n\n"
        "client\nINSERT INTO lists VALUES (1, 1, 1, '1')\n\ncheck append\n\n"
        "query model\nTABLE lists\n",
        TABLE "session a\n\nsession b\n\non a\nstatement ok\nBEGIN; UPDATE t SET v = 7\n\n"
              "start b\nUPDATE t SET v = v * 2 RETURNING v\n\non a\nstatement ok\nCOMMIT\n\n"
              "query model\nTABLE t\n\nawait b\nquery model\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Hearing hearing = hear(*state, 0, texts[i], NULL);
        assert_string_equal(hearing.signature, "");
        assert_int_equal(hearing.assessment.rulings.checked, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_oracle_gives_wrong_rows_one_signature),
        ARENA_TEST(partitions_add_up_in_each_form),
        ARENA_TEST(a_kept_plan_is_not_blamed_for_a_race),
        ARENA_TEST(a_kept_plan_is_held_against_a_fresh_one),
        ARENA_TEST(what_cannot_be_asked_again_is_not_counted),
        ARENA_TEST(each_statement_counts_once),
        ARENA_TEST(an_interruption_needs_its_cause),
        ARENA_TEST(a_refusal_must_be_plausible),
        ARENA_TEST(clients_are_replayed_in_the_order_of_their_timestamps),
        ARENA_TEST(the_model_goes_on_after_concurrent_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
