#include <string.h>

#include "harness/script/script_fixture.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_dropped_tables_lose_their_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
