/* A transaction's writes, each of which is an intent by the time that it returns. */
#include "kv/txn/conflict.h"
#include "kv/txn/coordinator.h"
#include "kv/txn/insert.h"
#include "kv/txn/keyed_rows.h"
#include "kv/txn/timing.h"

enum {
    DELETE_PAGE_ROWS = 4096,
    MOST_WRITTEN_MEBIBYTES = 512,
    BYTES_OF_AN_INTENT = 128,
};

typedef LIST(size_t) PositionList;

/* TXN-19 */
Error *transaction_check_room(const Transaction *transaction, Arena *arena, uint64_t count,
                              uint64_t bytes)
{
    uint64_t total = transaction->written_bytes + bytes + count * BYTES_OF_AN_INTENT;
    if (total <= (uint64_t)MOST_WRITTEN_MEBIBYTES << 20)
        return NULL;
    return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "a transaction may write at most %d MiB", MOST_WRITTEN_MEBIBYTES);
}

static Error *count_rows(Transaction *transaction, Arena *arena, KeyValueList rows)
{
    uint64_t bytes = 0;
    EACH(row, rows)
        bytes += row->key.size + row->value.size;
    TRY(transaction_check_room(transaction, arena, rows.count, bytes));
    transaction->written_bytes += bytes + rows.count * BYTES_OF_AN_INTENT;
    return NULL;
}

/* TXN-16 */
static Error *add_rows(RangeRequest *request, Arena *arena, KeyValueList rows)
{
    EACH(row, rows) {
        TRY(kv_check_key(arena, row->key));
        if (row->value.size > KV_MAX_VALUE_BYTES)
            return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                             "row size %zu exceeds the maximum of %d bytes", row->value.size,
                             KV_MAX_VALUE_BYTES);
        keyed_rows_add(request, arena, row->key, row->value.data ? row->value : bytes_of_text(""));
    }
    return NULL;
}

/* Keeps the first of an insert's rows with one key, and refuses the rest. Else keeps the last. */
static void drop_repeats(RangeRequest *request, bool *is_refused)
{
    size_t kept = 0;
    for (size_t i = 0; i < request->n_rows; i++) {
        KvRow *row = request->rows[i];
        if (kept == 0 ||
            !bytes_equal(bytes_of_field(request->rows[kept - 1]->key), bytes_of_field(row->key)))
            request->rows[kept++] = row;
        else if (request->operation == RANGE_OPERATION__RANGE_INSERT)
            is_refused[keyed_row_position(row)] = true;
        else
            request->rows[kept - 1] = row;
    }
    request->n_rows = kept;
}

static void refuse_taken(const RangeRequest *request, Arena *arena, const Findings *findings,
                         bool *is_refused)
{
    Map taken = {.arena = arena};
    for (size_t i = 0; i < findings->n_rows; i++)
        map_put(&taken, bytes_of_field(findings->rows[i]->key), findings->rows[i]);
    for (size_t i = 0; i < request->n_rows && findings->n_rows > 0; i++) {
        if (map_get(&taken, bytes_of_field(request->rows[i]->key)))
            is_refused[keyed_row_position(request->rows[i])] = true;
    }
}

/* TXN-8: a repeated request changes nothing, since it has the same sequence number. */
static Error *lay_intents(Transaction *transaction, Arena *arena, RangeRequest *request,
                          Findings **findings)
{
    Coordinator *coordinator = transaction->coordinator;
    ASSERT(coordinator && transaction->tracks_reads);
    coordinator_note_writes(coordinator, arena, request);
    request->view = transaction_view(transaction, arena, (IdList){0});
    request->sequence = ++transaction->write_sequence;
    transaction->has_written = true;
    transaction_list_savepoints(transaction, arena, request->view);

    Contender contender = {transaction->kv, STANCE_WRITER, .coordinator = coordinator,
                           .reverts_heard = &(Map){.arena = arena}};
    for (;;) {
        bool has_repeated = false;
        Error *error = router_send_noting_repeats(transaction->kv->router, arena, request, findings,
                                                  &has_repeated);
        if (has_repeated)
            transaction->stray_sequence = request->sequence;
        TRY(error);
        if ((*findings)->is_outdated)
            return transaction_outdated(arena);
        if ((*findings)->n_conflicts == 0)
            return NULL;
        TRY(settle_conflicts(&contender, arena, *findings));
    }
}

/* Lists in `arena` the positions of the rows that an insert has not written, in rising order. */
static Error *send_rows(Transaction *transaction, Arena *arena, Arena *scratch,
                        RangeRequest *request, PositionList *refused)
{
    size_t count = request->n_rows;
    if (count == 0)
        return NULL;
    bool *is_refused = NEW_ARRAY(scratch, bool, count);
    keyed_rows_sort(request, scratch);
    drop_repeats(request, is_refused);
    Findings *findings = NULL;
    TRY(lay_intents(transaction, scratch, request, &findings));
    refuse_taken(request, scratch, findings, is_refused);
    for (size_t i = 0; i < count; i++) {
        if (is_refused[i])
            APPEND(arena, refused, i);
    }
    return NULL;
}

/* Destroys an arena for passing results, and returns the error from it in `arena`. */
static Error *leave_scratch(Arena *arena, Arena *scratch, const Error *error)
{
    Error *kept = error_copy(arena, error);
    arena_destroy(scratch);
    return kept;
}

