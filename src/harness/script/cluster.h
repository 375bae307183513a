/*
 * A simulated cluster whose nodes run Orrery, and start it again after a crash. client.h runs
 * statements on it. Errors go to the arena given. After a stall, only cluster_stop may follow.
 */
#pragma once

#include "harness/oracle/replicas.h"
#include "harness/script/circumstances.h"
#include "harness/script/joining.h"
#include "host/sim/faults.h"
#include "server/node/node.h"

typedef struct Cluster Cluster;

/*
 * Founds the cluster, and then lets the seed do what `seeded` allows. `*cluster` lives in `arena`.
 * It is set even on failure, and must be stopped.
 */
Error *cluster_start(Arena *arena, const SimulatorOptions *options, SeededFaults seeded,
                     Cluster **cluster);
void cluster_stop(Cluster *cluster);

Simulator *cluster_simulator(const Cluster *cluster);
uint32_t cluster_node_count(const Cluster *cluster);

/* Of every node, now and after restarts. Borrows it. */
void cluster_set_overseer(Cluster *cluster, const Overseer *overseer);

/* Needs a spare in the options. Does not run the cluster: the node boots until it is admitted. */
void cluster_add_node(Cluster *cluster, Application application);
bool cluster_has_applicant(const Cluster *cluster);

/* The first node that is up and lacks the present address of some node, or 0. */
NodeId cluster_find_uninformed(const Cluster *cluster);

/* NULL while it is down or booting. */
Node *cluster_node(const Cluster *cluster, NodeId node);

/* Whether every node is up. */
bool cluster_is_whole(const Cluster *cluster);

/* Runs until no node is booting, but those that wait to be admitted. */
Error *cluster_await_boots(Cluster *cluster, Arena *arena);

/* How often it has gone down, and so lost its sessions. */
uint64_t cluster_downfall_count(const Cluster *cluster, NodeId node);

typedef struct FlowVersions {
    uint32_t oldest;
    uint32_t newest;
} FlowVersions;

/* Has the node pass for another build, from its next turn and after restarts. Does not run it. */
void cluster_set_flow_versions(Cluster *cluster, NodeId node, FlowVersions versions);

/* Going round from `first`, the node that is up after `skipped` others; `first` if none is up. */
NodeId cluster_gateway_from(const Cluster *cluster, NodeId first, uint32_t skipped);

/* XX000 if the events so far break an invariant. A finished cluster is whole and at rest. */
Error *cluster_check_invariants(const Cluster *cluster, Arena *arena, bool is_finished);

typedef struct RetryCounts {
    uint64_t by_sessions;
    uint64_t by_runner;
    uint64_t outcomes_asked;
} RetryCounts;

/* For whoever retries to add to. */
RetryCounts *cluster_retry_counts(Cluster *cluster);

/* For its clients to keep. */
Journal *cluster_journal(Cluster *cluster);

/* The faults that work which began then may have met. The other circumstances are left false. */
Circumstances cluster_circumstances_since(const Cluster *cluster, Nanoseconds began);

/* Heals what the seed has done, and lets it do nothing until as many resumes have followed. */
void cluster_suspend_faults(Cluster *cluster);
void cluster_resume_faults(Cluster *cluster);

/* Ends every fault, seeded or not, for good, and waits until all nodes are up and know it. */
Error *cluster_heal(Cluster *cluster, Arena *arena);

/* Makes every node's next plans see ranges where they now are. */
void cluster_forget_locations(Cluster *cluster);

/* Of the nodes that are up. Only the second runs the cluster, and its digests read all the data. */
ClusterReport cluster_report(const Cluster *cluster, Arena *arena);
Error *cluster_report_digests(Cluster *cluster, Arena *arena, ClusterReport *report);

/* Runs until no node holds a flow or a stream, or for a minute. */
Error *cluster_await_flows(Cluster *cluster, Arena *arena);

/* Runs until the posts that INVARIANT-16 expects have arrived, or for a minute. */
Error *cluster_await_posts(Cluster *cluster, Arena *arena);

/* Runs until the nodes that are up have nothing left to do. XX000 says what one still holds. */
Error *cluster_settle(Cluster *cluster, Arena *arena);
