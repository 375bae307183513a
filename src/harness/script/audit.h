/* Asks the oracles about a cluster: now and then during a run, and in full at its end. */
#pragma once

#include "harness/script/cluster.h"
#include "harness/script/script.h"

typedef struct Audit {
    Cluster *cluster;
    uint64_t record_count;
    uint64_t drop_count;
} Audit;

/* Mostly does nothing. No transaction may be open. A violation is of class XX. */
Error *audit_before(Audit *audit, Arena *arena, const Record *record);

/* Holds every index to its table, at one snapshot. A mismatch is of class XX. */
Error *audit_indexes(Cluster *cluster, Arena *arena, uint64_t label);

/* The cluster must be healed, and every client closed. */
Error *audit_at_end(Cluster *cluster, Arena *arena);

/* Of a cluster that has settled, and whose sessions are closed. */
Error *audit_memory(const Cluster *cluster, Arena *arena);
