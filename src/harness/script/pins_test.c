#include <string.h>

#include "harness/script/script_fixture.h"
#include "harness/trace/event_text.h"

#define TABLE                                                                                      \
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"                                         \
    "statement ok\nINSERT INTO t VALUES (1), (2), (3), (4), (5), (6)\n\n"
#define QUERY "statement ok\nSELECT * FROM t\n\n"

enum {
    SEEDS = 4,
};

static void keep_event(void *trace, const Event *event)
{
    event_format(trace, event);
    buffer_append_byte(trace, '\n');
}

/* Of a run that must pass. */
static const char *trace_of(Arena *arena, const char *text, uint64_t seed)
{
    Buffer trace = {.arena = arena};
    Tally tally;
    DriverOptions options = {.seed = seed, .observer = keep_event, .observer_context = &trace};
    assert_string_equal(script_findings(arena, text, options, &tally), "");
    return buffer_text(&trace);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* PIN-1, PIN-2, PIN-3 */
static void the_cluster_line_holds_under_every_seed(void **state)
{
    Arena *arena = *state;
    const char *text =
        "cluster knobs=(batch-rows=7) gateway=2 distsql=off scatter=even\n" TABLE QUERY;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const char *trace = trace_of(arena, text, seed);
        assert_contains(trace, "knob-set knob=batch-rows value=7");
        assert_contains(trace, "index-scattered index=t split=\"3, 5\" nodes=\"1, 2, 3\"");
        assert_int_equal(count_of(trace, "n2 record-started"), 3);
        assert_int_equal(count_of(trace, "flow-requested"), 0);
    }
}

/* PIN-4 */
static void only_the_listed_faults_strike(void **state)
{
    Arena *arena = *state;
    const char *text = "cluster faults=(reset, range/delay)\n" TABLE QUERY QUERY QUERY QUERY;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const char *trace = trace_of(arena, text, seed);
        assert_contains(trace, "point=range/delay");
        assert_contains(trace, "fault-struck fault=reset");
        assert_int_equal(count_of(trace, "fault-fired"), count_of(trace, "point=range/delay"));
        assert_int_equal(count_of(trace, "fault-struck"), count_of(trace, "fault=reset"));
    }
}

/* PIN-5 */
static void a_point_fires_so_many_times(void **state)
{
    const char *trace = trace_of(*state, TABLE "point range/delay times=3\n" QUERY QUERY QUERY, 1);
    assert_int_equal(count_of(trace, "fault-fired"), 3);
}

/* PIN-6, PIN-7: the second update is blocked by the first, and the turn passes on all the same. */
static void clients_take_turns(void **state)
{
    const char *text = "statement ok\nCREATE TABLE accounts (id int PRIMARY KEY, balance int)\n\n"
                       "statement ok\n"
                       "CREATE TABLE ledger (id int, source int, target int, amount int)\n\n"
                       "statement ok\nINSERT INTO accounts VALUES (1, 5)\n\n"
                       "client pause=2s\nBEGIN\nUPDATE accounts SET balance = 5 WHERE 1 = 1\n"
                       "2: SELECT 103\nROLLBACK\n5: SELECT 105\n\n"
                       "client gateway=2\n1: UPDATE accounts SET balance = 5 WHERE 2 = 2\n"
                       "4: SELECT 104\n\n"
                       "check bank\n";
    static const char *const order[] = {"1 = 1", "2 = 2", "SELECT 103", "SELECT 104", "SELECT 105"};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const char *trace = trace_of(*state, text, seed);
        assert_contains(trace, "n2 client-spoke client=2 statement=2");
        for (size_t i = 0; i < COUNT_OF(order); i++)
            assert_non_null(trace = strstr(trace, order[i]));
    }
}

/* PIN-8 */
static void a_statement_waits_for_its_time(void **state)
{
    const char *text = "client\n30s: SELECT 102\n\nclient\n20s: SELECT 101\n\ncheck model\n";
    const char *trace = trace_of(*state, text, 1);
    assert_true(strstr(trace, "SELECT 101") < strstr(trace, "SELECT 102"));
    assert_contains(trace, " 30.");
}

static void wrong_pins_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"cluster knobs=(batch-row=1)\n", "did you mean \"batch-rows\""},
        {"cluster knobs=(batch-rows=0)\n", "from 1 to 1024"},
        {"cluster nodes=2 gateway=3\n", "there is no node"},
        {"cluster faults=(crash, pauze)\n", "did you mean \"pause\""},
        {"cluster faults=(range/splits)\n", "did you mean \"range/split\""},
        {"cluster faults=heavy pace=3\n", "pace= needs a list"},
        {"client\n2: SELECT 1\n1: SELECT 2\n", "a.test:3: a client's turns must not go down"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Script script;
        const Error *error = script_parse(*state, "a.test", bytes_of_text(cases[i][0]), 3, &script);
        assert_non_null(error);
        assert_contains(error->message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_cluster_line_holds_under_every_seed),
        ARENA_TEST(only_the_listed_faults_strike),
        ARENA_TEST(a_point_fires_so_many_times),
        ARENA_TEST(clients_take_turns),
        ARENA_TEST(a_statement_waits_for_its_time),
        ARENA_TEST(wrong_pins_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
