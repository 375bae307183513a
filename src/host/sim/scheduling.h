/* The schedule: how late each fiber's turn comes, and how much longer than its latency a frame
 * takes. */
#pragma once

#include "host/sim/cluster.h"

/* `pace` belongs to one fiber or one link, starts at 0, and is for these functions alone. */
Nanoseconds scheduling_lateness(const Machine *machine, Nanoseconds *pace, uint64_t key);
Nanoseconds scheduling_jitter(const Machine *sender, Nanoseconds *pace, uint64_t key);
