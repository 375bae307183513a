/* The simulated network: a connection between each two nodes, with delays that the seed decides. */
#pragma once

#include "host/sim/cluster.h"

void network_start(Simulator *simulator);

/* The host's `send` and `reset_connection`. */
void network_send(Host *host, const FrameEnvelope *envelope, Bytes frame);
void network_reset_connection(Host *host, NodeId peer, uint64_t key);

/* Both ends learn of it after a seeded delay. */
void network_lose_connection(Machine *machine, Machine *peer, uint64_t key);

/* After a change to the faults that can stop frames to or from the node. */
void network_reconsider(Machine *machine);

#define SEEDED_NOTICE 0
#define IMMEDIATE_NOTICE 1

/*
 * Loses every connection of a node that has gone down. Each peer learns of it after `notice_delay`,
 * or sooner if it sends the node a frame.
 */
void network_disconnect(Machine *machine, Nanoseconds notice_delay);
