/* Actions that wait for a named event. */
#pragma once

#include "host/sim/simulator.h"

/* A number matches its decimal form; text and bytes match themselves. */
typedef struct FieldPattern {
    const char *name;
    const char *value;
} FieldPattern;

typedef struct EventPattern {
    const char *kind;
    NodeId node;                /* 0 for any */
    const FieldPattern *fields; /* all must match */
    size_t field_count;
    uint64_t occurrence; /* the n-th match from now; 0 is the first too */
} EventPattern;

/* Takes no account of `occurrence`. */
bool event_matches(const Event *event, const EventPattern *pattern);

/* Lasts as long as the simulator. */
typedef struct Trigger Trigger;

/*
 * Calls `action` once, from inside the code that emits the event, after the observer. It may inject
 * and end faults, restart nodes, start jobs and add triggers, but must not yield, run the cluster
 * or call the engine. It may be NULL. The pattern is copied.
 */
Trigger *simulator_when(Simulator *simulator, const EventPattern *pattern, EventObserver *action,
                        void *context);

bool trigger_has_fired(const Trigger *trigger);

/* How many events have matched, up to the one that fired it. */
uint64_t trigger_match_count(const Trigger *trigger);

/* It will not fire. Accepts one that has. */
void trigger_cancel(Trigger *trigger);
