/* The events and fields that the invariants read, with the types of spec/trace-check.md. */
#pragma once

#include "base/bytes.h"

typedef enum FieldType {
    FIELD_FLOW, /* these seven are names, which are only ever compared for equality */
    FIELD_STREAM,
    FIELD_PROCESSOR,
    FIELD_RANGE,
    FIELD_NODE,
    FIELD_NODE_OR_ZERO,
    FIELD_DIGEST,
    FIELD_COUNT,
    FIELD_LIMIT, /* a count, or -1 */
    FIELD_INDEX, /* a count: a place in a range's log */
    FIELD_FLAG,
    FIELD_TEXT,
    FIELD_KEY,
    FIELD_SAMPLED_KEYS,
    FIELD_SAMPLED_DIGESTS,
    FIELD_VOTERS,
} FieldType;

enum {
    MOST_CHECKED_FIELDS = 6
};

typedef struct FieldSchema {
    const char *name; /* NULL after the last */
    FieldType type;
} FieldSchema;

/* A flow or a range comes before the fields that belong to it. */
typedef struct EventSchema {
    const char *kind;
    FieldSchema fields[MOST_CHECKED_FIELDS + 1];
} EventSchema;

extern const EventSchema event_schemas[];
extern const size_t event_schema_count;

/* Whether the field says what its event is about, so that no check can do without it. */
bool field_is_subject(const FieldSchema *field);
