#include "harness/script/cluster.h"

#include "server/node/node.h"

typedef struct Member {
    Node *node;
    Session *session;
} Member;

struct Cluster {
    Simulator *simulator;
    uint32_t node_count;
    Member *members; /* node 1 comes first */
};

/* Carries a task and its arguments into a fiber. */
typedef struct Call {
    Cluster *cluster;
    Arena *arena;
    ClusterTask *task;
    void *argument;
} Call;

static Error *start_member(Runtime *runtime, void *argument)
{
    const Call *call = argument;
    Member *member = &call->cluster->members[runtime_node(runtime) - 1];
    TRY(node_start(runtime, call->arena, call->cluster->node_count, &member->node));
    member->session = node_open_session(member->node);
    return NULL;
}

Error *cluster_start(Arena *arena, const SimulatorOptions *options, Cluster **cluster)
{
    Cluster *started = NEW(arena, Cluster);
    started->simulator = simulator_create(options);
    started->node_count = options->node_count;
    started->members = NEW_ARRAY(arena, Member, options->node_count);
    *cluster = started;

    Call call = {.cluster = started, .arena = arena};
    for (NodeId node = 1; node <= started->node_count; node++)
        TRY(simulator_run(started->simulator, arena, node, node, start_member, &call));
    return NULL;
}

void cluster_stop(Cluster *cluster)
{
    simulator_destroy(cluster->simulator);
}

Simulator *cluster_simulator(const Cluster *cluster)
{
    return cluster->simulator;
}

uint32_t cluster_node_count(const Cluster *cluster)
{
    return cluster->node_count;
}

static Error *call_task(Runtime *runtime, void *argument)
{
    const Call *call = argument;
    Session *session = call->cluster->members[runtime_node(runtime) - 1].session;
    return call->task((Gateway){runtime, session}, call->arena, call->argument);
}

Error *cluster_run(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, ClusterTask *task,
                   void *argument)
{
    ASSERT(node >= 1 && node <= cluster->node_count);
    Call call = {.cluster = cluster, .arena = arena, .task = task, .argument = argument};
    return simulator_run(cluster->simulator, arena, node, label, call_task, &call);
}

typedef struct Execution {
    const char *sql;
    StatementResult *result;
} Execution;

static Error *execute(Gateway gateway, Arena *arena, void *argument)
{
    const Execution *execution = argument;
    return session_execute(gateway.session, arena, execution->sql, execution->result);
}

Error *cluster_execute(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, const char *sql,
                       StatementResult *result)
{
    *result = (StatementResult){0};
    return cluster_run(cluster, arena, node, label, execute, &(Execution){sql, result});
}

void cluster_set_default_distribution(Cluster *cluster, DistributionMode mode)
{
    for (uint32_t i = 0; i < cluster->node_count; i++)
        session_set_default_distribution(cluster->members[i].session, mode);
}

void cluster_forget_locations(Cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->node_count; i++)
        node_forget_locations(cluster->members[i].node);
}

Error *cluster_settle(Cluster *cluster, Arena *arena)
{
    TRY(simulator_settle(cluster->simulator, arena));
    for (NodeId node = 1; node <= cluster->node_count; node++) {
        size_t open_count = node_open_flow_count(cluster->members[node - 1].node);
        if (open_count > 0)
            return error_new(arena, SQLSTATE_INTERNAL_ERROR,
                             "n%u still holds %zu flows or streams with the cluster at rest", node,
                             open_count);
    }
    return NULL;
}
