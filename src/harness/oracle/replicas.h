/* Holds the reports of a cluster's replicas against each other. A violation is XX000. */
#pragma once

#include "kv/range/report.h"

/* The reports of each node, with digests, from node 1 on. A node that is down has none. */
typedef LIST(ReplicaReportList) ClusterReport;

/* Holds at all times: replicas of a range that have applied the same index are the same. */
Error *check_replicas_agree(Arena *arena, ClusterReport report);

/*
 * Holds at rest with every node up: the ranges tile the key space, and each has all of its
 * replicas, up to date and free of intents, and no others.
 */
Error *check_ranges_at_rest(Arena *arena, ClusterReport report);

/* The replicas that a range has in a whole cluster of this size. */
size_t replicas_wanted(size_t node_count);
