#include "kv/txn/locality.h"

#include "kv/txn/kv.h"
#include "kv/txn/kv_parts.h"

static SpanList *spans_of_node(Arena *arena, NodeSpansList *groups, NodeId node)
{
    EACH(group, *groups) {
        if (group->node == node)
            return &group->spans;
    }
    APPEND(arena, groups, {.node = node});
    return &LAST(*groups).spans;
}

Error *transaction_group_by_node(const Transaction *transaction, Arena *arena, SpanList spans,
                                 NodeSpansList *groups)
{
    *groups = (NodeSpansList){0};
    for (size_t next = 0; next < spans.count;) {
        RangeLocation range;
        TRY(kv_locate(transaction->kv, arena, spans.items[next].start, &range));
        SpanList *group = spans_of_node(arena, groups, range.leaseholder);
        do
            APPEND(arena, group, spans.items[next]);
        while (++next < spans.count && span_contains(range.span, spans.items[next].start));
    }
    return NULL;
}
