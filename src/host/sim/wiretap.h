/* Frames as bytes, for whoever tests how a node takes them. Call these between runs. */
#pragma once

#include "host/sim/simulator.h"

/* Is shown each frame as it is sent, and borrows it. */
typedef void FrameTap(void *context, NodeId from, NodeId to, Bytes frame);

/* Replaces the one before. NULL for none. */
void simulator_tap(Simulator *simulator, FrameTap *tap, void *context);

/* Gives the frame at once to a node that is up. False, with nothing done, if it is malformed. */
bool simulator_deliver(Simulator *simulator, NodeId from, NodeId to, Bytes frame);

/* Loses the connection between two nodes that are up. Both learn of it at once. */
void simulator_hang_up(Simulator *simulator, NodeId from, NodeId to);
