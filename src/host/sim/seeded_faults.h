/* The seed's say over libfiu: which fault points are on in a run, and when each fires. */
#pragma once

#include "host/sim/cluster.h"

void seeded_faults_start(Simulator *simulator);

/* The host's `reach_fault_point`. */
void seeded_faults_reach(Host *host, const char *point);

/* Leaves libfiu, whose table is the process's, as it was. */
void seeded_faults_stop(Simulator *simulator);
