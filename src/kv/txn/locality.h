/* Where a transaction's reads will be served, so that a reader can ask the nodes side by side. */
#pragma once

#include "kv/txn/transaction.h"

typedef struct NodeSpans {
    NodeId node;
    SpanList spans;
} NodeSpans;

typedef LIST(NodeSpans) NodeSpansList;

/*
 * Groups sorted spans, whole and in order, by the node that is believed to serve the start of each.
 * The groups are in `arena`, and borrow the keys. A stale belief costs time, never rows.
 */
Error *transaction_group_by_node(const Transaction *transaction, Arena *arena, SpanList spans,
                                 NodeSpansList *groups);
