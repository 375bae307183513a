/* What each kind of fault does when it begins and ends. */
#pragma once

#include "host/sim/cluster.h"

typedef struct FaultTraits {
    const char *name;

    /*
     * For each of the fault's nodes. Returns whether it had an effect. NULL if the fault does
     * nothing until a frame, some I/O or a point meets it.
     */
    bool (*begin)(Injection *injection, Machine *machine);

    /* For each of its nodes, once it is no longer in force there. May be NULL. */
    void (*end)(Machine *machine);

    bool is_instant;   /* it ends as it begins */
    bool has_peers;    /* it lies between nodes */
    bool splits_nodes; /* into two sides, `nodes` and `peers` */
    bool disables;     /* its victims can be of no use meanwhile */
} FaultTraits;

const FaultTraits *fault_traits(FaultKind kind);

/* Restarts the node if it is down, unless a fault that is in force keeps it so. */
void machine_restart_if_free(Machine *machine);
