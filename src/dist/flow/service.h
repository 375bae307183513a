/* What the two sides of the flow service share. Private to this folder. */
#pragma once

#include "dist/flow/flow_service.h"
#include "dist/flow/registry.h"
#include "dist/flow/scheduler.h"

struct FlowService {
    Runtime *runtime;
    Kv *kv;
    ProcessorBuilder *build;
    Registry registry;
    Scheduler scheduler;
    uint64_t plan_count;    /* that this run of the node has been the gateway of */
    uint64_t drain_number;  /* changes when a drain begins or ends */
    bool is_out_of_time;    /* a drain waits no longer for flows to finish by themselves */
    size_t straggler_count; /* that it has cancelled */
};

/* As the node has announced them. */
NodeTraits service_traits(const FlowService *service);

/* Cancels a flow of another gateway, if a drain has run out of time. */
void service_cancel_if_straggler(FlowService *service, Flow *flow);

/* Builds, registers and starts a flow, which must then be finished. */
Error *service_start_flow(FlowService *service, FlowContext context, const FlowSpec *spec,
                          bool is_gateway, Flow **flow);

/* Waits for all of the flow to end. */
void service_finish_flow(FlowService *service, Flow *flow);
