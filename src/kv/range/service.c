#include "kv/range/service.h"

#include "base/buffer.h"
#include "kv/range/changes.h"
#include "kv/range/cost.h"
#include "kv/store/mvcc.h"
#include "runtime/event.h"
#include "runtime/fault.h"

enum {
    /* In one run of a node. Each adds requests, and so splits, until every row has a range. */
    MAX_FAULT_SPLITS = 32,
    FAULT_SPLIT_ROWS = 8,
};

typedef struct Service {
    Runtime *runtime;
    Store *store;
    Replicas *replicas;
    Changes *changes;
    uint32_t fault_splits;
} Service;

/* One request being served. */
typedef struct Call {
    Service *service;
    Arena *arena;
    const RangeRequest *request;
    RangeResponse *response;
    Bytes first_key;
    const RangeDescriptor *range; /* which holds every key; valid until the call next yields */
} Call;

static Span span_of(const KvSpan *span)
{
    return (Span){bytes_of_field(span->start), bytes_of_field(span->end)};
}

static void answer(const Call *call, Bytes key, Bytes value)
{
    Version version = {.key = key, .value = value, .is_tombstone = !value.data};
    MESSAGE_APPEND(call->arena, call->response, rows, kv_row_new(call->arena, version));
}

static Error *serve_get(const Call *call)
{
    const RangeRequest *request = call->request;
    for (size_t i = 0; i < request->n_rows; i++) {
        Bytes key = bytes_of_field(request->rows[i]->key);
        Bytes value;
        TRY(mvcc_get(call->service->store, call->arena, key, request->timestamp, &value));
        answer(call, (Bytes){0}, value);
    }
    return NULL;
}

static Error *serve_scan(const Call *call)
{
    const RangeRequest *request = call->request;
    bool is_short = fault_fires(call->service->runtime, "range/short-page");
    Page page = {.max_rows = is_short ? 1 : MAX(request->amount, 1), .max_bytes = MESSAGE_BYTES};
    for (size_t i = 0; i < request->n_spans && !page.resume_key.data; i++)
        TRY(mvcc_scan(call->service->store, call->arena, span_of(request->spans[i]),
                      request->timestamp, &page));
    EACH(row, page.rows)
        answer(call, row->key, row->value);
    call->response->resume_key = bytes_to_field(page.resume_key);
    return NULL;
}

static Error *propose_write(const Call *call, KvRow **rows, size_t count)
{
    RangeCommand *command =
        command_new(call->arena, RANGE_COMMAND_KIND__COMMAND_WRITE, call->range);
    command->rows = rows;
    command->n_rows = count;
    return replicas_propose(call->service->replicas, call->arena, command);
}

static Error *serve_write(const Call *call)
{
    TRY(propose_write(call, call->request->rows, call->request->n_rows));
    return changes_split_if_large(call->service->changes, call->arena, call->first_key);
}

