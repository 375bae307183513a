/* The shrinker in a worker, which may be stopped at any moment and still leaves its best text. */
#pragma once

#include "fuzz/campaign/trial.h"
#include "fuzz/shrink/shrink.h"

typedef struct Shrinking {
    const Trial *trial;   /* that has failed */
    Nanoseconds deadline; /* in real time */
    size_t job_count;
    Berth *berth; /* if the plan has a remote */
} Shrinking;

Error *shrinking_start(Arena *arena, Shrinking *shrinking, Worker *worker,
                       const WorkerSignals *signals);

/* Once the worker has ended. It has no signature, and no text if the shrinker got nowhere. */
Shrunk shrinking_collect(Arena *arena, const Worker *worker);
