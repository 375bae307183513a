/* Chosen events, printed without what the seed decides about them. */
#pragma once

#include "base/buffer.h"
#include "host/sim/trigger.h"

typedef struct EventChoice {
    LIST(EventPattern) patterns; /* of which an event must match one */
    TextList shown;              /* fields */
} EventChoice;

/* Each form leaves out more of the seed's doing than the one before. */
typedef enum EventForm {
    EVENTS_BY_TIME,
    EVENTS_BY_NODE,
    EVENTS_BY_COUNT,
    EVENTS_BY_KIND,
} EventForm;

typedef struct EventLog EventLog;

/* Lives in a child of `arena`, and borrows the choice. */
EventLog *event_log_create(Arena *arena, const EventChoice *choice);
void event_log_destroy(EventLog *log);

void event_log_observe(EventLog *log, const Event *event);

/* A line for each event. Unless `grain` is 0, gaps between them are shown, rounded to it. */
void event_log_format(Buffer *out, EventLog *log, EventForm form, Nanoseconds grain);
