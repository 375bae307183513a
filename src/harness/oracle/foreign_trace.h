/*
 * Another engine's events, made fit for the checker of invariants: of known kinds, with every field
 * present and in range, and with small numbers in place of names. See spec/trace-check.md.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/map.h"
#include "harness/oracle/foreign_schema.h"
#include "runtime/event.h"

enum {
    MOST_FOREIGN_NODES = 256,
    MOST_UNTOLD_ENTRIES = 1000000, /* by which logs may outnumber events */
};

typedef struct TracePlace {
    const char *file; /* NULL for no place */
    size_t line;
} TracePlace;

typedef struct ForeignEvent {
    const EventSchema *schema;
    const EventField *fields;
    size_t field_count;
    NodeId node;
    int64_t time;
    int64_t id;
    TracePlace place;
} ForeignEvent;

/* What the trace has of one kind of event. */
typedef struct KindCensus {
    const EventSchema *schema;
    size_t event_count;
    TracePlace first_without[MOST_CHECKED_FIELDS]; /* by field */
} KindCensus;

typedef struct ForeignTrace {
    Arena *arena;
    LIST(ForeignEvent) events; /* but those that do not say what they are about */
    size_t read_count;         /* of all kinds */
    size_t known_count;
    Map census;          /* a KindCensus, by kind */
    Map nodes;           /* their names, in the order of their numbers */
    Map flows;           /* a ForeignFlow, by name */
    Map ranges;          /* a ForeignRange, by name */
    Map members;         /* streams and processors, by flow and name */
    int64_t entry_count; /* of all logs */
    bool has_times;
    bool has_ids;
} ForeignTrace;

/* It lives in `arena`. */
ForeignTrace *foreign_trace_create(Arena *arena);

/* Adds a file's events. It borrows the name, and an error starts with "NAME:LINE:". */
Error *foreign_trace_read(ForeignTrace *trace, const char *name, FILE *file);

/* After the last file: puts the events in the order in which they happened. */
Error *foreign_trace_finish(ForeignTrace *trace);
