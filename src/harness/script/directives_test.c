/* What testdata/faults and testdata/txn cannot show: failures, and what a passing run did. */
#include "harness/script/script_fixture.h"

#include <string.h>

#include "harness/script/glossary.h"
#include "harness/script/record_types.h"
#include "harness/script/words.h"
#include "harness/trace/event_text.h"

/* Eight lines. */
#define TABLE                                                                                      \
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY, v int)\n\n"                                  \
    "statement ok\nINSERT INTO t VALUES (1, 0), (2, 0)\n\n"                                        \
    "layout t split=2 nodes=1,2\n\n"
#define BUMP "statement count 2\nUPDATE t SET v = v + 1\n\n"
#define SUM(total) "query I\nSELECT sum(v) FROM t\n----\n" #total "\n\n"
#define SQL(sql) "statement ok\n" sql "\n\n"
#define ON_A(sql) "on a\n" SQL(sql)

typedef struct Run {
    Tally tally;
    const char *findings;
    const char *trace; /* without times */
} Run;

static void write_event(void *trace, const Event *event)
{
    event_format_untimed(trace, event);
    buffer_append_byte(trace, '\n');
}

static Run run_under(Arena *arena, const char *text, uint64_t seed, FaultLevel faults)
{
    Run run;
    Buffer trace = {.arena = arena};
    run.findings = script_findings(
        arena, text,
        (DriverOptions){seed, faults, .observer = write_event, .observer_context = &trace},
        &run.tally);
    run.trace = buffer_text(&trace);
    return run;
}

static const char *findings(Arena *arena, const char *text)
{
    return run_under(arena, text, 1, FAULTS_NONE).findings;
}

static Run run_passing(Arena *arena, const char *text, uint64_t seed, FaultLevel faults)
{
    Run run = run_under(arena, text, seed, faults);
    assert_string_equal(run.findings, "");
    return run;
}

static const char *repeated(Arena *arena, const char *start, const char *record, size_t count)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, start);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, record);
    return buffer_text(&text);
}

