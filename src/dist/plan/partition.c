#include "dist/plan/partition.h"

#include "dist/flow/flow_service.h"
#include "runtime/event.h"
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

/* The part of a span that lies in one range. */
typedef struct Piece {
    Span span;
    NodeId leaseholder;
    bool is_first; /* of its span */
} Piece;

typedef LIST(Piece) PieceList;

static Error *cut_span(ClusterView view, Arena *arena, Span rest, PieceList *pieces)
{
    for (bool is_first = true; !span_is_empty(rest); is_first = false) {
        RangeLocation range;
        TRY(view.locate(view.context, arena, rest.start, &range));
        ASSERT(span_contains(range.span, rest.start));
        APPEND(arena, pieces, {span_intersection(rest, range.span), range.leaseholder, is_first});
        rest.start = LAST(*pieces).span.end;
    }
    return NULL;
}

static void note_partitions(Runtime *gateway, const Kv *kv, SpanList spans,
                            PartitionList partitions)
{
    EACH(span, spans)
        EVENT(gateway, "span-requested", NUMBER_FIELD("number", span - spans.items + 1),
              BYTES_FIELD("start", span->start), BYTES_FIELD("end", span->end));
    EACH(partition, partitions) {
        EACH(span, partition->spans)
            EVENT(gateway, "span-assigned", BYTES_FIELD("start", span->start),
                  BYTES_FIELD("end", span->end), NUMBER_FIELD("to", partition->node));
    }
    if (spans.count > 0)
        EVENT(gateway, "spans-partitioned",
              NUMBER_FIELD("version", kv_traits_of(kv, runtime_node(gateway)).flow_version));
}

/* PLAN-4: readers are chosen after the last look-up, so that all rest on one view of the nodes. */
Error *partition_by_view(ClusterView view, Arena *arena, SpanList spans, PartitionList *partitions)
{
    PieceList pieces = {0};
    EACH(span, spans)
        TRY(cut_span(view, arena, *span, &pieces));

    *partitions = (PartitionList){0};
    NodeId previous_node = 0;
    EACH(piece, pieces) {
        NodeId node = view.choose_reader(view.context, piece->leaseholder);
        SpanList *own = spans_of_node(arena, partitions, node);
        if (!piece->is_first && node == previous_node && own->count > 0)
            LAST(*own).end = piece->span.end;
        else
            APPEND(arena, own, piece->span);
        previous_node = node;
    }
    return NULL;
}

typedef struct OwnView {
    Runtime *gateway;
    Kv *kv;
} OwnView;

static Error *locate(void *context, Arena *arena, Bytes key, RangeLocation *range)
{
    return kv_locate(((const OwnView *)context)->kv, arena, key, range);
}

/* PLAN-19 */
static NodeId choose_reader(void *context, NodeId leaseholder)
{
    const OwnView *view = context;
    NodeId gateway = runtime_node(view->gateway);
    if (!flow_can_run_on(view->kv, gateway, leaseholder) ||
        fault_fires(view->gateway, "planner/read-on-gateway"))
        return gateway;
    return leaseholder;
}

Error *partition_spans(Runtime *gateway, Kv *kv, Arena *arena, SpanList spans,
                       PartitionList *partitions)
{
    OwnView own = {gateway, kv};
    TRY(partition_by_view((ClusterView){locate, choose_reader, &own}, arena, spans, partitions));
    note_partitions(gateway, kv, spans, *partitions);
    return NULL;
}
