#include "base/base_fixture.h"

#include <string.h>

#include "harness/oracle/replicas.h"
#include "kv/range/key_space.h"

static const char *const bounds[] = {FIRST_ADDRESS_PREFIX, KV_FIRST_KEY, "m", KV_END_KEY};

/* Three ranges on nodes 1 to 3 of four. */
static ClusterReport healthy(Arena *arena)
{
    static uint32_t voters[] = {3, 1, 2};
    ClusterReport report = {.items = NEW_ARRAY(arena, ReplicaReportList, 4), .count = 4};
    for (size_t node = 0; node < COUNT_OF(voters); node++) {
        for (size_t range = 0; range + 1 < COUNT_OF(bounds); range++) {
            APPEND(arena, &report.items[node],
                   {.range_id = 9 - range,
                    .span = {bytes_of_text(bounds[range]), bytes_of_text(bounds[range + 1])},
                    .voters = {.items = voters, .count = COUNT_OF(voters)},
                    .member_count = COUNT_OF(voters),
                    .applied_index = 20,
                    .digest = range});
        }
    }
    return report;
}

static ReplicaReport *replica_of(ClusterReport report, NodeId node, size_t range)
{
    return &report.items[node - 1].items[range];
}

static ClusterReport with_bounds(Arena *arena, size_t range, const char *start, const char *end)
{
    ClusterReport report = healthy(arena);
    for (NodeId node = 1; node <= 3; node++)
        replica_of(report, node, range)->span = (Span){bytes_of_text(start), bytes_of_text(end)};
    return report;
}

static const char *complaint(Arena *arena, const Error *error)
{
    return error ? arena_format(arena, "%.*s", (int)strcspn(error->message, "\n"), error->message)
                 : "none";
}

#define assert_at_rest(report, text)                                                               \
    assert_string_equal(complaint(*state, check_ranges_at_rest(*state, report)), text)

/* ORACLE-1 */
static void finds_replicas_that_disagree(void **state)
{
    ClusterReport report = healthy(*state);
    assert_ok(check_replicas_agree(*state, report));
    replica_of(report, 3, 1)->digest = 77;
    assert_string_equal(check_replicas_agree(*state, report)->message,
                        "range 8 has replicas that disagree\n"
                        "  n1 [10, 6d) generation=0 applied=20 digest=0000000000000001 intents=0 "
                        "members=3 voters=n3,n1,n2\n"
                        "  n2 [10, 6d) generation=0 applied=20 digest=0000000000000001 intents=0 "
                        "members=3 voters=n3,n1,n2\n"
                        "  n3 [10, 6d) generation=0 applied=20 digest=000000000000004d intents=0 "
                        "members=3 voters=n3,n1,n2");
    assert_at_rest(report, "range 8 has replicas that disagree");

    replica_of(report, 3, 1)->applied_index--;
    assert_ok(check_replicas_agree(*state, report));
    assert_at_rest(report, "range 8 has a replica that lags at rest");

    replica_of(report, 2, 2)->span.start = bytes_of_text("n");
    assert_non_null(check_replicas_agree(*state, report));
}

/* ORACLE-2 */
static void finds_gaps_and_overlaps(void **state)
{
    assert_at_rest(healthy(*state), "none");
    assert_at_rest(with_bounds(*state, 1, KV_FIRST_KEY, "l"), "no range holds the keys [6c, 6d)");
    assert_at_rest(with_bounds(*state, 2, "m", "z"), "no range holds the keys [7a, f0)");
    assert_at_rest(with_bounds(*state, 1, KV_FIRST_KEY, "n"),
                   "range 7 is empty or overlaps the range before it");
    assert_at_rest((ClusterReport){0}, "no range holds the keys [01, f0)");
}

/* ORACLE-3 */
static void finds_missing_and_stray_replicas(void **state)
{
    ClusterReport report = healthy(*state);
    report.items[1].count--;
    assert_at_rest(report, "range 7 is on 2 nodes, not 3");
    APPEND(*state, &report.items[3], *replica_of(report, 1, 2));
    assert_at_rest(report, "range 7 has members that are not its voting replicas");
    report.items[1].count++;
    assert_at_rest(report, "range 7 is on 4 nodes, not 3");

    report = healthy(*state);
    replica_of(report, 1, 0)->member_count++;
    assert_at_rest(report, "range 9 has members that are not its voting replicas");
}

/* ORACLE-5 */
static void finds_intents(void **state)
{
    ClusterReport report = healthy(*state);
    for (NodeId node = 1; node <= 3; node++)
        replica_of(report, node, 1)->intent_count = 1;
    assert_at_rest(report, "range 8 still holds intents at rest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(finds_replicas_that_disagree),
        ARENA_TEST(finds_gaps_and_overlaps),
        ARENA_TEST(finds_missing_and_stray_replicas),
        ARENA_TEST(finds_intents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
