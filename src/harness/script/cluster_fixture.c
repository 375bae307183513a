#include "harness/script/cluster_fixture.h"

#include "server/session/placement.h"

/* One simulator exists at a time. */
static Client **clients;

typedef struct Call {
    GatewayTask *task;
    void *argument;
} Call;

Cluster *test_cluster_start(Arena *arena, uint64_t seed, uint32_t node_count)
{
    Cluster *cluster = NULL;
    SimulatorOptions options = {.seed = seed, .node_count = node_count};
    assert_ok(cluster_start(arena, &options, SEEDED_NOTHING, &cluster));
    clients = NEW_ARRAY(arena, Client *, node_count);
    for (NodeId node = 1; node <= node_count; node++)
        clients[node - 1] = client_open(cluster, arena, (Login){.gateway = node});
    return cluster;
}

void test_cluster_close_sessions(const Cluster *cluster)
{
    for (NodeId node = 1; node <= cluster_node_count(cluster); node++)
        client_close(clients[node - 1]);
}

void test_cluster_stop(Cluster *cluster, Arena *arena)
{
    test_cluster_close_sessions(cluster);
    const Error *error = cluster_settle(cluster, arena);
    cluster_stop(cluster);
    assert_ok(error);
}

Error *empty_named_index(Gateway gateway, Arena *arena, void *name)
{
    IndexKeys index;
    Transaction *transaction = NULL;
    TRY(placement_find(gateway.session, arena, name, &index));
    TRY(transaction_begin(node_kv(gateway.node), arena, &transaction));
    TRY(transaction_delete_span(transaction, arena, index.span));
    return transaction_commit(transaction, arena);
}

static Error *call_task(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const Call *call = argument;
    return call->task(gateway, arena, call->argument);
}

Error *cluster_run(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, GatewayTask *task,
                   void *argument)
{
    ASSERT(node <= cluster_node_count(cluster));
    Call call = {task, argument};
    client_start_task(clients[node - 1], arena, label, call_task, &call);
    return client_await(clients[node - 1], arena).error;
}

Error *cluster_execute(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, const char *sql,
                       StatementResult *result)
{
    ASSERT(node <= cluster_node_count(cluster));
    client_start(clients[node - 1], arena, label, sql);
    Outcome outcome = client_await(clients[node - 1], arena);
    *result = outcome.result;
    return outcome.error;
}
