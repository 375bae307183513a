/* A simulated cluster with a Kv on each node, and a plain array that says what it should hold. */
#pragma once

#include "base/map.h"
#include "base/random.h"
#include "host/sim/faults.h"
#include "host/sim/simulator_fixture.h"
#include "kv/txn/kv.h"

enum {
    KV_RIG_MOST_NODES = 12
};

typedef struct KvRig {
    Arena *arena;
    Simulator *simulator;
    uint32_t node_count;
    RandomStream random;
    Kv *kvs[KV_RIG_MOST_NODES + 1]; /* by node; NULL while it is down */
    Map event_counts;               /* see kv_rig_events */
    Bytes *model;                   /* the value of each numbered key; NULL data if it is absent */
    size_t key_count;
    void *context; /* the test's own */
} KvRig;

/* Where a step runs. The arena ends with the step. */
typedef struct KvSite {
    KvRig *rig;
    Runtime *runtime;
    Kv *kv;
    Arena *arena;
} KvSite;

typedef void KvStep(const KvSite *site);

/* Without faults, the knobs have their defaults. With them, only fault points fire at first. */
KvRig *kv_rig_start(Arena *arena, uint64_t seed, uint32_t node_count, FaultLevel faults,
                    size_t key_count);

/* Heals the cluster, and checks that it comes to rest with whole ranges whose replicas agree. */
void kv_rig_stop(KvRig *rig);

void kv_rig_run(KvRig *rig, NodeId node, KvStep *step);

/* The step goes on while later ones run, until it is awaited. It is lost if its node crashes. */
Job *kv_rig_spawn(KvRig *rig, NodeId node, KvStep *step);
void kv_rig_await(KvRig *rig, Job *job);

/* Until every node that is up is at rest. */
void kv_rig_settle(KvRig *rig);
void kv_rig_wait(KvRig *rig, Nanoseconds duration);

/* Until it is ended. */
Injection *kv_rig_inject(KvRig *rig, FaultKind kind, NodeSet nodes);

/* How many events of this kind there have been; for a fault, give the name of its point. */
size_t kv_rig_events(const KvRig *rig, const char *kind);

/* The node's replicas, with their digests. */
ReplicaReportList kv_rig_replicas(KvRig *rig, NodeId node);

size_t kv_rig_below(KvRig *rig, size_t bound);
NodeId kv_rig_any_node(KvRig *rig);

/* Keys are in the order of their numbers. */
Bytes numbered_key(Arena *arena, size_t number);
Span numbered_span(Arena *arena, size_t first, size_t end);

Transaction *site_begin(const KvSite *site);
RangeLocation site_locate(const KvSite *site, size_t number);
void site_split(const KvSite *site, size_t number);
void site_move(const KvSite *site, size_t number, NodeId node);

/* Steps. The first commits a new value for every key; the second reads them all, both ways. */
void write_every_key(const KvSite *site);
void check_every_key(const KvSite *site);

/* Holds random scans and gets of the transaction to `model`. */
void check_random_reads(const KvSite *site, Transaction *transaction, const Bytes *model);
