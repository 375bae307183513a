/* The simulated network: a queue from each node to each, with delays that the seed decides. */
#pragma once

#include "host/sim/cluster.h"

void network_start(Simulator *simulator);

/* The host's `send`. */
void network_send(Host *host, NodeId to, Bytes frame, uint64_t key);

/* Loses what is in flight to and from the node, and tells every other node. */
void network_disconnect(Simulator *simulator, NodeId node);
