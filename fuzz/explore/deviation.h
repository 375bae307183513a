/* The ways in which a run could have gone otherwise, each as a directive on a named event. */
#pragma once

#include "base/arena.h"
#include "harness/trace/recording.h"

typedef enum DeviationKind {
    DEVIATION_SUSPEND,
    DEVIATION_HOLD,
    DEVIATION_CRASH, /* this and the rest are faults */
    DEVIATION_RESET,
    DEVIATION_LOST_REPLY,
    DEVIATION_PARTITION,
    DEVIATION_DISK_ERROR,
    DEVIATION_POINT,
    DEVIATION_KIND_COUNT,
} DeviationKind;

typedef struct Deviation {
    DeviationKind kind;
    const char *directive; /* one line, to stand before the record */
    size_t moment;         /* how many of the record's events come up to its own; 0 for a point */
} Deviation;

typedef LIST(Deviation) DeviationList;

/* A directive that changes a run just as any deviation does until its event, which never comes. */
extern const char inert_directive[];

/* That of its directive. */
const char *deviation_kind_name(DeviationKind kind);

/* Where it is tried, such as "at every event of a fiber". */
const char *deviation_kind_scope(DeviationKind kind);

bool deviation_is_fault(DeviationKind kind);

/* All of one kind for a record that had these events, in their order. */
DeviationList deviations_list(Arena *arena, DeviationKind kind, EventList events,
                              uint32_t node_count);
