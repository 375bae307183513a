/* A node's part in running plans: as the gateway, and for other gateways. */
#pragma once

#include "dist/flow/source.h"
#include "kv/txn/kv.h"

typedef struct FlowService FlowService;

/* Starts serving. The service lives in `arena`, until the node ends. */
FlowService *flow_service_start(Runtime *runtime, Arena *arena, Kv *kv, ProcessorBuilder *build);

/* Has a simulated node pass for another build, whose plans are of version `newest`. */
void flow_service_set_versions(FlowService *service, uint32_t oldest, uint32_t newest);

/* Returns once the node runs no flow for another gateway, and takes none; or if the drain ends. */
void flow_service_drain(FlowService *service);
void flow_service_end_drain(FlowService *service);

/* Whether the gateway, whose `kv` it is, believes that the node would take a flow of its plans. */
bool flow_can_run_on(const Kv *kv, NodeId gateway, NodeId node);

typedef LIST(FlowSpec *) FlowSpecList;

/* The list must have a flow for the node. */
FlowSpec *flow_of_node(FlowSpecList flows, NodeId node);

/* Takes a batch of the result, which it must copy to keep. An error from it ends the query. */
typedef Error *BatchSink(void *context, const Batch *batch);

typedef struct FlowRun {
    FlowSpecList flows; /* one for each node involved, this one among them */
    Transaction *transaction;
    const EvaluationContext *evaluation;
    WriteLog *writes;
    SubqueryResultList subqueries;
    MemorySettings memory;
    BatchSink *sink;
    void *sink_context;
    const bool *has_enough; /* if not NULL, true after a batch ends the plan, with success */
    const void *exhibit;    /* of `plan-started`: the planner's Step, or NULL */
    FlowStatistics
        *statistics; /* NULL, or where the measurements of all flows go, in the arena given */
} FlowRun;

/*
 * Sets up the remote flows, runs the local one to its end, and returns the first error: 08006 for a
 * lost node or connection, and 08004, before the local flow has started, if a node refuses. An
 * interruption of the fiber cancels the plan. No fiber uses the transaction afterwards, and after
 * success it has the reads of every flow.
 */
Error *flow_service_run(FlowService *service, Arena *arena, const FlowRun *run);

typedef struct FlowSummary {
    uint64_t id;
    NodeId gateway;
    TransactionId transaction;
    size_t inbox_count;
    size_t outbox_count;
    uint64_t memory_bytes;
    uint64_t spilled_bytes;
    bool is_cancelled;
} FlowSummary;

typedef LIST(FlowSummary) FlowSummaryList;

/* Those that are running on this node. Does not yield. */
FlowSummaryList flow_service_list(const FlowService *service, Arena *arena);

/* Flows, streams and slots that this node still holds: none, once the cluster is at rest. */
size_t flow_service_open_count(const FlowService *service);
