/* How a node comes to be part of a cluster. */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

enum {
    MOST_CLUSTER_NODES = 255,
    MOST_ADDRESS_BYTES = 300,
    MOST_TOKEN_BYTES = 64,
};

/*
 * What a node is told as it starts, on top of what its store knows. All of it is borrowed, and it
 * does no harm to repeat it at a later start on the same store.
 *
 *   the first node of a cluster that grows   {.address, .node_count = 1, .is_founding, .balances}
 *   a node that has been admitted            {.address, .roster}
 *   either, again from its store             {.address}
 *   each node of a cluster of fixed size     {.node_count}, and at first .is_founding
 */
typedef struct NodeOrigin {
    const char *address; /* where peers reach it, which is announced if it is new; may be NULL */
    uint32_t node_count; /* that founded the cluster together */
    bool is_founding;    /* if its store is new, it creates the first ranges */
    bool balances;       /* those, and all that split off them, spread over the nodes */
    Bytes roster;        /* of its Admission */
} NodeOrigin;

typedef struct Admission {
    NodeId node;
    Bytes roster;
} Admission;
