/* A query must not pass over an index entry whose row is gone. No test file can plant one. */
#include "harness/script/cluster_fixture.h"

#include "harness/script/script_fixture.h"
#include "server/session/placement.h"
#include "sql/expr/expr_fixture.h"

#define JOIN "SELECT weight FROM fact JOIN parts ON parts.fact = fact.k WHERE fact.k + 0 = 700"

static const char *const set_up[] = {
    "CREATE TABLE fact (k int PRIMARY KEY)",
    "INSERT INTO fact SELECT generate_series(1, 12000)",
    "CREATE TABLE parts (k int PRIMARY KEY, fact int, weight int)",
    "INSERT INTO parts SELECT k, k * 7 % 12000, k % 100 FROM generate_series(1, 18000) AS k",
    "CREATE INDEX ON parts (fact)",
    "ANALYZE",
    "SET distsql = auto",
};

static Error *spread_facts(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    Layout layout = {.name = "fact"};
    APPEND(arena, &layout.splits, bytes_of_text("6000"));
    APPEND(arena, &layout.nodes, 1);
    APPEND(arena, &layout.nodes, 2);
    return placement_apply(gateway.session, arena, &layout);
}

/* EXEC-95, PLAN-94 */
static void a_look_up_in_two_steps_misses_no_row(void **state)
{
    Arena *arena = *state;
    Cluster *cluster = test_cluster_start(arena, 1, 2);
    simulator_set_knob(cluster_simulator(cluster), KNOB_BEST_PLAN_PERCENT, 100);
    StatementResult result;
    for (size_t i = 0; i < COUNT_OF(set_up); i++)
        assert_ok(cluster_execute(cluster, arena, 1, 1, set_up[i], &result));
    assert_ok(cluster_run(cluster, arena, 1, 2, spread_facts, NULL));

    assert_ok(cluster_execute(cluster, arena, 1, 3, "EXPLAIN (DISTSQL) " JOIN, &result));
    assert_contains(vector_to_text(arena, result.rows->columns, result.rows->row_count),
                    "lookup-join inner parts@parts_pkey");
    assert_ok(cluster_execute(cluster, arena, 1, 4, JOIN, &result));
    assert_int_equal(result.rows->row_count, 2);

    assert_ok(cluster_run(cluster, arena, 1, 5, empty_named_index, (char[]){"parts"}));
    assert_sqlstate(cluster_execute(cluster, arena, 1, 6, JOIN, &result), SQLSTATE_DATA_CORRUPTED);
    test_cluster_close_sessions(cluster);
    cluster_stop(cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(a_look_up_in_two_steps_misses_no_row)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
