#include "kv/txn/record.h"

#include "base/sort.h"

enum {
    KEYS_PER_RESOLUTION = 4096
};

Bytes record_key_of(Arena *arena, Bytes id)
{
    return bytes_join(arena, bytes_of_text(RECORD_PREFIX), id);
}

/* TXN-9 */
Error *record_decide(Kv *kv, Arena *arena, Bytes id, Timestamp timestamp, Fate *fate)
{
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_DECIDE, record_key_of(arena, id));
    request->rows[0]->value = bytes_to_field(number_key(arena, "", timestamp));
    request->timestamp = transaction_snapshot_of(id);
    RangeResponse *response = NULL;
    bool has_lost_call = false;
    TRY(router_ask_noting_loss(kv->router, arena, request, &response, &has_lost_call));

    const Findings *findings = response->findings;
    bool was_written = findings->n_rows > 0;
    *fate =
        (Fate){.is_forgotten = findings->is_outdated, .is_repeat = has_lost_call && was_written};
    if (!fate->is_forgotten)
        fate->commit_timestamp =
            was_written ? number_of(kv_row_value(findings->rows[0])) : timestamp;
    return NULL;
}

Span records_below(Arena *arena, Timestamp timestamp)
{
    return (Span){bytes_of_text(RECORD_PREFIX), number_key(arena, RECORD_PREFIX, timestamp)};
}

static int compare_keys(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(*(const Bytes *)left, *(const Bytes *)right);
}

static RangeRequest resolution(Arena *arena, Bytes id, Fate fate)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_RESOLVE;
    request.view = NEW_MESSAGE(arena, view);
    request.view->transaction = bytes_to_field(id);
    request.timestamp = fate.commit_timestamp;
    request.fences = fate.may_be_running;
    return request;
}

static Error *resolve_slice(Kv *kv, Arena *arena, Bytes id, BytesList keys, Fate fate)
{
    RangeRequest request = resolution(arena, id, fate);
    SORT(arena, keys, compare_keys, NULL);
    EACH(key, keys)
        MESSAGE_APPEND(arena, &request, rows, kv_row_new(arena, (Version){.key = *key}));
    Findings *findings = NULL;
    return router_send(kv->router, arena, &request, &findings);
}

/* BULK-6: neither memory nor a turn of any node grows with the transaction. */
Error *resolve_intents(Kv *kv, Arena *arena, Bytes id, BytesList keys, Fate fate)
{
    Error *error = NULL;
    for (size_t first = 0; first < keys.count && !error; first += KEYS_PER_RESOLUTION) {
        BytesList slice = {keys.items + first,
                           .count = MIN(keys.count - first, KEYS_PER_RESOLUTION)};
        Arena *scratch = arena_create_child(arena);
        error = error_copy(arena, resolve_slice(kv, scratch, id, slice, fate));
        arena_destroy(scratch);
    }
    return error;
}

/* TXN-30 */
Error *sweep_intents(Kv *kv, Arena *arena, const RangeRequest *request, Span span,
                     bool *is_outdated)
{
    Error *error = NULL;
    while (span.start.size > 0 && !error) {
        Arena *scratch = arena_create_child(arena);
        RangeRequest page = *request;
        MESSAGE_APPEND(scratch, &page, spans, kv_span_new(scratch, span));
        RangeResponse *response = NULL;
        error = error_copy(arena, router_ask(kv->router, scratch, &page, &response));
        if (!error) {
            *is_outdated |= response->findings->is_outdated;
            span.start = bytes_copy(arena, bytes_of_field(response->findings->resume_key));
        }
        arena_destroy(scratch);
    }
    return error;
}

Error *resolve_intents_within(Kv *kv, Arena *arena, Bytes id, Span span, Fate fate)
{
    RangeRequest request = resolution(arena, id, fate);
    return sweep_intents(kv, arena, &request, span, &(bool){false});
}
