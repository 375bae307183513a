/*
 * A simulated cluster with every node started and a session open on each. Results and errors go
 * to the arena given. After a stall, only cluster_stop may follow.
 */
#pragma once

#include "host/sim/simulator.h"
#include "server/session/session.h"

typedef struct Cluster Cluster;

/* `*cluster` lives in `arena`. It is set even on failure, and must be stopped. */
Error *cluster_start(Arena *arena, const SimulatorOptions *options, Cluster **cluster);
void cluster_stop(Cluster *cluster);

Simulator *cluster_simulator(const Cluster *cluster);
uint32_t cluster_node_count(const Cluster *cluster);

/* What a task is given of the node that it runs on. */
typedef struct Gateway {
    Runtime *runtime;
    Session *session;
} Gateway;

typedef Error *ClusterTask(Gateway gateway, Arena *arena, void *argument);

/* Runs `task` to its end in a fiber on `node`. `label` keys its choices: see simulator_run. */
Error *cluster_run(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, ClusterTask *task,
                   void *argument);

/* Runs one statement in the session of `node`. */
Error *cluster_execute(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, const char *sql,
                       StatementResult *result);

/* The mode of every session in which `SET distsql` has not chosen one. */
void cluster_set_default_distribution(Cluster *cluster, DistributionMode mode);

/* Makes every node's next plans see ranges where they now are. */
void cluster_forget_locations(Cluster *cluster);

/* Lets all work end. Fails with XX000 on a stall, or if a node still holds a flow or a stream. */
Error *cluster_settle(Cluster *cluster, Arena *arena);
