/* The simulated network: a connection between each two nodes, with delays that the seed decides. */
#pragma once

#include "host/sim/cluster.h"

void network_start(Simulator *simulator);

/* The host's `send` and `reset_connection`. */
void network_send(Host *host, const Envelope *envelope, Bytes frame);
void network_reset_connection(Host *host, NodeId peer, uint64_t key);

#define SEEDED_NOTICE 0
#define IMMEDIATE_NOTICE 1

/*
 * Loses every connection of a node that has gone down. Each peer learns of it after `notice_delay`,
 * or sooner if it sends the node a frame.
 */
void network_disconnect(Machine *machine, Nanoseconds notice_delay);
