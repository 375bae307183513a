/* Where a node's running flows meet the streams that other nodes open to them. */
#pragma once

#include "dist/flow/flow.h"

typedef struct Registry {
    Runtime *runtime;
    LIST_HEAD(, Flow) flows;
    Condition has_new_flow;
    size_t waiting_streams;
} Registry;

/* Starts taking streams. The registry outlives the node. */
void registry_start(Registry *registry, Runtime *runtime);

/* The flow must be wholly built: a waiting stream may attach at the next yield. */
Error *registry_add(Registry *registry, Flow *flow);

/* Only once every inbox of the flow has ended. */
void registry_remove(Flow *flow);

/* Flows, and streams that wait for one. */
size_t registry_count(const Registry *registry);
