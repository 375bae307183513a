#include "kv/txn/kv.h"

#include "kv/range/operations.h"
#include "kv/range/service.h"
#include "kv/txn/kv_parts.h"

Error *kv_start(Runtime *runtime, Arena *arena, uint32_t node_count, Kv **kv)
{
    Store *store = NULL;
    Router *router = NULL;
    TRY(store_open(runtime, arena, &store));
    TRY(range_service_start(runtime, arena, store, node_count, &router));
    *kv = NEW(arena, Kv);
    **kv = (Kv){runtime, router, oracle_start(runtime, arena, router)};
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
