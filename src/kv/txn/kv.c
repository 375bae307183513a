#include "kv/txn/kv.h"

#include "kv/range/operations.h"
#include "kv/range/service.h"
#include "kv/txn/kv_parts.h"

Kv *kv_start(Runtime *runtime, Arena *arena, uint32_t node_count, bool is_founding)
{
    (void)is_founding;
    Store *store = NULL;
    Router *router = NULL;
    ASSERT(!store_open(runtime, arena, &store));
    ASSERT(!range_service_start(runtime, arena, store, node_count, &router));
    Kv *kv = NEW(arena, Kv);
    *kv = (Kv){runtime, router, oracle_start(runtime, arena, router)};
    return kv;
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

/* TXN-9 */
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
    RangeDescriptor *range = NULL;
    TRY(check_in_key_space(arena, key));
    TRY(router_locate(kv->router, arena, key, &range));
    *location = (RangeLocation){range_span(range), range->leaseholder};
    return NULL;
}

void kv_forget_locations(Kv *kv)
{
    router_forget(kv->router, kv_key_space());
}

Error *kv_split(Kv *kv, Arena *arena, Bytes key)
{
    TRY(kv_check_key(arena, key));
    return range_split(kv->router, arena, key);
}

Error *kv_move(Kv *kv, Arena *arena, Bytes key, NodeId to)
{
    TRY(check_in_key_space(arena, key));
    return range_move(kv->router, arena, key, to);
}

bool kv_is_live(const Kv *kv, NodeId node)
{
    return kv && node;
}

Error *kv_outcome(Kv *kv, Arena *arena, TransactionId id, bool *has_committed)
{
    (void)kv;
    (void)id;
    (void)has_committed;
    return error_unsupported(arena, "asking for an outcome");
}

Error *kv_merge(Kv *kv, Arena *arena, Bytes key)
{
    (void)kv;
    (void)key;
    return error_unsupported(arena, "merging ranges");
}

bool kv_is_at_rest(const Kv *kv)
{
    return kv != NULL;
}

ReplicaReportList kv_report_replicas(Kv *kv, Arena *arena, bool with_digests)
{
    (void)kv;
    (void)arena;
    (void)with_digests;
    return (ReplicaReportList){0};
}
