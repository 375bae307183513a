/* What becomes of each event: it is hashed and observed, and may set off triggers and faults. */
#pragma once

#include "host/sim/cluster.h"

/* The host's `record_event`. */
void event_stream_record(Host *host, Event *event);

KnownKind *known_kind(Simulator *simulator, const char *name);

/* Whether the field is there and matches as in a FieldPattern. */
bool event_has(const Event *event, const char *name, const char *value);

void triggers_offer(Simulator *simulator, const Event *event);

/* A trigger that sleeps counts no event. */
void trigger_set_asleep(Trigger *trigger, bool is_asleep);
