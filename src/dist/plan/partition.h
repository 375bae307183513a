/* Shares out a scan among the nodes that hold its ranges. */
#pragma once

#include "kv/txn/kv.h"

typedef struct Partition {
    NodeId node;
    SpanList spans;
} Partition;

typedef LIST(Partition) PartitionList;

/* What a gateway believes of the cluster. */
typedef struct ClusterView {
    Error *(*locate)(void *context, Arena *arena, Bytes key, RangeLocation *range); /* may yield */
    NodeId (*choose_reader)(void *context, NodeId leaseholder);
    void *context;
} ClusterView;

/* The partitions cover exactly `spans`, which are sorted and disjoint, as are each one's own. */
Error *partition_by_view(ClusterView view, Arena *arena, SpanList spans, PartitionList *partitions);

/* The same by the gateway's own view, with events. */
Error *partition_spans(Runtime *gateway, Kv *kv, Arena *arena, SpanList spans,
                       PartitionList *partitions);