static RangeRequest request_to(RangeOperation operation)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = operation;
    return request;
}

static Error *write_rows(Transaction *transaction, Arena *arena, RangeRequest request,
                         KeyValueList rows, PositionList *refused)
{
    TRY(count_rows(transaction, arena, rows));
    Arena *scratch = arena_create_child(arena);
    Error *error = add_rows(&request, scratch, rows);
    return leave_scratch(arena, scratch,
                         error ? error : send_rows(transaction, arena, scratch, &request, refused));
}

Error *transaction_put(Transaction *transaction, Arena *arena, KeyValueList rows)
{
    return write_rows(transaction, arena, request_to(RANGE_OPERATION__RANGE_PUT), rows,
                      &(PositionList){0});
}

/* TXN-15 */
Error *transaction_insert(Transaction *transaction, Arena *arena, KeyValueList rows,
                          size_t *conflict)
{
    PositionList refused = {0};
    TRY(write_rows(transaction, arena, request_to(RANGE_OPERATION__RANGE_INSERT), rows, &refused));
    if (refused.count == 0)
        return NULL;
    *conflict = refused.items[0];
    return error_new(arena, SQLSTATE_UNIQUE_VIOLATION, "duplicate key");
}

static Error *insert_some(Transaction *transaction, Arena *arena, RangeRequest request,
                          KeyValueList rows, KeyValueList *left_out)
{
    PositionList refused = {0};
    TRY(write_rows(transaction, arena, request, rows, &refused));
    *left_out = (KeyValueList){0};
    EACH(position, refused)
        APPEND(arena, left_out, rows.items[*position]);
    return NULL;
}

Error *transaction_insert_new(Transaction *transaction, Arena *arena, KeyValueList rows,
                              KeyValueList *left_out)
{
    return insert_some(transaction, arena, request_to(RANGE_OPERATION__RANGE_INSERT), rows,
                       left_out);
}

/* TXN-32 */
Error *transaction_put_untouched(Transaction *transaction, Arena *arena, KeyValueList rows,
                                 const Transaction *since, KeyValueList *left_out)
{
    RangeRequest request = request_to(RANGE_OPERATION__RANGE_INSERT);
    request.timestamp = transaction_snapshot(since);
    ASSERT(request.timestamp > 0);
    return insert_some(transaction, arena, request, rows, left_out);
}

static Error *write_tombstones(Transaction *transaction, Arena *arena, RangeRequest request,
                               BytesList keys)
{
    EACH(key, keys)
        TRY(kv_check_key(arena, *key));
    Arena *scratch = arena_create_child(arena);
    EACH(key, keys)
        keyed_rows_add(&request, scratch, *key, (Bytes){0});
    return leave_scratch(arena, scratch,
                         send_rows(transaction, scratch, scratch, &request, &(PositionList){0}));
}

Error *transaction_delete(Transaction *transaction, Arena *arena, BytesList keys)
{
    return write_tombstones(transaction, arena, request_to(RANGE_OPERATION__RANGE_PUT), keys);
}

/* TXN-32 */
Error *transaction_touch(Transaction *transaction, Arena *arena, BytesList keys)
{
    return write_tombstones(transaction, arena, request_to(RANGE_OPERATION__RANGE_INSERT), keys);
}

Error *transaction_delete_span(Transaction *transaction, Arena *arena, Span span)
{
    Scan *scan = transaction_scan(transaction, arena, (SpanList){&span, .count = 1});
    KeyValueList page;
    do {
        Arena *scratch = arena_create_child(arena);
        Error *error = scan_next_page(scan, scratch, DELETE_PAGE_ROWS, &page);
        BytesList keys = {0};
        EACH(row, page)
            APPEND(scratch, &keys, row->key);
        TRY(leave_scratch(arena, scratch,
                          error ? error : transaction_delete(transaction, scratch, keys)));
    } while (page.count > 0);
    return NULL;
}

/* TXN-17 */
Error *transaction_take_numbers(Transaction *transaction, Arena *arena, Bytes key, uint64_t count,
                                uint64_t *first)
{
    TRY(kv_check_key(arena, key));
    RangeRequest *request = request_for_key(arena, RANGE_OPERATION__RANGE_INCREMENT, key);
    request->amount = count;
    RangeResponse *response = NULL;
    TRY(router_ask(transaction->kv->router, arena, request, &response));
    if (response->findings->n_rows == 0)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a counter has reached its limit");
    *first = number_of(kv_row_value(response->findings->rows[0])) - count + 1;
    return NULL;
}

/* TXN-18 */
Error *transaction_exchange(Transaction *transaction, Arena *arena, Bytes key, Bytes expected,
                            Bytes wanted, Bytes *held)
{
    TRY(kv_check_key(arena, key));
    RangeRequest *request = request_for_key(arena, RANGE_OPERATION__RANGE_EXCHANGE, key);
    request->rows[0]->value = bytes_to_field(wanted);
    request->rows[0]->is_absent = false;
    request->expected = bytes_to_field(expected);
    RangeResponse *response = NULL;
    TRY(router_ask(transaction->kv->router, arena, request, &response));
    *held = kv_row_value(response->findings->rows[0]);
    return NULL;
}
