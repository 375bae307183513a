/* What lasts from one event to another, for drawing as a bar. */
#pragma once

#include "harness/trace/chronicle.h"

typedef enum StretchKind {
    STRETCH_RECORD,
    STRETCH_FLOW,
    STRETCH_PROCESSOR,
    STRETCH_FAULT,
    STRETCH_KIND_COUNT,
} StretchKind;

typedef struct Stretch {
    StretchKind kind;
    const char *title;
    const Entry *start;
    const Entry *end; /* the run's last event, for one that never ended */
    size_t row;       /* from 0. Those of a node, a kind and a row never overlap */
} Stretch;

typedef LIST(Stretch) StretchList;

const char *stretch_kind_name(StretchKind kind);

/* Those that start at one of `starts`, in order. */
StretchList stretches_find(Arena *arena, const Chronicle *chronicle, EntryList starts);
