/* Shares out a scan among the nodes that hold its ranges. */
#pragma once

#include "kv/txn/kv.h"

typedef struct Partition {
    NodeId node;
    SpanList spans;
} Partition;

typedef LIST(Partition) PartitionList;

/* The partitions cover exactly `spans`, which are sorted and disjoint, as are each one's own. */
Error *partition_spans(Runtime *gateway, Kv *kv, Arena *arena, SpanList spans,
                       PartitionList *partitions);