static Error *serve_increment(const Call *call)
{
    Bytes stored;
    TRY(mvcc_get(call->service->store, call->arena, call->first_key, UNVERSIONED, &stored));
    uint64_t taken = big_endian_read(stored.data, stored.size);
    if (call->request->amount > INT64_MAX - taken)
        return error_new(call->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a counter has run out of numbers");

    Buffer sum = {.arena = call->arena};
    buffer_append_big_endian(&sum, taken + call->request->amount, sizeof taken);
    answer(call, call->first_key, buffer_bytes(&sum));
    return propose_write(call, call->response->rows, 1);
}

static Error *is_news(const Call *call, const KvRow *address, bool *is_newer)
{
    Bytes stored;
    TRY(mvcc_get(call->service->store, call->arena, bytes_of_field(address->key), UNVERSIONED,
                 &stored));
    *is_newer = true;
    if (!stored.data)
        return NULL;
    RangeDescriptor *known = NULL;
    RangeDescriptor *offered = NULL;
    TRY(range_decode(call->arena, stored, &known));
    TRY(range_decode(call->arena, kv_row_value(address), &offered));
    *is_newer = offered->generation > known->generation;
    return NULL;
}

/* RANGE-4: a range's next change may be published before a repeat of its last. */
static Error *serve_publish(const Call *call)
{
    KvRow **news = NEW_ARRAY(call->arena, KvRow *, call->request->n_rows);
    size_t count = 0;
    for (size_t i = 0; i < call->request->n_rows; i++) {
        bool is_newer = false;
        TRY(is_news(call, call->request->rows[i], &is_newer));
        if (is_newer)
            news[count++] = call->request->rows[i];
    }
    return propose_write(call, news, count);
}

static Error *serve_split(const Call *call)
{
    bool is_held = false;
    TRY(changes_split(call->service->changes, call->arena, call->first_key, &is_held));
    call->response->is_refused = !is_held;
    return NULL;
}

static Error *serve_move(const Call *call)
{
    bool is_held = false;
    TRY(changes_move(call->service->changes, call->arena, call->first_key, call->request->node,
                     &is_held));
    call->response->is_refused = !is_held;
    return NULL;
}

typedef struct Operation {
    Error *(*serve)(const Call *call);
    bool writes;
} Operation;

static const Operation operations[] = {
    [RANGE_OPERATION__RANGE_GET] = {serve_get, false},
    [RANGE_OPERATION__RANGE_SCAN] = {serve_scan, false},
    [RANGE_OPERATION__RANGE_WRITE] = {serve_write, true},
    [RANGE_OPERATION__RANGE_INCREMENT] = {serve_increment, true},
    [RANGE_OPERATION__RANGE_PUBLISH] = {serve_publish, true},
    [RANGE_OPERATION__RANGE_SPLIT] = {serve_split, false},
    [RANGE_OPERATION__RANGE_MOVE] = {serve_move, false},
};

static bool lies_within(const RangeRequest *request, Span bounds)
{
    for (size_t i = 0; i < request->n_rows; i++)
        if (!span_contains(bounds, bytes_of_field(request->rows[i]->key)))
            return false;
    for (size_t i = 0; i < request->n_spans; i++) {
        Span span = span_of(request->spans[i]);
        if (!span_contains(bounds, span.start) || bytes_compare(span.end, bounds.end) > 0)
            return false;
    }
    return true;
}

/* RANGE-6: nothing yields between the check of the bounds and the use of the store. */
static Error *serve_or_refuse(Call *call)
{
    const Operation *operation = &operations[call->request->operation];
    if (operation->writes)
        changes_await_writable(call->service->changes, call->first_key);
    const Replica *replica = replicas_find(call->service->replicas, call->first_key);
    if (!replica || !lies_within(call->request, range_span(&replica->range))) {
        call->response->is_refused = true;
        return NULL;
    }
    call->range = &replica->range;
    return operation->serve(call);
}

/* At the request's middle row, or at one of the first rows of its first span. */
static Error *split_under_request(const Call *call)
{
    Service *service = call->service;
    const RangeRequest *request = call->request;
    Bytes key;
    if (request->n_rows > 0) {
        key = bytes_of_field(request->rows[request->n_rows / 2]->key);
    } else {
        Page page = {.max_bytes = MESSAGE_BYTES};
        page.max_rows = 1 + runtime_choose(service->runtime, "range/split-row", FAULT_SPLIT_ROWS);
        TRY(mvcc_scan(service->store, call->arena, span_of(request->spans[0]), request->timestamp,
                      &page));
        key = page.rows.count > 0 ? LAST(page.rows).key : call->first_key;
    }
    service->fault_splits++;
    bool is_held = false;
    return changes_split(service->changes, call->arena, key, &is_held);
}

/* RANGE-12: the root range is spared, since splits and refusals themselves depend on it. */
static Error *inject_faults(const Call *call)
{
    Service *service = call->service;
    fault_delay(service->runtime, "range/delay");
    if (bytes_compare(call->first_key, bytes_of_text(KV_FIRST_KEY)) < 0)
        return NULL;
    if (service->fault_splits < MAX_FAULT_SPLITS && fault_fires(service->runtime, "range/split"))
        TRY(split_under_request(call));
    call->response->is_refused = fault_fires(service->runtime, "range/refuse");
    return NULL;
}

/* RANGE-3: whoever is refused will ask the root range, so that must be up to date. */
static Error *correct_sender(const Call *call)
{
    Service *service = call->service;
    if (call->response->is_refused) {
        EVENT(service->runtime, "range-refused", BYTES_FIELD("key", call->first_key));
        TRY(changes_settle(service->changes, call->arena));
    }
    const Replica *replica = replicas_find(service->replicas, call->first_key);
    if (replica && replica->range.generation != call->request->generation)
        call->response->range = range_copy(call->arena, &replica->range);
    return NULL;
}

static Error *serve_request(Service *service, Arena *arena, const RangeRequest *request,
                            RangeResponse *response)
{
    if ((size_t)request->operation >= COUNT_OF(operations) ||
        request->n_rows + request->n_spans == 0)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed range request");

    Call call = {service, arena, request, response, .first_key = request_first_key(request)};
    TRY(inject_faults(&call));
    if (!response->is_refused)
        TRY(serve_or_refuse(&call));
    if (operations[request->operation].writes)
        charge_for_rows(service->runtime, request->rows, request->n_rows);
    else
        charge_for_rows(service->runtime, response->rows, response->n_rows);
    return correct_sender(&call);
}

static Error *serve_batch(void *service, Arena *arena, const void *request, void *response)
{
    const RangeBatch *batch = request;
    RangeBatchResponse *reply = response;
    for (size_t i = 0; i < batch->n_requests; i++) {
        MESSAGE_APPEND(arena, reply, responses, NEW_MESSAGE(arena, range_response));
        TRY(serve_request(service, arena, batch->requests[i], reply->responses[i]));
    }
    return NULL;
}

Error *range_service_start(Runtime *runtime, Arena *arena, Store *store, uint32_t node_count,
                           Router **router)
{
    Service *service = NEW(arena, Service);
    *service = (Service){.runtime = runtime, .store = store};
    TRY(replicas_open(runtime, arena, store, &service->replicas));
    *router = router_create(runtime, arena, serve_batch, service);
    service->changes = changes_start(arena, service->replicas, *router, node_count);
    rpc_serve(runtime, &range_batch_method, serve_batch, service);
    return NULL;
}
