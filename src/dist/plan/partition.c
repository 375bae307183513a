#include "dist/plan/partition.h"

#include "dist/flow/flow_service.h"
#include "runtime/fault.h"

static SpanList *spans_of_node(Arena *arena, PartitionList *partitions, NodeId node)
{
    EACH(partition, *partitions) {
        if (partition->node == node)
            return &partition->spans;
    }
    APPEND(arena, partitions, {.node = node});
    return &LAST(*partitions).spans;
}

/* PLAN-19 */
static NodeId reader_of(Runtime *gateway, const Kv *kv, NodeId leaseholder)
{
    if (!flow_can_run_on(kv, runtime_node(gateway), leaseholder) ||
        fault_fires(gateway, "planner/read-on-gateway"))
        return runtime_node(gateway);
    return leaseholder;
}

/* PLAN-4 */
static Error *partition_span(Runtime *gateway, Kv *kv, Arena *arena, Span rest,
                             PartitionList *partitions)
{
    NodeId previous_node = 0;
    while (!span_is_empty(rest)) {
        RangeLocation range;
        TRY(kv_locate(kv, arena, rest.start, &range));
        ASSERT(span_contains(range.span, rest.start));

        Span piece = span_intersection(rest, range.span);
        NodeId node = reader_of(gateway, kv, range.leaseholder);
        SpanList *spans = spans_of_node(arena, partitions, node);
        if (node == previous_node && spans->count > 0)
            LAST(*spans).end = piece.end;
        else
            APPEND(arena, spans, piece);
        previous_node = node;
        rest.start = piece.end;
    }
    return NULL;
}

Error *partition_spans(Runtime *gateway, Kv *kv, Arena *arena, SpanList spans,
                       PartitionList *partitions)
{
    *partitions = (PartitionList){0};
    EACH(span, spans)
        TRY(partition_span(gateway, kv, arena, *span, partitions));
    return NULL;
}
