/* What a replica says of itself, to those who check a cluster. */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

typedef struct ReplicaReport {
    uint64_t range_id;
    uint64_t generation;
    Span span;
    IndexList voters; /* the nodes; one that has lost its disk since it joined is left out */
    size_t member_count;
    bool is_leader;
    bool is_quiet;
    uint64_t applied_index;
    uint64_t digest; /* replicas of a range that have applied the same index must agree */
    uint64_t bytes;
    uint64_t intent_count;
} ReplicaReport;

typedef LIST(ReplicaReport) ReplicaReportList;
