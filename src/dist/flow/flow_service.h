/* A node's part in running plans: as the gateway, and for other gateways. */
#pragma once

#include "dist/flow/source.h"

typedef struct FlowService FlowService;

/* Starts serving. The service lives in `arena`, until the node ends. */
FlowService *flow_service_start(Runtime *runtime, Arena *arena, Kv *kv, ProcessorBuilder *build);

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
    BatchSink *sink;
    void *sink_context;
} FlowRun;

/*
 * Sets up the remote flows, runs the local one to its end, and returns the first error: 08006 for a
 * lost node or connection. No fiber uses the transaction afterwards, and after success it has the
 * reads of every flow.
 */
Error *flow_service_run(FlowService *service, Arena *arena, const FlowRun *run);

/* Flows and streams that this node still holds: none, once the cluster is at rest. */
size_t flow_service_open_count(const FlowService *service);
