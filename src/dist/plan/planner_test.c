/* What is too long for a golden file. The rest of the planner is tested in testdata/plan. */
#include "harness/script/runner.h"
#include "harness/script/script_fixture.h"

static void ignore_finding(void *context, const Finding *finding)
{
    (void)context;
    (void)finding;
}

/* Each correlated subquery adds at least one stage. */
static Tally run_subqueries(Arena *arena, const char *header, size_t subquery_count)
{
    Buffer text = {.arena = arena};
    buffer_format(&text, "statement ok\nCREATE TABLE t (k int)\n\n%s\nSELECT coalesce(k", header);
    for (size_t i = 0; i < subquery_count; i++)
        buffer_append_text(&text, ", (SELECT t.k)");
    buffer_append_text(&text, ") FROM t\n");

    Script script = script_of(arena, buffer_text(&text));
    Tally tally = {0};
    script_run(arena, &script, &(RunOptions){.driver = {.seed = 1}, .sink = ignore_finding},
               &tally);
    return tally;
}

/* PLAN-18 */
static void refuses_too_many_stages(void **state)
{
    assert_int_equal(run_subqueries(*state, "statement ok", 2000).passed, 2);
    assert_int_equal(run_subqueries(*state, "statement error 54001 10000 stages", 9000).passed, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(refuses_too_many_stages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
