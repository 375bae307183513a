/* What lets a host tell long work from fibers that only spin. */
#pragma once

#include "runtime/runtime.h"

/* Counts since the node last started. */
typedef struct Effort {
    uint64_t turns;    /* of fibers other than daemons */
    uint64_t progress; /* calls of runtime_note_progress */
} Effort;

/* Says that work was done which a retry or a wait would not do. Is no event. Does not yield. */
void runtime_note_progress(Runtime *runtime);

Effort runtime_effort(const Runtime *runtime);
