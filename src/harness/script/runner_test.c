#include "harness/script/script_fixture.h"

#include <string.h>

#include "base/bitset.h"
#include "runtime/fiber.h"

enum {
    SEEDS = 12,
};

#define TABLE                                                                                      \
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"                                         \
    "statement ok\nINSERT INTO t VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9)\n\n"
#define QUERY "query I rowsort\nSELECT k FROM t WHERE k + 0 = 1\n----\n1\n\n"

/* What a run was seen to do. */
typedef struct Watch {
    Arena *arena;
    Tally tally;
    const char *findings;
    Bitset gateways;
    size_t records_started;
    size_t last_record_to_move;
    size_t scatters; /* gaps between records in which a range split or moved */

    size_t stall_in_record; /* from 1; 0 for never */
    Condition never;
} Watch;

static void wait_for_ever(void *argument)
{
    Watch *watch = argument;
    condition_wait(runtime_current(), &watch->never, "Godot");
}

static void watch_event(void *context, const Event *event)
{
    Watch *watch = context;
    if (strcmp(event->kind, "record-started") == 0) {
        watch->gateways = bitset_with(watch->arena, watch->gateways, event->node);
        if (++watch->records_started == watch->stall_in_record)
            fiber_spawn(runtime_current(), "straggler", wait_for_ever, watch);
    } else if (strcmp(event->kind, "range-moved") == 0) {
        watch->scatters += watch->last_record_to_move != watch->records_started;
        watch->last_record_to_move = watch->records_started;
    }
}

static Watch run_watched(Watch watch, const char *text, uint64_t seed)
{
    DriverOptions options = {.seed = seed, .observer = watch_event, .observer_context = &watch};
    watch.findings = script_findings(watch.arena, text, options, &watch.tally);
    return watch;
}

static Watch run_passing(Arena *arena, const char *text, uint64_t seed)
{
    Watch watch = run_watched((Watch){.arena = arena}, text, seed);
    assert_string_equal(watch.findings, "");
    return watch;
}

static const char *repeated(Arena *arena, const char *start, const char *record, size_t count)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, start);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, record);
    return buffer_text(&text);
}

/* TEST-24, TEST-25 */
static void a_silent_file_tests_the_cluster(void **state)
{
    const char *text = repeated(*state, TABLE, QUERY, 40);
    uint64_t local = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Watch watch = run_passing(*state, text, seed);
        assert_int_equal(bitset_count(watch.gateways), 3);
        assert_int_equal(watch.tally.queries, 40);
        assert_in_range(watch.tally.distributed, 20, 40);
        local += watch.tally.queries - watch.tally.distributed;
    }
    assert_in_range(local, SEEDS, 12 * SEEDS);
}

/* TEST-26 */
static void scatters_at_each_doubling(void **state)
{
    const char *text = repeated(*state, "statement ok\nCREATE TABLE t (k int)\n\n",
                                "statement ok\nINSERT INTO t VALUES (2)\n\n"
                                "query I\nSELECT k FROM t WHERE k = 1\n\n",
                                64);
    for (uint64_t seed = 1; seed <= 3; seed++)
        assert_in_range(run_passing(*state, text, seed).scatters, 4, 7);
    assert_int_equal(run_passing(*state, TABLE, 1).scatters, 0);
}

/* TEST-20 */
static void a_stated_layout_stays(void **state)
{
    const char *text = repeated(*state,
                                "statement ok\nCREATE TABLE t (k int)\n\n"
                                "layout t nodes=2\n\n",
                                "statement ok\nINSERT INTO t VALUES (2)\n\n"
                                "query I\nSELECT k FROM t WHERE k = 1\n\n",
                                8);
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        assert_int_equal(run_passing(*state, text, seed).last_record_to_move, 1);
}

/* TEST-28 */
static void a_setting_holds_on_every_gateway(void **state)
{
    const char *off = TABLE "statement ok\n/* why */ SET distsql = off\n\n";
    assert_int_equal(run_passing(*state, repeated(*state, off, QUERY, 30), 1).tally.distributed, 0);

    const char *reset = arena_format(*state, "%sstatement ok\nRESET distsql\n\n", off);
    Watch watch = run_passing(*state, repeated(*state, reset, QUERY, 30), 1);
    assert_in_range(watch.tally.distributed, 20, 30);
}

/* CLI-10: the program forks for each run, which would hide anything left behind in a process. */
static void earlier_runs_leave_no_trace(void **state)
{
    uint64_t alone = run_passing(*state, TABLE QUERY, 5).tally.trace_hash;
    assert_int_not_equal(run_passing(*state, TABLE QUERY, 6).tally.trace_hash, alone);
    assert_int_equal(run_passing(*state, TABLE QUERY, 5).tally.trace_hash, alone);
}

/* TEST-32, ORACLE-5 */
static void the_cluster_must_come_to_rest(void **state)
{
    Watch watch = run_watched((Watch){.arena = *state, .stall_in_record = 1}, TABLE, 1);
    assert_int_equal(watch.tally.passed, 2);
    assert_int_equal(watch.tally.failed, 1);
    assert_true(
        bytes_start_with(bytes_of_text(watch.findings), bytes_of_text("0: internal error")));
    assert_non_null(strstr(watch.findings, "Godot"));
}

/* TEST-31, TEST-7: a directive waits for the cluster to be at rest, and so meets the stall. */
static void a_stall_ends_the_run(void **state)
{
    Watch watch = run_watched((Watch){.arena = *state, .stall_in_record = 1},
                              TABLE "parse\nSELECT 1\n\n" QUERY QUERY, 1);
    assert_int_equal(watch.tally.failed, 1);
    assert_int_equal(watch.tally.skipped, 2);
    assert_true(
        bytes_start_with(bytes_of_text(watch.findings), bytes_of_text("7: internal error")));
}

/* TEST-100 */
static void a_record_is_sent_as_often_as_it_asks(void **state)
{
    static const struct {
        const char *record;
        size_t attempts;
        uint64_t failed;
    } cases[] = {
        {"query I same retry 5 backoff 1h\nSELECT nextval('s')\n----\n3\n\n"
         "query I same\nSELECT 3\n",
         4, 0},
        {"query I retry 2 backoff 0s\nSELECT nextval('s')\n----\n3\n", 2, 1},
        {"query I retry\nSELECT 1\n----\n2\n", 46, 1},
        {"statement error 22012 retry 9 backoff 1ms\nSELECT 1 / (4 - nextval('s'))\n", 4, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            arena_format(*state, "cluster oracles=model\n\nstatement ok\nCREATE SEQUENCE s\n\n%s",
                         cases[i].record);
        Watch watch = run_watched((Watch){.arena = *state}, text, 1);
        assert_int_equal(watch.records_started, 1 + cases[i].attempts);
        assert_int_equal(watch.tally.failed, cases[i].failed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_silent_file_tests_the_cluster),
        ARENA_TEST(scatters_at_each_doubling),
        ARENA_TEST(a_stated_layout_stays),
        ARENA_TEST(a_setting_holds_on_every_gateway),
        ARENA_TEST(earlier_runs_leave_no_trace),
        ARENA_TEST(the_cluster_must_come_to_rest),
        ARENA_TEST(a_stall_ends_the_run),
        ARENA_TEST(a_record_is_sent_as_often_as_it_asks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
