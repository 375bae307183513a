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