/* TEST-50, TEST-55 */
static void arguments_reach_the_simulator(void **state)
{
    static const char *const cases[][2] = {
        {"delay by=3ms from=n2 to=n1 message=flow-stream",
         "n1 fault-struck fault=delay peers=n2 name=flow-stream amount=3000000"},
        {"lost-reply from=n2 to=n1 message=range-batch",
         "n2 fault-struck fault=lost-reply peers=n1 name=range-batch"},
        {"partition n3 peers=n2", "n3 fault-struck fault=partition peers=n2 "},
        {"one-way to=n3", "n2 fault-struck fault=one-way peers=n3 "},
        {"one-way from=n3", "n3 fault-struck fault=one-way peers=n1,n2 "},
        {"crash at=(flow-started, nth=2) noticed-after=1us",
         "fault=crash peers=- name=- amount=1000\n"},
        {"clock-skew n1 percent=40", "n1 fault-struck fault=clock-skew peers=- name=- amount=-60"},
        {"clock-jump n1 by=-1us", "n1 fault-struck fault=clock-jump peers=- name=- amount=-1000"},
        {"point flow/slow-outbox", "n2 fault-fired point=flow/slow-outbox"},
        {"restart n3", "n3 node-restarted"},
        {"knob batch-rows 7", "knob-set knob=batch-rows value=7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(*state, TABLE "%s\n" BUMP SUM(2), cases[i][0]);
        assert_contains(run_passing(*state, text, 1, FAULTS_NONE).trace, cases[i][1]);
    }
}

/* CLI-17 */
static void the_glossary_has_every_knob_and_fault(void **state)
{
    const Term *term = NULL;
    for (Knob knob = 0; knob < KNOB_COUNT; knob++)
        assert_ok(
            glossary_find(*state, TOPIC_KNOBS, bytes_of_text(knob_definition(knob)->name), &term));
    assert_int_equal(glossary_list(*state, TOPIC_KNOBS).count, KNOB_COUNT);

    TermList forms = glossary_list(*state, TOPIC_FAULT_DIRECTIVES);
    TextList names = {0};
    EACH(form, forms) {
        Bytes name = split_words(*state, bytes_of_text((*form)->name)).items[0];
        assert_non_null(record_type_find(name));
        APPEND(*state, &names, bytes_to_text(*state, name));
    }
    for (FaultKind kind = 0; kind <= FAULT_POINT; kind++)
        assert_true(word_position(bytes_of_text(fault_kind_name(kind)), names) < names.count);
}

/* TEST-52 */
static void a_directive_that_never_fires_fails(void **state)
{
    Run run = run_under(*state, TABLE "crash n2 at=flow-started@n3\n" SUM(0), 1, FAULTS_NONE);
    assert_contains(run.findings, "9: the directive never fired\n"
                                  "  the event of at= never came; the nearest events were\n"
                                  "    flow-started@n");
    assert_int_equal(run.tally.passed, 4);
    assert_int_equal(run.tally.failed, 1);
    assert_int_equal(run.tally.faults, 0);

    assert_contains(findings(*state, TABLE "hold message=setup-flwo\n" SUM(0)),
                    "it found nothing to act on; the nearest events were\n"
                    "    message-sent@n1,method=setup-flow,to=2 (");
    assert_contains(findings(*state, TABLE "suspend at=message-received\n" SUM(0)), /* FAULT-30 */
                    "it found nothing to act on");
    assert_contains(findings(*state, TABLE "split t key=1 at=disk-wiped\n" SUM(0)),
                    "9: the directive never fired");
    assert_contains(
        findings(*state, TABLE "hold message=setup-flow until=flow-finished@n2\n" SUM(0)),
        "9: the directive never fired\n  the event of until= never came");
}

/* TEST-40, TEST-41, TEST-56, ORACLE-6 */
static void wrong_claims_about_waiting_fail(void **state)
{
    assert_contains(
        findings(*state, "session a\nstart a\nSELECT 1\n\nwaiting a\nawait a\nstatement ok"),
        "session \"a\" is not waiting: its statement has succeeded");
    assert_contains(findings(*state, TABLE "session a\npause n1 for=2s\non a within=1s\n" BUMP),
                    "the statement did not end in time\n  It took 2.");
    assert_contains(findings(*state, TABLE "session a\n" ON_A("BEGIN") ON_A("DELETE FROM t") BUMP),
                    "the statement is blocked\n  Session \"a\" has an open"); /* CLI-32 */
    assert_contains(findings(*state, TABLE SQL("BEGIN") BUMP "settle"), "does not come to rest");
}

/* TEST-36 */
static void a_session_logs_in(void **state)
{
    run_passing(*state,
                "session a user=nobody\nsession b database=nowhere\nsession c user=orrery\n"
                "on a\nstatement error 28000\nSELECT 1\n\non a\nstatement error 28000\nSELECT 1\n\n"
                "on b\nstatement error 3D000\nSELECT 1\n\non c\n" SQL("SELECT 1"),
                1, FAULTS_NONE);
}

#define CONFLICT "session a\n" SQL("BEGIN") SUM(0) ON_A("INSERT INTO t VALUES (3, 0)")

/* TEST-45, TEST-47 */
static void a_conflict_is_not_hidden(void **state)
{
    Run run = run_under(*state, TABLE CONFLICT BUMP SQL("COMMIT"), 1, FAULTS_NONE);
    assert_contains(run.findings, "+ error 40001");
    assert_int_equal(run.tally.retries.by_runner, 0);

    assert_contains(findings(*state, TABLE "reset n1\n" CONFLICT BUMP SQL("COMMIT")),
                    "ended differently in its replay");
    run_passing(*state, TABLE "reset n1\n" CONFLICT BUMP "statement error 40001\nCOMMIT", 1,
                FAULTS_NONE);
}

/* TEST-44, TEST-46 */
static void a_crashed_gateway_is_hidden(void **state)
{
    const char *load =
        arena_format(*state, TABLE "crash n1 at=transaction-validated\nload t %s\n" SUM(7),
                     scratch_file(*state, "t.csv", "k,v\n3,7\n"));
    RetryCounts counts = run_passing(*state, load, 1, FAULTS_NONE).tally.retries;
    assert_int_equal(counts.outcomes_asked, 1);
    assert_int_equal(counts.by_runner, 1);

    counts =
        run_passing(*state, TABLE "crash n1 at=transaction-committed\n" BUMP SUM(2), 1, FAULTS_NONE)
            .tally.retries;
    assert_int_equal(counts.outcomes_asked, 1);
    assert_int_equal(counts.by_runner, 0);

    counts =
        run_passing(*state,
                    TABLE "crash n1 at=range-split restart-after=1s\nlayout t split=9 nodes=2,3", 1,
                    FAULTS_NONE)
            .tally.retries;
    assert_int_equal(counts.by_runner, 1);
}

/* TEST-48 */
static void retries_come_to_an_end(void **state)
{
    Run run = run_under(*state, TABLE "crash n2,n3\n" SUM(0), 1, FAULTS_NONE);
    assert_contains(run.findings, "10: unexpected error");
    assert_int_equal(run.tally.retries.by_runner, 15);
}

/* TEST-49 */
static void half_a_record_is_not_repeated(void **state)
{
    Run run = run_under(*state,
                        TABLE "crash n1 at=(transaction-began, nth=2)\n" SQL(
                            "UPDATE t SET v = v + 1; COMMIT; TABLE t") SUM(2),
                        1, FAULTS_NONE);
    assert_contains(run.findings, "10: unexpected error");
    assert_int_equal(run.tally.failed, 1);

    const char *chain =
        SQL("BEGIN") BUMP SQL("COMMIT AND CHAIN") BUMP SQL("COMMIT; BEGIN") BUMP SQL("ROLLBACK");
    const char *text = arena_format(*state, "%s" SUM(40), repeated(*state, TABLE, chain, 10));
    for (uint64_t seed = 1; seed <= 10; seed++)
        run_passing(*state, text, seed, FAULTS_HEAVY);
}

/* TEST-24, TEST-45, TEST-46 */
static void seeded_faults_change_no_result(void **state)
{
    const char *text = repeated(*state, TABLE, BUMP SQL("BEGIN") BUMP BUMP SQL("COMMIT"), 10);
    text = arena_format(*state, "%s" SUM(60), text);
    Tally total = {0};
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Run run = run_passing(*state, text, seed, FAULTS_HEAVY);
        tally_add(&total, &run.tally);
    }
    assert_true(total.retries.by_runner > 0 && total.retries.outcomes_asked > 0);
}

