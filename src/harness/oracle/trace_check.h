/* Holds another engine's trace to the invariants, and says of each how far it could. */
#pragma once

#include "harness/oracle/foreign_trace.h"

typedef struct InvariantVerdict {
    int invariant;
    uint64_t event_count;     /* on which it was checked */
    TextList lacks;           /* for the parts of it that were not; never empty if none was */
    const char *violation;    /* where and what, or NULL */
    uint64_t violation_order; /* the earliest has the least */
    bool is_violated_at_rest;
} InvariantVerdict;

typedef LIST(InvariantVerdict) InvariantVerdictList;

/* One for each invariant that events can show, in order and in the trace's arena. */
InvariantVerdictList trace_check(const ForeignTrace *trace, bool ends_at_rest);
