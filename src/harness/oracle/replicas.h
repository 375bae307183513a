/* Holds the reports of a cluster's replicas against each other. A violation is XX000. */
#pragma once

#include "kv/range/report.h"

/* The reports of each node, from node 1 on. A node that is down has none. */
typedef LIST(ReplicaReportList) ClusterReport;

typedef struct PlacedReport {
    NodeId node;
    const ReplicaReport *report;
} PlacedReport;

/* Of one range, in the order of the nodes. */
typedef LIST(PlacedReport) RangeReport;
typedef LIST(RangeReport) RangeReportList;

/* In the order of their keys. */
RangeReportList report_by_range(Arena *arena, ClusterReport report);

/* That of the replica which has applied the most. */
const ReplicaReport *range_newest_report(RangeReport range);

bool report_has_voter(const ReplicaReport *report, NodeId node);

/* Whether every range would keep a quorum and all of its data if any one store were destroyed. */
bool ranges_can_lose_a_store(Arena *arena, ClusterReport report);

/* These two need digests. */

/* Holds at all times: replicas of a range that have applied the same index are the same. */
Error *check_replicas_agree(Arena *arena, ClusterReport report);

/*
 * Holds at rest with every node up: the ranges tile the key space, and each has all of its
 * replicas, up to date and free of intents, and no others.
 */
Error *check_ranges_at_rest(Arena *arena, ClusterReport report);
