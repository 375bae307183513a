/* The simulator's say over libfiu: which fault points are on in a run, and when each fires. */
#pragma once

#include "host/sim/cluster.h"

void fault_points_start(Simulator *simulator);

/* The host's `reach_fault_point`. */
bool fault_points_reach(Host *host, const char *name);

/* For a test that enables points itself: from now on, this process asks libfiu at every point. */
void fault_points_always_ask(void);

/* Leaves libfiu, whose table is the process's, as it was. */
void fault_points_stop(Simulator *simulator);

/* By the name of a point, or of a kind of fault. */
bool focus_includes(const FaultFocus *focus, const char *name);
