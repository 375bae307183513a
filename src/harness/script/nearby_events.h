/* Counts the events that came while one was awaited, to show those that are most like it. */
#pragma once

#include "base/buffer.h"
#include "host/sim/trigger.h"

typedef struct NearbyEvents NearbyEvents;

/* Borrows the pattern. */
NearbyEvents *nearby_events_create(Arena *arena, const EventPattern *awaited);
void nearby_events_observe(NearbyEvents *nearby, const Event *event);

/* Ends the current line, and adds a line for each of the nearest, as a file would name it. */
void nearby_events_format(Buffer *out, NearbyEvents *nearby);
