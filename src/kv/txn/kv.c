#include "kv/txn/kv.h"

#include "kv/range/admission.h"
#include "kv/txn/coordinator.h"
#include "kv/txn/janitor.h"
#include "kv/txn/record.h"
#include "kv/txn/timing.h"

Kv *kv_start(Runtime *runtime, Arena *arena, const NodeOrigin *origin)
{
    Ranges *ranges = ranges_start(runtime, arena, origin);
    Kv *kv = NEW(arena, Kv);
    *kv = (Kv){runtime, ranges, ranges_router(ranges), .liveness = ranges_liveness(ranges)};
    coordinators_start(kv);
    janitor_start(kv);
    return kv;
}

Error *kv_admit(Kv *kv, Arena *arena, Bytes token, const char *address, Admission *admission)
{
    return ranges_admit(kv->ranges, arena, token, address, admission);
}

bool kv_is_live(const Kv *kv, NodeId node)
{
    return liveness_is_live(kv->liveness, node);
}

uint32_t kv_node_count(const Kv *kv)
{
    return liveness_node_count(kv->liveness);
}

bool kv_may_have_node(const Kv *kv, NodeId node)
{
    bool can_grow = roster_stamp(ranges_roster(kv->ranges)) != 0;
    return node >= 1 && node <= (can_grow ? MOST_CLUSTER_NODES : kv_node_count(kv));
}

NodeTraits kv_traits_of(const Kv *kv, NodeId node)
{
    return liveness_traits_of(kv->liveness, node);
}

void kv_announce(Kv *kv, NodeTraits traits)
{
    liveness_announce(kv->liveness, traits);
}

bool kv_has_lease_to_give(const Kv *kv)
{
    return ranges_have_lease_to_give(kv->ranges);
}

/* TXN-9 */
Error *kv_commit_timestamp(Kv *kv, Arena *arena, TransactionId id, uint64_t *timestamp)
{
    Fate fate;
    TRY(record_decide(kv, arena, id_bytes(&id), 0, &fate));
    if (fate.is_forgotten)
        return error_new(arena, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN,
                         "the transaction is too old for its outcome to be known");
    *timestamp = fate.commit_timestamp;
    return NULL;
}

Span kv_key_space(void)
{
    return (Span){bytes_of_text(KV_FIRST_KEY), bytes_of_text(KV_END_KEY)};
}

static Error *check_in_key_space(Arena *arena, Bytes key)
{
    if (span_contains(kv_key_space(), key))
        return NULL;
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "key is outside the key space");
}

/* TXN-16 */
Error *kv_check_key(Arena *arena, Bytes key)
{
    if (key.size > KV_MAX_KEY_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "key size %zu exceeds the maximum of %d bytes", key.size,
                         KV_MAX_KEY_BYTES);
    return check_in_key_space(arena, key);
}

Error *kv_locate(Kv *kv, Arena *arena, Bytes key, RangeLocation *location)
{
    Route route;
    TRY(check_in_key_space(arena, key));
    TRY(router_locate(kv->router, arena, key, &route));
    *location = (RangeLocation){range_span(route.range), route.node};
    return NULL;
}

void kv_learn_locations(Kv *kv, const MisplannedRanges *ranges)
{
    for (size_t i = 0; i < ranges->n_ranges; i++) {
        const MisplannedRange *found = ranges->ranges[i];
        if (found->range && found->range->members)
            router_remember_route(kv->router, (Route){found->range, found->leaseholder});
    }
}

void kv_forget_locations(Kv *kv)
{
    router_forget(kv->router, kv_key_space());
}

static Error *administer(Kv *kv, Arena *arena, RangeOperation operation, Bytes key, uint64_t amount,
                         RangeDescriptor **range)
{
    RangeRequest *request = request_for_key(arena, operation, key);
    request->amount = amount;
    RangeResponse *response = NULL;
    TRY(router_ask(kv->router, arena, request, &response));
    *range = response->range;
    return NULL;
}

Error *kv_split(Kv *kv, Arena *arena, Bytes key)
{
    RangeDescriptor *range = NULL;
    TRY(kv_check_key(arena, key));
    return administer(kv, arena, RANGE_OPERATION__RANGE_SPLIT, key, 0, &range);
}

/* The first request, which ends no range, finds the one that holds the key now. */
Error *kv_merge(Kv *kv, Arena *arena, Bytes key)
{
    RangeDescriptor *range = NULL;
    TRY(check_in_key_space(arena, key));
    TRY(administer(kv, arena, RANGE_OPERATION__RANGE_MERGE, key, 0, &range));
    return administer(kv, arena, RANGE_OPERATION__RANGE_MERGE, bytes_of_field(range->start),
                      range->id, &range);
}

Error *kv_merge_span(Kv *kv, Arena *arena, Span span)
{
    for (Span rest = span; !span_is_empty(rest);) {
        RangeDescriptor *range = NULL;
        TRY(check_in_key_space(arena, rest.start));
        TRY(administer(kv, arena, RANGE_OPERATION__RANGE_MERGE, rest.start, 0, &range));
        Span found = range_span(range);
        if (span_contains(span, found.start))
            TRY(administer(kv, arena, RANGE_OPERATION__RANGE_MERGE, found.start, range->id,
                           &range));
        rest.start = found.end;
    }
    return NULL;
}

Error *kv_move_span(Kv *kv, Arena *arena, Span span, NodeId to)
{
    if (to > kv_node_count(kv) && kv_may_have_node(kv, to))
        TRY(ranges_read_roster(kv->ranges, arena)); /* ROSTER-3 */
    if (to < 1 || to > kv_node_count(kv))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "there is no node %u", to);
    while (!span_is_empty(span)) {
        RangeDescriptor *range = NULL;
        TRY(check_in_key_space(arena, span.start));
        TRY(administer(kv, arena, RANGE_OPERATION__RANGE_MOVE, span.start, to, &range));
        span.start = bytes_of_field(range->end);
    }
    return NULL;
}

Error *kv_move(Kv *kv, Arena *arena, Bytes key, NodeId to)
{
    return kv_move_span(kv, arena, (Span){key, bytes_successor(arena, key)}, to);
}

bool kv_is_at_rest(const Kv *kv)
{
    return !kv->oldest && !kv->is_recovering && ranges_are_at_rest(kv->ranges);
}

ReplicaReportList kv_report_replicas(Kv *kv, Arena *arena, bool with_digests)
{
    return ranges_report(kv->ranges, arena, with_digests);
}
