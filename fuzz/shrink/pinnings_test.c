#include "fuzz/shrink/pinnings.h"

#include <string.h>

#include "harness/script/script_fixture.h"

#define TABLE                                                                                      \
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY, v int)\n\n"                                  \
    "statement ok\nINSERT INTO t VALUES (1, 5), (11, 6), (21, 7)\n\n"                              \
    "layout t split=(10) nodes=(2, 3)\n"
#define READ "query model\nSELECT * FROM t\n"

/* The texts of all that it proposes, given a run of the file whose last record is to have failed.
 */
static const char *proposals_of(Arena *arena, Pinning *pass, const char *text)
{
    Script script = script_of(arena, text);
    Sketch sketch = sketch_of_script(arena, &script);
    ShrinkOptions options = {.path = "a.test", .job_count = 1};
    Lab lab = lab_create(arena, &options);
    Testimony testimony = {.failing = stories_record(&lab, arena, lab_admit(&lab, arena, &sketch),
                                                     &(SeedList){.items = {1}, .count = 1})};
    Proposals proposals = {arena, &sketch, .failing_block = sketch.blocks.count - 1,
                           .most = SIZE_MAX};
    pass(&proposals, &testimony);

    Buffer all = {.arena = arena};
    EACH(proposal, proposals.made) {
        assert_non_null(lab_admit(&lab, arena, *proposal));
        buffer_append(&all, sketch_text(arena, *proposal));
    }
    return buffer_text(&all);
}

/* SHRINK-14 */
static void a_column_gets_one_value(void **state)
{
    assert_contains(proposals_of(*state, vary_rows, TABLE READ), "(1, 5), (11, 5), (21, 5)\n");
}

static void a_seeded_merge_is_aimed_at_a_request(void **state)
{
    const char *all =
        proposals_of(*state, direct_range_changes,
                     "cluster faults=(range/merge) pace=1000 gateway=1 distsql=off\n" TABLE READ);
    assert_contains(all, "hold message=range-batch from=n1 to=n2 at=(message-sent@n1, ");
    assert_contains(all, " for=1s optional\nmerge t key=10 at=fault-struck optional\n\n" READ);
    assert_contains(all, "merge t key=10 at=(message-received@n1, method=range-batch, from=2)");
    assert_null(strstr(all, "faults="));

    all = proposals_of(*state, direct_range_changes, TABLE "point range/merge optional\n" READ);
    assert_contains(all, "merge t key=10 at=");
    assert_null(strstr(all, "point"));
}

static void an_outage_is_tried_at_each_kind_of_event(void **state)
{
    const char *all = proposals_of(*state, strike_at_landmarks,
                                   TABLE "pause n2 at=flow-started@n2 for=1ms\n" READ);
    assert_contains(all, "pause for=8s at=processor-finished optional\n\n" READ);
    assert_contains(all, "reset at=flow-started optional\n\n" READ);
    assert_string_equal(proposals_of(*state, strike_at_landmarks, TABLE READ), "");
}

static void a_fiber_is_stalled_near_the_failure(void **state)
{
    const char *all =
        proposals_of(*state, stall_at_landmarks, "cluster distsql=always\n" TABLE READ);
    assert_contains(all, "hold message=flow-stream for=100ms optional\n\n" READ);
    assert_contains(all, "suspend at=plan-finished for=1s optional\n\n" READ);
}

static void clients_get_settings_too(void **state)
{
    assert_contains(proposals_of(*state, vary_plans, TABLE "client\n2: TABLE t\n\ncheck model\n"),
                    "client\nSET distsql_exchange = broadcast\n2: TABLE t\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_column_gets_one_value),
        ARENA_TEST(a_seeded_merge_is_aimed_at_a_request),
        ARENA_TEST(an_outage_is_tried_at_each_kind_of_event),
        ARENA_TEST(a_fiber_is_stalled_near_the_failure),
        ARENA_TEST(clients_get_settings_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
