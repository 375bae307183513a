/* Each oracle must report the damage that is planted here in a running cluster. */
#include "harness/script/cluster_fixture.h"

#include "harness/script/audit.h"
#include "harness/script/retry.h"
#include "harness/script/script_fixture.h"
#include "kv/range/replica.h"
#include "kv/txn/kv_parts.h"
#include "runtime/rpc.h"
#include "server/session/placement.h"

static Cluster *start_with_table(Arena *arena)
{
    Cluster *cluster = test_cluster_start(arena, 1, 3);
    StatementResult result;
    assert_ok(cluster_execute(cluster, arena, 1, 1, "CREATE TABLE t (k int PRIMARY KEY, v int)",
                              &result));
    assert_ok(cluster_execute(cluster, arena, 1, 2, "CREATE INDEX by_v ON t (v)", &result));
    assert_ok(cluster_execute(cluster, arena, 1, 3, "INSERT INTO t VALUES (1, 2)", &result));
    assert_ok(cluster_settle(cluster, arena));
    return cluster;
}

static const char *verdict_of(Cluster *cluster, Arena *arena)
{
    test_cluster_close_sessions(cluster);
    const Error *error = audit_at_end(cluster, arena);
    cluster_stop(cluster);
    assert_true(!error || error_is_internal(error));
    return error ? error->message : "sound";
}

static const char *verdict_after(Arena *arena, GatewayTask *damage)
{
    Cluster *cluster = start_with_table(arena);
    assert_ok(cluster_run(cluster, arena, 2, 4, damage, NULL));
    return verdict_of(cluster, arena);
}

typedef struct Forgery {
    Arena *arena;
    Version version;
} Forgery;

static bool copy_version(void *context, const Version *version)
{
    Forgery *forgery = context;
    forgery->version = *version;
    forgery->version.key = bytes_copy(forgery->arena, version->key);
    forgery->version.value = bytes_copy(forgery->arena, version->value);
    return false;
}

/* Behind Raft's back, on this node alone. */
static Error *forge_row(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    IndexKeys table;
    TRY(placement_find(gateway.session, arena, "t", &table));
    const Replica *replica = replica_holding(node_kv(gateway.node)->ranges, table.span.start);
    Forgery forgery = {.arena = arena};
    store_walk(replica->area, table.span, copy_version, &forgery);
    store_remove(replica->area, forgery.version.key, forgery.version.timestamp);
    forgery.version.timestamp--;
    store_put(replica->area, forgery.version);
    return NULL;
}

static Error *empty_index(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    return empty_named_index(gateway, arena, (char[]){"by_v"});
}

static Error *leak_transaction(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    Transaction *transaction = NULL;
    return transaction_begin(node_kv(gateway.node), arena, &transaction);
}

static Error *leak_stream(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    static const RpcMethod unserved = {.name = "unserved"};
    (void)rpc_stream_open(gateway.runtime, 1, &unserved, NEW_MESSAGE(arena, error_message));
    return NULL;
}

/* ORACLE-1, ORACLE-4 */
static void finds_damaged_data(void **state)
{
    assert_string_equal(verdict_of(start_with_table(*state), *state), "sound");
    assert_contains(verdict_after(*state, forge_row), "has replicas that disagree");
    assert_contains(verdict_after(*state, empty_index), "by_v");
}

/* ORACLE-3 */
static void finds_a_missing_replica(void **state)
{
    Cluster *cluster = start_with_table(*state);
    simulator_inject(cluster_simulator(cluster), &(Fault){FAULT_WIPE, .nodes = ONLY_NODE(3)});
    assert_false(ranges_can_lose_a_store(*state, cluster_report(cluster, *state)));
    assert_ok(cluster_heal(cluster, *state));
    assert_false(ranges_can_lose_a_store(*state, cluster_report(cluster, *state)));
    assert_ok(cluster_settle(cluster, *state));
    assert_true(ranges_can_lose_a_store(*state, cluster_report(cluster, *state)));

    simulator_inject(cluster_simulator(cluster), &(Fault){FAULT_CRASH, .nodes = ONLY_NODE(3)});
    assert_contains(verdict_of(cluster, *state), "is on 2 nodes, not 3");
}

