/* A simulated cluster with a Kv on each node, and a plain array that says what it should hold. */
#pragma once

#include "base/map.h"
#include "base/random.h"
#include "host/sim/simulator_fixture.h"
#include "kv/txn/kv.h"

enum {
    KV_RIG_NODES = 4
};

typedef struct KvRig {
    Arena *arena;
    Simulator *simulator;
    RandomStream random;
    Kv *kvs[KV_RIG_NODES + 1]; /* by node */
    Map event_counts;          /* see kv_rig_events */
    Bytes *model;              /* the value of each numbered key; NULL data if it is absent */
    size_t key_count;
} KvRig;

/* Where a step runs. The arena ends with the step. */
typedef struct Gateway {
    KvRig *rig;
    Runtime *runtime;
    Kv *kv;
    Arena *arena;
} Gateway;

typedef void KvStep(const Gateway *gateway);

/* Knobs are the seed's, and so are faults. Stopping checks that the cluster comes to rest. */
KvRig *kv_rig_start(Arena *arena, uint64_t seed, FaultLevel faults, size_t key_count);
void kv_rig_stop(KvRig *rig);

/* Crashes the node and starts it again. */
void kv_rig_restart(KvRig *rig, NodeId node);

void kv_rig_run(KvRig *rig, NodeId node, KvStep *step);

/* The step goes on while later ones run. */
void kv_rig_spawn(KvRig *rig, NodeId node, KvStep *step);
void kv_rig_settle(KvRig *rig);

/* How many events of this kind there have been; for a fault, give the name of its point. */
size_t kv_rig_events(const KvRig *rig, const char *kind);

size_t kv_rig_below(KvRig *rig, size_t bound);
NodeId kv_rig_any_node(KvRig *rig);

/* Keys are in the order of their numbers. */
Bytes numbered_key(Arena *arena, size_t number);
Span numbered_span(Arena *arena, size_t first, size_t end);

Transaction *gateway_begin(const Gateway *gateway);

/* Steps. The first commits a new value for every key; the second reads them all, both ways. */
void write_every_key(const Gateway *gateway);
void check_every_key(const Gateway *gateway);

/* Holds random scans and gets of the transaction to `model`. */
void check_random_reads(const Gateway *gateway, Transaction *transaction, const Bytes *model);
