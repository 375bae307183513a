#include "harness/script/model_check.h"

#include "harness/script/script_fixture.h"

/* The judgement of a lone record, if the engine had given these integers. */
static Judgement judge_lie(Arena *arena, const char *text, const char *rows)
{
    Script script = script_of(arena, text);
    const Record *record = script.records.items;
    Driver *driver = NULL;
    assert_ok(driver_start(arena, &script, &(DriverOptions){.seed = 1}, &driver));
    Outcome outcome = outcome_of_rows(arena, TYPE_INTEGER, 1, rows);
    Ruling ruling = model_check_record(model_check_create(driver), arena, record, &outcome);
    cluster_stop(driver->cluster);
    Judgement own = judge_outcome(arena, &(Map){.arena = arena}, record, &outcome);
    return judge_with_ruling(arena, record, &outcome, own, ruling);
}

/* MODEL-19 */
static void a_wrong_answer_fails_even_if_it_is_expected(void **state)
{
    Arena *arena = *state;
    Judgement judgement = judge_lie(arena, "query I\nVALUES (1), (2) LIMIT 1\n----\n3\n", "3");
    assert_int_equal(judgement.grade, GRADE_FAILED);
    assert_int_equal(judgement.remedy, REMEDY_NONE);
    assert_bytes(judgement.details, "  model: rows: 1\n"
                                    "    1 of these 2, in any order:\n"
                                    "      1\n"
                                    "      2\n"
                                    "  engine: rows: 1\n"
                                    "    3\n");
}

/* MODEL-20 */
static void the_model_alone_judges_a_record(void **state)
{
    const char *text = "query model\nVALUES (1), (2) LIMIT 1\n";
    assert_int_equal(judge_lie(*state, text, "2").grade, GRADE_PASSED);
    assert_int_equal(judge_lie(*state, text, "3").grade, GRADE_FAILED);
    assert_int_equal(judge_lie(*state, "statement model\nSELECT random()::int\n", "1").grade,
                     GRADE_SKIPPED);
}

/* MODEL-35: the updates are enough for a sweep, which comes before the `start`. */
static void a_sweep_keeps_what_a_transaction_or_a_started_statement_reads(void **state)
{
    Buffer text = {.arena = *state};
    buffer_append_text(&text, "cluster nodes=1 model=on\n\nknob best-plan-percent 100\n\n"
                              "session early\n\nsession late\n\nstatement ok\n"
                              "CREATE TABLE t (k int PRIMARY KEY, v int);\n"
                              "INSERT INTO t SELECT generate_series(1, 2000), 0\n\n"
                              "statement ok\nDELETE FROM t WHERE k = 2\n\n"
                              "on early\nstatement ok\nBEGIN; SELECT v FROM t WHERE k = 1\n\n");
    for (int i = 0; i < 70; i++)
        buffer_append_text(&text, "statement ok\nUPDATE t SET v = v + 1 WHERE k = 1\n\n");
    buffer_append_text(&text, "start late\nSELECT v FROM t WHERE k = 1\n\n"
                              "await late\nquery I\n----\n70\n\n"
                              "on early\nquery I\nSELECT v FROM t WHERE k = 1\n----\n0\n");
    Tally tally = {0};
    assert_string_equal(
        script_findings(*state, buffer_text(&text), (DriverOptions){.seed = 1}, &tally), "");
    assert_int_equal(tally.rulings.checked, 75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_wrong_answer_fails_even_if_it_is_expected),
        ARENA_TEST(the_model_alone_judges_a_record),
        ARENA_TEST(a_sweep_keeps_what_a_transaction_or_a_started_statement_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
