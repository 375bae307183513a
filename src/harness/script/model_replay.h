/* Judges concurrent clients by replaying their transactions in the model. See spec/histories.md. */
#pragma once

#include "harness/model/model.h"
#include "harness/script/workload.h"

typedef struct Replay {
    const Anomaly *anomaly; /* or NULL */
    RulingCounts rulings;
    uint64_t checked_work; /* statements that were checked, other than BEGIN and its ends */
} Replay;

/* Leaves the model as the clients have left the database. The runtime only lends a stack. */
Replay model_replay(Model *model, Runtime *runtime, Arena *arena, const ClientLog *log);

/* Whether it may build a unique index online, which refuses writes before it exists (BUILD-4). */
bool sql_may_build_unique_index(const char *sql);

/* What the model is told of an error that it cannot foresee. */
extern const Error unforeseeable_error;
