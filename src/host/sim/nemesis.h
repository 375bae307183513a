/* The nemesis: when the seed's faults of nodes, links, clocks and disks come, and how they end. */
#pragma once

#include "host/sim/cluster.h"

void nemesis_start(Simulator *simulator);

bool nemesis_is_awake(const Simulator *simulator);

/* After a change to anything that nemesis_is_awake depends on. Falling asleep, it heals. */
void nemesis_reconsider(Simulator *simulator);

/* While it is awake: an event of the node's own code, which is running. */
void nemesis_offer(Machine *machine, KnownKind *known, const Event *event);

/* The rest may be called at any time. */

void nemesis_note_progress(Simulator *simulator);

/* Before the reason counts as evidence that the store is damaged. */
void nemesis_note_stop(Machine *machine, const Error *reason);

/* How long a new job idles before it starts its task. */
Nanoseconds nemesis_lull(Simulator *simulator);
