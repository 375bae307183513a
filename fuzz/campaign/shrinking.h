/* The shrinker in a worker, which may be stopped at any moment and still leaves its best text. */
#pragma once

#include "fuzz/campaign/trial.h"

typedef struct Shrinking {
    const Trial *trial;   /* that has failed */
    Nanoseconds deadline; /* in real time */
    size_t job_count;
} Shrinking;

Error *shrinking_start(Arena *arena, Shrinking *shrinking, Worker *worker,
                       const WorkerSignals *signals);

/* Once the worker has ended. Empty if it got nowhere. `*is_complete` unless it was cut short. */
Bytes shrinking_collect(Arena *arena, const Worker *worker, bool *is_complete);
