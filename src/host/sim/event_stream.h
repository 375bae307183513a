/* What becomes of each event: it is hashed and observed, and may set off triggers and faults. */
#pragma once

#include "host/sim/cluster.h"

/* The host's `record_event`. The kind is looked up by its address, so it must be a literal. */
void event_stream_record(Host *host, Event *event);

/* The one entry for this name, which may be any text. It lasts as long as the simulator. */
KnownKind *known_kind(Simulator *simulator, const char *name);

/* Whether the field is there and matches as in a FieldPattern. */
bool event_has(const Event *event, const char *name, const char *value);

void triggers_offer(Simulator *simulator, const Event *event);

/* A trigger that sleeps counts no event. */
void trigger_set_asleep(Trigger *trigger, bool is_asleep);
