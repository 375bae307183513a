/* The simulator as one node's host. */
#pragma once

#include "host/sim/cluster.h"

/* Gives the node an empty disk and a runtime. */
void machine_start(Simulator *simulator, NodeId node);
