/* Each machine's directory of files, in memory. */
#pragma once

#include "host/sim/cluster.h"

extern const HostDisk simulated_disk;

/* Closes every file and loses what was not synced. */
void simulated_disk_crash(Machine *machine);
