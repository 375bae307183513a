/*
 * What a real host does for a cluster that grows, done for a simulated one: it tells each node its
 * origin, and has a new one ask the others for admission, over the simulated network.
 */
#pragma once

#include "host/sim/simulator.h"
#include "server/node/node.h"

typedef struct Joining Joining;

/* Lives in `arena`. The options are those of the simulator, before it has grown. */
Joining *joining_create(Arena *arena, Simulator *simulator, const SimulatorOptions *options);

typedef struct Application {
    NodeId sponsor;    /* the node to ask first, or 0 */
    Nanoseconds delay; /* before it asks */
} Application;

/* Adds the next machine to the simulator. It boots until it has been admitted. */
void joining_add_node(Joining *joining, Application application);

/* Whether the node has yet to be admitted. */
bool joining_is_waiting(const Joining *joining, NodeId node);

typedef enum Boot {
    BOOT_FOUNDING,
    BOOT_WITH_NEW_DISK,
    BOOT_AGAIN,
} Boot;

/* From a fiber of the node, in the place of node_start. */
Node *joining_start_node(Joining *joining, Runtime *runtime, Boot boot);

/* Whether the node's roster, and its host too, have the present address of every node. */
bool joining_knows_all(const Joining *joining, Arena *arena, NodeId id, const Node *node);
