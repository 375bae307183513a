#include "harness/script/script_fixture.h"

static void assert_symptom(Arena *arena, const char *dialogue, const char *symptom)
{
    const char *text = arena_format(arena, "cluster nodes=1 faults=none\n\n%s\n", dialogue);
    Finding finding = script_first_failure(arena, text, (DriverOptions){.seed = 1});
    assert_string_equal(finding.judgement.symptom.name, symptom);
}

/* DIALOGUE-1, DIALOGUE-4 */
static void parts_that_agree_count_as_checked(void **state)
{
    Tally tally;
    const char *findings = script_findings(*state,
                                           "cluster nodes=1 faults=none\n\n"
                                           "dialogue\n"
                                           "Query \"CREATE TABLE t (a int)\"\n"
                                           "Query \"COPY (VALUES (1), (2)) TO STDOUT BINARY\"\n"
                                           "Query \"COPY t FROM STDIN BINARY\"\nEcho\nCopyDone\n"
                                           "Same\nQuery \"VALUES (2), (1)\"\n"
                                           "Same\nQuery \"TABLE t\"\n"
                                           "Aside\nQuery \"SELECT 3\"\nWait\nSleep 1ms\nReset\n",
                                           (DriverOptions){.seed = 1}, &tally);
    assert_string_equal(findings, "");
    assert_int_equal(tally.checked.statements, 1);
}

/* DIALOGUE-4 */
static void parts_that_differ_fail(void **state)
{
    assert_symptom(*state, "dialogue\nSame\nQuery \"SELECT 1\"\nSame\nQuery \"SELECT 2\"",
                   "wrong-result");
}

/* DIALOGUE-3 */
static void an_error_needs_a_cause(void **state)
{
    assert_symptom(*state, "dialogue errors=23\nQuery \"SELECT 1 / 0\"", "unexpected-error-22012");
    assert_symptom(*state,
                   "dialogue errors=any\nQuery \"SELECT 1 / 0\"\n"
                   "Query \"SELECT pg_terminate_backend(pg_backend_pid())\"",
                   "unexpected-error-57p01");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(parts_that_agree_count_as_checked),
        ARENA_TEST(parts_that_differ_fail),
        ARENA_TEST(an_error_needs_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