static uint64_t outages_of(const Tally *tally)
{
    return tally->faults - tally->by_kind[FAULT_POINT].struck;
}

/* TEST-27, TEST-43 */
static void the_seed_keeps_out_of_what_is_scripted(void **state)
{
    const char *work = repeated(*state, TABLE, BUMP, 30);
    Tally tally = run_passing(*state, work, 1, FAULTS_HEAVY).tally;
    assert_true(outages_of(&tally) > 0);

    tally =
        run_under(*state, arena_format(*state, "%splan\nSELECT 1", work), 1, FAULTS_HEAVY).tally;
    assert_true(outages_of(&tally) == 0 && tally.faults > 0);

    tally = run_passing(*state, arena_format(*state, "%sreset n1", work), 1, FAULTS_HEAVY).tally;
    assert_int_equal(tally.faults, 1);
    tally = run_passing(*state, arena_format(*state, "session a\n%s", work), 1, FAULTS_HEAVY).tally;
    assert_int_equal(tally.faults, 0);

    const char *stated = arena_format(*state, "cluster faults=heavy\nsession a\n%sreset n1", work);
    tally = run_passing(*state, stated, 1, FAULTS_NONE).tally;
    assert_true(outages_of(&tally) > 1);
}

/* FAULT-20, FAULT-29 */
static void the_seed_drains_nodes(void **state)
{
    const char *work = repeated(*state, TABLE, BUMP, 30);
    size_t count = 0;
    for (uint64_t seed = 1; seed <= 8; seed++)
        count +=
            strstr(run_passing(*state, work, seed, FAULTS_HEAVY).trace, "drain-started") != NULL;
    assert_true(count >= 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(arguments_reach_the_simulator),
        ARENA_TEST(the_glossary_has_every_knob_and_fault),
        ARENA_TEST(a_directive_that_never_fires_fails),
        ARENA_TEST(wrong_claims_about_waiting_fail),
        ARENA_TEST(a_session_logs_in),
        ARENA_TEST(a_conflict_is_not_hidden),
        ARENA_TEST(a_crashed_gateway_is_hidden),
        ARENA_TEST(retries_come_to_an_end),
        ARENA_TEST(half_a_record_is_not_repeated),
        ARENA_TEST(seeded_faults_change_no_result),
        ARENA_TEST(the_seed_drains_nodes),
        ARENA_TEST(the_seed_keeps_out_of_what_is_scripted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
