/*
 * A cluster that runs hand-wired flows of toy processors, so that the flow layer is tested by
 * itself. Rows have two bigints: a number, and the id of the processor that made or tagged it.
 */
#pragma once

#include "dist/flow/flow_service.h"
#include "host/sim/simulator_fixture.h"

enum {
    RIG_NODES = 3,
    RIG_GATEWAY = 1,
};

typedef enum ToyKind {
    TOY_NUMBERS, /* makes `count` numbers: 0 and upwards, each `repeat` + 1 times */
    TOY_PASS,    /* passes on its input; only the first `count` batches, if that is not 0 */
    TOY_TAG,     /* passes on its input, marked with its own id */
} ToyKind;

typedef struct Toy {
    ToyKind kind;
    int64_t count;
    int64_t repeat;
    bool fails_at_end; /* with 22012 */
    Nanoseconds pause; /* before each batch */
    int64_t batches;   /* made so far: one row each */
    bool saw_error;    /* from its input */
    NodeId node;
    ProcessorSpec *spec;
} Toy;

typedef struct RigEvent {
    const char *kind;
    NodeId node;
    Nanoseconds time;
    int64_t flow;
    int64_t stream;
} RigEvent;

typedef struct Rig {
    Arena *arena;
    Simulator *simulator;
    Runtime *runtimes[RIG_NODES + 1];
    Kv *kvs[RIG_NODES + 1];
    FlowService *services[RIG_NODES + 1];
    LIST(Toy *) toys;
    FlowSpecList flows;
    uint32_t stream_count;
    LIST(RigEvent) events;
    bool only_reads; /* so that no flow need report its reads */
    BatchBuilder result;
    void (*on_batch)(const struct Rig *rig); /* called before each batch is added to the result */
} Rig;

/* One rig exists at a time. Its channels are two batches deep. */
Rig *rig_start(Arena *arena, uint64_t seed, FaultLevel faults);

void rig_restart(Rig *rig, NodeId node);

/* Checks that the cluster comes to rest and holds nothing, and destroys it. */
void rig_stop(Rig *rig);

Toy *rig_add(Rig *rig, NodeId node, Toy toy);

/* A toy with several outputs hashes on the number. `to` gets all its streams as one input. */
void rig_connect(Rig *rig, Toy *from, Toy *to);
void rig_merge_by_number(Rig *rig, Toy *toy);

/* A copy of `producer` on every node, all feeding the returned toy on the gateway. */
Toy *rig_add_fan_in(Rig *rig, Toy producer, Toy consumer);

/* A producer on every node, hashing to a tagger on every node, all feeding the gateway. */
Toy *rig_add_shuffle(Rig *rig, Toy producer, bool is_ordered);

/* Runs the flows, with `last` giving the result. */
Error *rig_run(Rig *rig, Toy *last);

/* The first such event, or NULL. */
const RigEvent *rig_find(const Rig *rig, const char *kind, NodeId node);
