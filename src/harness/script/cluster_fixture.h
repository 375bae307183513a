/* A cluster without faults and with a client on each node, for the tests of the layers below. */
#pragma once

#include "base/base_fixture.h"
#include "harness/script/client.h"

typedef Error *GatewayTask(Gateway gateway, Arena *arena, void *argument);

Cluster *test_cluster_start(Arena *arena, uint64_t seed, uint32_t node_count);

/* Rolls back what the clients have left open. They can go on afterwards. */
void test_cluster_close_sessions(const Cluster *cluster);

/* Fails the test unless the cluster comes to rest. */
void test_cluster_stop(Cluster *cluster, Arena *arena);

/* A GatewayTask that deletes every entry of the index or table named, and none of any other index.
 */
Error *empty_named_index(Gateway gateway, Arena *arena, void *name);

/* These two use the session of the node's client, and wait for the end. */
Error *cluster_run(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, GatewayTask *task,
                   void *argument);
Error *cluster_execute(Cluster *cluster, Arena *arena, NodeId node, uint64_t label, const char *sql,
                       StatementResult *result);
