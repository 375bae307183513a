/* Time as one node has it: a clock that may be wrong, and alarms that wait while it is paused. */
#pragma once

#include "host/sim/cluster.h"

/* The host's `now` and `set_alarm`. */
Nanoseconds node_time_now(const Host *host);
void node_time_set_alarm(Host *host, Alarm *alarm, Nanoseconds time, uint64_t key);

/* Forward, alarms that are set come as much sooner. Backward, they stay as they are. */
void node_time_jump(Machine *machine, Nanoseconds amount);

void node_time_set_gain(Machine *machine, int64_t percent);
void node_time_set_paused(Machine *machine, bool is_paused);
