/* Where two traces part. */
#pragma once

#include "harness/trace/recording.h"

typedef struct NamedTrace {
    const char *name; /* such as "first run", or a path */
    EventList events;
} NamedTrace;

/*
 * TRACE-1: lines that give the first event to differ in anything that the trace hash covers, after
 * a few that the traces share. NULL if they are the same.
 */
const char *trace_difference(Arena *arena, NamedTrace left, NamedTrace right);

typedef enum Sequencing {
    SEQUENCE_OF_RUN,
    SEQUENCES_OF_NODES,
    SEQUENCES_OF_FLOWS, /* and of each stream and processor */
} Sequencing;

typedef struct TraceComparison {
    Sequencing sequencing;
    TextList ignored_fields;
} TraceComparison;

/*
 * TRACE-3: the same, but for sequences other than the run's it compares each by itself, without
 * times, ids, causes and heartbeats. Flows are matched in the order in which they appear.
 */
const char *trace_difference_by(Arena *arena, NamedTrace left, NamedTrace right,
                                TraceComparison comparison);

/* Whether that would look at any of its events. */
bool trace_is_compared(NamedTrace trace, TraceComparison comparison);
