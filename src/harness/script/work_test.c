/* How the work of a file grows with its tables. Work is counted in events, which no load changes.
 */
#include <string.h>

#include "harness/script/script_fixture.h"

#include "harness/script/words.h"

#define MARK "statement ok\nSELECT 'now'\n\n"

typedef struct ReadCount {
    bool is_counting;
    uint64_t reads;
} ReadCount;

static void count_read(void *context, const Event *event)
{
    ReadCount *count = context;
    if (strcmp(event->kind, "record-started") == 0)
        count->is_counting ^= bytes_are_text(event_field(event, "subject")->bytes, "SELECT 'now'");
    count->reads += count->is_counting && strcmp(event->kind, "read-served") == 0;
}

/* From the MARK in the text to its end, and so without the final audit. */
static uint64_t reads_of(Arena *arena, Buffer *text)
{
    buffer_append_text(text, "\n" MARK);
    ReadCount count = {0};
    DriverOptions options = {.seed = 1, .observer = count_read, .observer_context = &count};
    assert_string_equal(script_findings(arena, buffer_text(text), options, &(Tally){0}), "");
    return count.reads;
}

enum {
    LOOK_UPS = 1000
};

static void append_look_ups(Buffer *text)
{
    buffer_append_text(text, MARK);
    for (int key = 0; key < LOOK_UPS; key++)
        buffer_format(text, "statement ok\nSELECT k FROM t WHERE k = %d\n\n", key);
}

static uint64_t reads_of_look_ups(Arena *arena, int row_count)
{
    Buffer text = {.arena = arena};
    buffer_format(&text,
                  "cluster nodes=1\n\nknob range-bytes 67108864\n\nknob scan-page-rows 10\n\n"
                  "knob best-plan-percent 32\n\nstatement ok\nCREATE TABLE t (k int PRIMARY KEY);\n"
                  "INSERT INTO t SELECT generate_series(1, %d)\n\n",
                  row_count);
    append_look_ups(&text);
    return reads_of(arena, &text);
}

/* OPT-92 */
static void whims_read_no_more_of_a_larger_table(void **state)
{
    uint64_t of_small = reads_of_look_ups(*state, 300);
    uint64_t of_large = reads_of_look_ups(*state, 3000);
    assert_true(of_small > 2 * (uint64_t)LOOK_UPS);
    assert_in_range(of_large, of_small / 2, of_small * 2);
}

static uint64_t reads_after_restarts(Arena *arena, int batch_count)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, "cluster nodes=1\n\nknob range-bytes 67108864\n\n"
                              "knob scan-page-rows 10\n\nknob best-plan-percent 32\n\n"
                              "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n");
    for (int batch = 0; batch < batch_count; batch++)
        buffer_format(&text,
                      "statement ok\nINSERT INTO t SELECT %d + generate_series(1, 300)\n\n"
                      "restart n1\n\n",
                      batch * 300);
    append_look_ups(&text);
    return reads_of(arena, &text);
}

/* OPT-92. No run of the node changes enough rows to gather statistics. */
static void nor_of_one_that_grew_between_restarts(void **state)
{
    uint64_t of_small = reads_after_restarts(*state, 1);
    assert_true(of_small > 2 * (uint64_t)LOOK_UPS);
    assert_in_range(reads_after_restarts(*state, 10), of_small / 2, of_small * 2);
}

static uint64_t reads_of_directives(Arena *arena, int table_count)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, "cluster nodes=1\n\nknob range-bytes 67108864\n\nstatement ok\n");
    for (int table = 0; table < table_count; table++)
        buffer_format(&text, "CREATE TABLE t%d (k int PRIMARY KEY);", table);
    buffer_append_text(&text, "\n\nstatement ok\nSELECT 1\n\n" MARK
                              "layout t1 split=(1) nodes=(1, 1)\n\nsplit t2 key=1\n");
    return reads_of(arena, &text);
}

/* PLACE-3 */
static void a_directive_reads_only_its_own_table(void **state)
{
    assert_int_equal(reads_of_directives(*state, 300), reads_of_directives(*state, 3));
}

/* Of a definition and a write, after as many of the definition as `count`. */
static uint64_t reads_among(Arena *arena, int count, const char *kind, const char *definition)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text,
                       "cluster nodes=1\n\nknob range-bytes 67108864\n\nknob scan-page-rows 1\n\n"
                       "statement ok\nCREATE TABLE t (k int);");
    for (int i = 0; i < count; i++)
        buffer_format(&text, "CREATE %s r%d %s;", kind, i, definition);
    buffer_format(&text,
                  "\n\nstatement ok\nSELECT 1\n\n" MARK "statement ok\nCREATE %s last %s\n\n"
                  "statement ok\nDELETE FROM t\n",
                  kind, definition);
    return reads_of(arena, &text);
}

/* TEST-102, TEMP-4 */
static void a_definition_reads_no_other_relations(void **state)
{
    assert_int_equal(reads_among(*state, 400, "VIEW", "AS SELECT 1"),
                     reads_among(*state, 200, "VIEW", "AS SELECT 1"));
    assert_int_equal(reads_among(*state, 400, "TEMP SEQUENCE", ""),
                     reads_among(*state, 200, "TEMP SEQUENCE", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(whims_read_no_more_of_a_larger_table),
        ARENA_TEST(nor_of_one_that_grew_between_restarts),
        ARENA_TEST(a_directive_reads_only_its_own_table),
        ARENA_TEST(a_definition_reads_no_other_relations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
