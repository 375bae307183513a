/* The faults that are in force, as the network, the disks and the seed consult them. */
#pragma once

#include "host/sim/cluster.h"

struct Injection {
    Simulator *simulator;
    Fault fault;    /* whose sets, once it has begun, hold exactly the nodes that it applies to */
    uint64_t key;   /* for what the fault leaves to the seed */
    uint64_t fiber; /* the number of the one that it suspends, or 0 */
    TAILQ_ENTRY(Injection) in_force;
    Alarm expiry;
    LIST(Trigger *) enders;

    int64_t firing_count; /* of a point */

    bool is_seeded;
    bool has_begun;
    bool has_struck;
    bool has_ended;
};

/* What a fault could apply to. */
typedef struct Target {
    FaultKind kind;
    NodeId node;
    NodeId peer;      /* 0 for kinds that have no peers */
    const char *name; /* of a method or a point */
} Target;

static inline bool faults_are_in_force(const Simulator *simulator)
{
    return !TAILQ_EMPTY(&simulator->in_force);
}

/* Of those in force that apply, the oldest with the greatest amount. NULL if there is none. */
Injection *injection_find(const Simulator *simulator, Target target);

/* The same, for a caller that gives the fault its effect: it is traced and counted, once. */
Injection *injection_strike(Simulator *simulator, Target target);

Injection *injection_begin_seeded(Simulator *simulator, const Fault *fault, uint64_t key);

/* Ends the node's faults of the kind, and leaves them in force on any other node. */
void injections_release(Machine *machine, FaultKind kind);

/* The nodes that bear the fault. Of a fault between two sets, that is the smaller set. */
NodeSet fault_victims(const Fault *fault);

void faults_count(Simulator *simulator, FaultKind kind, NodeSet victims);

/* Traces and counts what a crash has done to so many writes. */
void faults_note_consequence(Machine *machine, FaultKind kind, size_t write_count);

/* Starts a new line for each fault that is in force. */
void faults_describe(const Simulator *simulator, Buffer *report);
