/* Events are what a run is made of: each feeds the trace hash, and is formatted only on request. */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

typedef enum EventFieldKind {
    EVENT_FIELD_NUMBER,
    EVENT_FIELD_TEXT,
    EVENT_FIELD_BYTES,
} EventFieldKind;

typedef struct EventField {
    const char *name;
    EventFieldKind kind;
    int64_t number;
    Bytes bytes; /* of text too */
} EventField;

/* Borrowed: an observer copies what it keeps. */
typedef struct Event {
    uint64_t id;    /* from 1, across the cluster */
    uint64_t cause; /* the event that led to this one, or 0 */
    Nanoseconds time;
    NodeId node;
    const char *kind;
    const EventField *fields;
    size_t field_count;
} Event;

#define NUMBER_FIELD(field, value)                                                                 \
    ((EventField){.name = (field), .kind = EVENT_FIELD_NUMBER, .number = (int64_t)(value)})
#define TEXT_FIELD(field, value)                                                                   \
    ((EventField){.name = (field), .kind = EVENT_FIELD_TEXT, .bytes = bytes_of_text(value)})
#define BYTES_FIELD(field, value)                                                                  \
    ((EventField){.name = (field), .kind = EVENT_FIELD_BYTES, .bytes = (value)})

/* EVENT(runtime, "flow-started", NUMBER_FIELD("flow", id)). Takes a field or more; never yields. */
#define EVENT(runtime, kind, ...)                                                                  \
    event_emit(runtime, kind, (const EventField[]){__VA_ARGS__},                                   \
               sizeof((const EventField[]){__VA_ARGS__}) / sizeof(EventField))

void event_emit(Runtime *runtime, const char *kind, const EventField *fields, size_t field_count);

/* NULL if the event has no such field. */
const EventField *event_field(const Event *event, const char *name);
