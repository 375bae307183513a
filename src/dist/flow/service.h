/* What the two sides of the flow service share. Private to this folder. */
#pragma once

#include "dist/flow/flow_service.h"
#include "dist/flow/registry.h"

struct FlowService {
    Runtime *runtime;
    Kv *kv;
    ProcessorBuilder *build;
    Registry registry;
    uint64_t plan_count; /* that this run of the node has been the gateway of */
};

/* Builds, registers and starts a flow, which must then be finished. */
Error *service_start_flow(FlowService *service, FlowContext context, const FlowSpec *spec,
                          bool is_gateway, Flow **flow);

/* Waits for all of the flow to end. */
void service_finish_flow(FlowService *service, Flow *flow);