/* ORACLE-5 */
static void finds_leaks(void **state)
{
    assert_contains(verdict_after(*state, leak_transaction), "n2 still holds a transaction");
    assert_contains(verdict_after(*state, leak_stream), "n2 still holds the memory of 1 ");
}

static Error *move_table(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    Layout layout = {.name = "t", .nodes = {&(uint32_t){2}, .count = 1}};
    return placement_apply(gateway.session, arena, &layout);
}

/* ORACLE-5, ORACLE-6 */
static void finds_a_flow_that_never_ends(void **state)
{
    Cluster *cluster = start_with_table(*state);
    EventPattern after_header = {"message-sent", 2, &(FieldPattern){"method", "flow-stream"}, 1, 3};
    simulator_inject_when(cluster_simulator(cluster),
                          &(Fault){FAULT_HOLD, EVERY_NODE, .name = "flow-stream"}, &after_header);
    StatementResult result;
    assert_ok(cluster_execute(cluster, *state, 1, 4, "SET distsql = always", &result));
    assert_ok(cluster_run(cluster, *state, 1, 5, move_table, NULL));
    cluster_forget_locations(cluster);

    const Error *stall = cluster_execute(cluster, *state, 1, 6, "TABLE t", &result);
    assert_sqlstate(stall, SQLSTATE_INTERNAL_ERROR);
    assert_contains(stall->message, "n1 task waits for");
    assert_string_equal(node_unfinished_work(cluster_node(cluster, 1)), "a flow or a stream");
    cluster_stop(cluster);
}

/* The first record before which the damage is found, or 0. */
static size_t finder_among(Arena *arena, GatewayTask *damage, const char *sql, int padding)
{
    Cluster *cluster = start_with_table(arena);
    assert_ok(cluster_run(cluster, arena, 2, 4, damage, NULL));
    const char *fill =
        arena_format(arena, "CREATE TABLE u (s text); INSERT INTO u VALUES ('%*s')", padding, "");
    assert_ok(cluster_execute(cluster, arena, 1, 5, fill, &(StatementResult){0}));
    assert_ok(cluster_settle(cluster, arena));
    Audit audit = {.cluster = cluster};
    size_t finder = 0;
    for (size_t position = 1; position <= 40 && finder == 0; position++)
        finder = audit_before(&audit, arena, &(Record){.sql = sql}) ? position : 0;
    test_cluster_stop(cluster, arena);
    return finder;
}

/* ORACLE-7 */
static void looks_on_the_way(void **state)
{
    assert_int_equal(finder_among(*state, forge_row, "SELECT 1", 100), 16);
    assert_int_equal(finder_among(*state, empty_index, "DROP TABLE t", 100), 1);
    assert_int_equal(finder_among(*state, empty_index, "DROP TABLE t", 50000), 0);
}

static Error *empty_index_as_chore(Gateway gateway, Arena *arena, const void *argument,
                                   Outcome *outcome)
{
    (void)argument;
    (void)outcome;
    return empty_index(gateway, arena, NULL);
}

/* ORACLE-7, TEST-31 */
static void a_session_exists_though_damage_is_found_before_it(void **state)
{
    Arena *arena = *state;
    Script script =
        script_of(arena, "statement ok\nCREATE TABLE t (v int); CREATE INDEX by_v ON t (v);\n"
                         "INSERT INTO t VALUES (1)\n\nsession a\n\non a\nstatement ok\nSELECT 1\n");
    const Record *records = script.records.items;
    Driver *driver = NULL;
    assert_ok(driver_start(arena, &script, &(DriverOptions){.seed = 1}, &driver));
    assert_ok(driver_perform(driver, arena, &records[0]).error);
    assert_ok(retry_chore(driver->cluster, arena, (Chore){.task = empty_index_as_chore}).error);
    driver->audit.record_count = 15;
    assert_sqlstate(driver_perform(driver, arena, &records[1]).error, SQLSTATE_INDEX_CORRUPTED);
    assert_ok(driver_perform(driver, arena, &records[2]).error);
    cluster_stop(driver->cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(finds_damaged_data),
        ARENA_TEST(finds_a_missing_replica),
        ARENA_TEST(finds_leaks),
        ARENA_TEST(finds_a_flow_that_never_ends),
        ARENA_TEST(looks_on_the_way),
        ARENA_TEST(a_session_exists_though_damage_is_found_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
