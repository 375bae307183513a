/*
 * How a node goes down and comes back. Going down takes two steps, since its code may be on the
 * stack: it is cut off at once, and dropped when the alarm that is ringing has returned.
 */
#pragma once

#include "host/sim/cluster.h"

/* Accepts a node that is down. For `notice_delay`, see network_disconnect. */
void machine_crash(Machine *machine, Unsynced unsynced, Nanoseconds notice_delay);

/* The host's `stop`. */
void machine_stop(Host *host, const Error *reason);

/* Accepts a node that is not down. */
void machine_restart(Machine *machine);

/* For a node that is down. */
void machine_wipe(Machine *machine);

/* Drops the nodes that have gone down, unless a node's code may be on the stack. */
void machines_finish_downfalls(Simulator *simulator);

/* The simulator acts on nodes between these two, which nest. The last end finishes downfalls. */
void intervention_begin(Simulator *simulator);
void intervention_end(Simulator *simulator);

/* Has the supervisor begin or end the node's drain, if the faults in force now call for that. */
void machine_reconsider_drain(Machine *machine);

/* Has the supervisor start its software, on a machine that runs none. */
void machine_boot(Machine *machine);
