#include <string.h>

#include "harness/script/script_fixture.h"

#include "harness/script/words.h"

/* On three nodes, node 1 has a replica of every range. */
static void count_ranges(void *count, const Event *event)
{
    if (event->node == 1)
        *(int *)count +=
            (strcmp(event->kind, "range-split") == 0) - (strcmp(event->kind, "range-merged") == 0);
}

static int ranges_added_by(Arena *arena, int table_count, const char *ending)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, "knob range-bytes 67108864\n\n");
    for (int table = 0; table < table_count; table++)
        buffer_format(&text,
                      "statement ok\nCREATE TABLE t (k int PRIMARY KEY, v int UNIQUE);\n"
                      "INSERT INTO t SELECT k, k FROM generate_series(1, 9) k\n\n"
                      "query I\nSELECT sum(v) FROM t\n----\n45\n\nstatement ok\n%s%d\n\n",
                      ending, table);
    buffer_append_text(&text, "query I\nSELECT 1\n----\n1\n");

    int count = 0;
    Tally tally;
    DriverOptions options = {.seed = 1, .observer = count_ranges, .observer_context = &count};
    assert_string_equal(script_findings(arena, buffer_text(&text), options, &tally), "");
    return count;
}

/* TEST-62 */
static void only_dropped_tables_lose_their_ranges(void **state)
{
    assert_int_equal(ranges_added_by(*state, 5, "DROP TABLE t --"), 0);
    assert_true(ranges_added_by(*state, 5, "ALTER TABLE t RENAME TO u") >= 5 * 4);
}

/* From the record `SELECT 'now'` on. */
typedef struct Aftermath {
    bool has_begun;
    Buffer scattered;
    int ranges_added;
} Aftermath;

static void watch_aftermath(void *context, const Event *event)
{
    Aftermath *aftermath = context;
    if (strcmp(event->kind, "record-started") == 0)
        aftermath->has_begun |=
            bytes_are_text(event_field(event, "subject")->bytes, "SELECT 'now'");
    if (!aftermath->has_begun)
        return;
    count_ranges(&aftermath->ranges_added, event);
    if (strcmp(event->kind, "index-scattered") == 0)
        buffer_format(&aftermath->scattered, "%.*s ",
                      BYTES_ARGUMENTS(event_field(event, "index")->bytes));
}

static Aftermath aftermath_among_many_tables(Arena *arena, const char *sql)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, "cluster nodes=1\n\nknob range-bytes 67108864\n\n");
    for (int table = 0; table < 26; table++)
        buffer_format(
            &text, "statement ok\nCREATE TABLE t%d (a int UNIQUE, b int UNIQUE, c int UNIQUE)\n\n",
            table);
    buffer_format(
        &text, "statement ok\nSELECT 'now'\n\nstatement ok\n%s\n\nstatement ok\nSELECT 1\n", sql);
    Aftermath aftermath = {.scattered.arena = arena};
    DriverOptions options = {
        .seed = 1, .observer = watch_aftermath, .observer_context = &aftermath};
    assert_string_equal(script_findings(arena, buffer_text(&text), options, &(Tally){0}), "");
    return aftermath;
}

/* TEST-102 */
static void no_change_is_lost_among_many_tables(void **state)
{
    static const char *const cases[][2] = {
        {"CREATE SCHEMA s; CREATE TABLE s.u (); CREATE INDEX by_a ON t3 (a)", "s.u by_a "},
        {"CREATE INDEX online ON t3 (a)", "online "},
        {"INSERT INTO t7 VALUES (1)", "t7 t7_a_key t7_b_key t7_c_key "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Aftermath aftermath = aftermath_among_many_tables(*state, cases[i][0]);
        assert_string_equal(buffer_text(&aftermath.scattered), cases[i][1]);
    }
    assert_int_equal(aftermath_among_many_tables(*state, "DROP TABLE t1, t5").ranges_added, -10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_dropped_tables_lose_their_ranges),
        ARENA_TEST(no_change_is_lost_among_many_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
