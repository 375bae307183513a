#include "kv/txn/oracle.h"

#include "base/buffer.h"
#include "kv/range/operations.h"
#include "proto/transaction.pb-c.h"
#include "runtime/event.h"
#include "runtime/fiber.h"

#define RESERVED_KEY CLUSTER_PREFIX "timestamp"
#define CATALOG_VERSION_KEY CLUSTER_PREFIX "version"

enum {
    WINDOW_TIMESTAMPS = 1 << 16
};

static const RpcMethod timestamp_method = {"timestamp", &timestamp_request__descriptor,
                                           &timestamp_response__descriptor};

struct Oracle {
    Runtime *runtime;
    Router *router;
    Timestamp next;
    Timestamp window_end;
    Timestamp catalog_version; /* known once there has been a window */
    bool is_busy;
    Condition released;
};

/* TXN-2: a restart abandons what is left of the window, so timestamps never repeat. */
static Error *reserve_window(Oracle *oracle, Arena *arena)
{
    Bytes key = bytes_of_text(CATALOG_VERSION_KEY);
    Bytes version;
    TRY(range_get(oracle->router, arena, UNVERSIONED, &key, 1, &version));
    oracle->catalog_version = big_endian_read(version.data, version.size);

    TRY(range_take_numbers(oracle->router, arena, bytes_of_text(RESERVED_KEY), WINDOW_TIMESTAMPS,
                           &oracle->next));
    oracle->window_end = oracle->next + WINDOW_TIMESTAMPS;
    EVENT(oracle->runtime, "timestamps-reserved", NUMBER_FIELD("first", oracle->next));
    return NULL;
}

/* TXN-3 */
static Error *set_catalog_version(Oracle *oracle, Arena *arena, Timestamp version)
{
    Buffer value = {.arena = arena};
    buffer_append_big_endian(&value, version, sizeof version);
    KvRow *row = kv_row_new(
        arena, (Version){.key = bytes_of_text(CATALOG_VERSION_KEY), .value = buffer_bytes(&value)});
    TRY(range_write(oracle->router, arena, (KvRowList){&row, .count = 1}));
    oracle->catalog_version = version;
    return NULL;
}

static Error *next_moment(Oracle *oracle, Arena *arena, bool changes_catalog, Moment *moment)
{
    if (oracle->next == oracle->window_end)
        TRY(reserve_window(oracle, arena));
    moment->timestamp = oracle->next++;
    if (changes_catalog)
        TRY(set_catalog_version(oracle, arena, moment->timestamp));
    moment->catalog_version = oracle->catalog_version;
    return NULL;
}

/* One at a time, so that no timestamp goes out with a catalog version that it has overtaken. */
static Error *answer_in_turn(Oracle *oracle, Arena *arena, bool changes_catalog, Moment *moment)
{
    while (oracle->is_busy)
        condition_wait(oracle->runtime, &oracle->released, "the timestamp oracle");
    oracle->is_busy = true;
    Error *error = next_moment(oracle, arena, changes_catalog, moment);
    oracle->is_busy = false;
    condition_broadcast(oracle->runtime, &oracle->released);
    return error;
}

static Error *serve_timestamp(void *oracle, Arena *arena, const void *request, void *response)
{
    const TimestampRequest *asked = request;
    TimestampResponse *reply = response;
    Moment moment;
    TRY(answer_in_turn(oracle, arena, asked->changes_catalog, &moment));
    reply->timestamp = moment.timestamp;
    reply->catalog_version = moment.catalog_version;
    return NULL;
}

Oracle *oracle_start(Runtime *runtime, Arena *arena, Router *router)
{
    Oracle *oracle = NEW(arena, Oracle);
    *oracle = (Oracle){.runtime = runtime, .router = router};
    if (runtime_node(runtime) == ROOT_NODE)
        rpc_serve(runtime, &timestamp_method, serve_timestamp, oracle);
    return oracle;
}

Error *oracle_ask(Oracle *oracle, Arena *arena, bool changes_catalog, Moment *moment)
{
    if (runtime_node(oracle->runtime) == ROOT_NODE)
        return answer_in_turn(oracle, arena, changes_catalog, moment);

    TimestampRequest request = TIMESTAMP_REQUEST__INIT;
    request.changes_catalog = changes_catalog;
    TimestampResponse *reply = NULL;
    TRY(rpc_call(oracle->runtime, arena, ROOT_NODE, &timestamp_method, &request, (void **)&reply));
    *moment = (Moment){reply->timestamp, reply->catalog_version};
    return NULL;
}
