/* Bringing nodes back into service. */
#pragma once

#include "host/sim/cluster.h"

/*
 * What an operator does for a node that has stopped or is suspect: clears its disk faults, wipes a
 * damaged store, and restarts it. A crash that is in force still keeps it down.
 */
void machine_mend(Machine *machine);
