/* A snapshot, and writes that wait at the gateway until the commit gives them a timestamp. */
#include "kv/txn/transaction.h"

#include "base/map.h"
#include "kv/range/operations.h"
#include "kv/txn/kv_parts.h"
#include "runtime/event.h"

enum {
    DELETE_PAGE_ROWS = 1024
};

typedef enum Phase {
    PHASE_OPEN,
    PHASE_LEAF,
    PHASE_ENDED,
} Phase;

struct Transaction {
    Kv *kv;
    Arena *arena;
    Phase phase;
    Moment snapshot;
    bool changes_catalog;
    Map writes;     /* from a key to its last KvRow */
    KvRowList puts; /* those that have had a value, which is all that a deletion must search */
};

static Transaction *transaction_new(Kv *kv, Arena *arena, Phase phase, Moment snapshot)
{
    Transaction *transaction = NEW(arena, Transaction);
    *transaction = (Transaction){kv, arena, phase, snapshot, .writes = {.arena = arena}};
    return transaction;
}

/* TXN-1 */
Error *transaction_begin(Kv *kv, Arena *arena, Transaction **transaction)
{
    Moment now;
    TRY(oracle_ask(kv->oracle, arena, false, &now));
    *transaction = transaction_new(kv, arena, PHASE_OPEN, now);
    EVENT(kv->runtime, "transaction-began", NUMBER_FIELD("timestamp", now.timestamp));
    return NULL;
}

TransactionState *transaction_export(const Transaction *transaction, Arena *arena)
{
    TransactionState *state = NEW_MESSAGE(arena, transaction_state);
    state->timestamp = transaction->snapshot.timestamp;
    return state;
}

/* TXN-5 */
Transaction *transaction_join(Kv *kv, Arena *arena, const TransactionState *state)
{
    return transaction_new(kv, arena, PHASE_LEAF,
                           (Moment){state->timestamp, 0});
}

uint64_t transaction_catalog_version(const Transaction *transaction)
{
    return transaction->snapshot.catalog_version;
}

void transaction_change_catalog(Transaction *transaction)
{
    ASSERT(transaction->phase == PHASE_OPEN);
    transaction->changes_catalog = true;
}

/* TXN-4 */
Error *transaction_get(Transaction *transaction, Arena *arena, const Bytes *keys, size_t count,
                       Bytes *values)
{
    for (size_t i = 0; i < count; i++)
        ASSERT(span_contains(kv_key_space(), keys[i]));
    return range_get(transaction->kv->router, arena, transaction->snapshot.timestamp, keys, count,
                     values);
}

Scan *transaction_scan(Transaction *transaction, Arena *arena, SpanList spans)
{
    Span rest = kv_key_space();
    EACH(span, spans) {
        if (span_is_empty(*span))
            continue;
        ASSERT(span_contains(rest, span->start) && bytes_compare(span->end, rest.end) <= 0);
        rest.start = span->end;
    }
    Kv *kv = transaction->kv;
    return scan_create(kv->runtime, kv->router, arena, transaction->snapshot.timestamp, spans);
}

/* The key's place among the writes: a tombstone, if it had none. */
static KvRow *write_for(Transaction *transaction, Bytes key)
{
    ASSERT(transaction->phase == PHASE_OPEN);
    MapEntry *entry = map_entry(&transaction->writes, key);
    if (!entry->value)
        entry->value =
            kv_row_new(transaction->arena, (Version){.key = entry->key, .is_tombstone = true});
    return entry->value;
}

static void put_rows(Transaction *transaction, KeyValueList rows)
{
    EACH(row, rows) {
        KvRow *write = write_for(transaction, row->key);
        if (write->is_absent)
            APPEND(transaction->arena, &transaction->puts, write);
        write->is_absent = false;
        write->value = bytes_to_field(bytes_copy(transaction->arena, row->value));
    }
}

/* TXN-9: checked now, because a commit must not fail half way. */
static Error *check_rows(Arena *arena, KeyValueList rows)
{
    EACH(row, rows) {
        TRY(kv_check_key(arena, row->key));
        if (row->value.size > KV_MAX_VALUE_BYTES)
            return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                             "row size %zu exceeds the maximum of %d bytes", row->value.size,
                             KV_MAX_VALUE_BYTES);
    }
    return NULL;
}

Error *transaction_put(Transaction *transaction, Arena *arena, KeyValueList rows)
{
    TRY(check_rows(arena, rows));
    put_rows(transaction, rows);
    return NULL;
}

/* Destroys an arena for passing results, and returns the error from it in `arena`. */
static Error *leave_scratch(Arena *arena, Arena *scratch, const Error *error)
{
    Error *kept = error_copy(arena, error);
    arena_destroy(scratch);
    return kept;
}

static Error *delete_stored_rows(Transaction *transaction, Arena *arena, Span span)
{
    Scan *scan = transaction_scan(transaction, arena, (SpanList){&span, .count = 1});
    KeyValueList page;
    do {
        Arena *scratch = arena_create_child(arena);
        Error *error = scan_next_page(scan, scratch, DELETE_PAGE_ROWS, &page);
        EACH(row, page)
            write_for(transaction, row->key);
        TRY(leave_scratch(arena, scratch, error));
    } while (page.count > 0);
    return NULL;
}

Error *transaction_delete_span(Transaction *transaction, Arena *arena, Span span)
{
    TRY(delete_stored_rows(transaction, arena, span));
    EACH(put, transaction->puts) {
        if (span_contains(span, bytes_of_field((*put)->key))) {
            (*put)->is_absent = true;
            (*put)->value = bytes_to_field((Bytes){0});
        }
    }
    return NULL;
}

/* TXN-7 */
static Error *check_new(Transaction *transaction, Arena *arena, KeyValueList rows, size_t *conflict)
{
    Bytes *keys = NEW_ARRAY(arena, Bytes, rows.count);
    Bytes *stored = NEW_ARRAY(arena, Bytes, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        keys[i] = rows.items[i].key;
    TRY(transaction_get(transaction, arena, keys, rows.count, stored));

    Map earlier = {.arena = arena};
    for (size_t i = 0; i < rows.count; i++) {
        const KvRow *written = map_get(&transaction->writes, keys[i]);
        bool exists = written ? !written->is_absent : stored[i].data != NULL;
        MapEntry *seen = map_entry(&earlier, keys[i]);
        if (exists || seen->value) {
            *conflict = i;
            return error_new(arena, SQLSTATE_UNIQUE_VIOLATION, "duplicate key");
        }
        seen->value = &keys[i];
    }
    return NULL;
}

Error *transaction_insert(Transaction *transaction, Arena *arena, KeyValueList rows,
                          size_t *conflict)
{
    TRY(check_rows(arena, rows));
    Arena *scratch = arena_create_child(arena);
    TRY(leave_scratch(arena, scratch, check_new(transaction, scratch, rows, conflict)));
    put_rows(transaction, rows);
    return NULL;
}

/* TXN-8 */
Error *transaction_take_numbers(Transaction *transaction, Arena *arena, Bytes key, uint64_t count,
                                uint64_t *first)
{
    TRY(kv_check_key(arena, key));
    return range_take_numbers(transaction->kv->router, arena, key, count, first);
}

/* TXN-10 */
static Error *store_writes(Transaction *transaction, Arena *arena, Timestamp timestamp)
{
    KvRowList rows = {0};
    EACH(entry, transaction->writes.entries) {
        KvRow *row = entry->value;
        row->timestamp = timestamp;
        APPEND(arena, &rows, row);
    }
    Error *error = range_write(transaction->kv->router, arena, rows);
    if (!error)
        return NULL;
    return error_new(arena, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN,
                     "the commit may be incomplete: %s", error->message);
}

/* TXN-6 */
Error *transaction_commit(Transaction *transaction, Arena *arena)
{
    ASSERT(transaction->phase == PHASE_OPEN);
    transaction->phase = PHASE_ENDED;
    size_t count = transaction->writes.entries.count;
    if (count == 0 && !transaction->changes_catalog)
        return NULL;

    Moment now;
    TRY(oracle_ask(transaction->kv->oracle, arena, transaction->changes_catalog, &now));
    Arena *scratch = arena_create_child(arena);
    TRY(leave_scratch(arena, scratch, store_writes(transaction, scratch, now.timestamp)));
    EVENT(transaction->kv->runtime, "transaction-committed",
          NUMBER_FIELD("timestamp", now.timestamp), NUMBER_FIELD("writes", count));
    return NULL;
}

void transaction_roll_back(Transaction *transaction)
{
    transaction->phase = PHASE_ENDED;
}

TransactionId transaction_id(const Transaction *transaction)
{
    TransactionId id = {0};
    for (size_t i = 0; i < 8; i++)
        id.bytes[i] = (uint8_t)(transaction->snapshot.timestamp >> (56 - 8 * i));
    return id;
}

bool transaction_has_written(const Transaction *transaction)
{
    return transaction->writes.entries.count > 0;
}

void transaction_will_only_read(Transaction *transaction)
{
    (void)transaction;
}

void transaction_next_statement(Transaction *transaction)
{
    (void)transaction;
}

bool transaction_tracks_reads(const Transaction *transaction)
{
    return transaction != NULL;
}

LeafReads *transaction_export_reads(const Transaction *leaf, Arena *arena)
{
    (void)leaf;
    return NEW_MESSAGE(arena, leaf_reads);
}

void transaction_import_reads(Transaction *transaction, const LeafReads *reads)
{
    (void)transaction;
    (void)reads;
}

bool transaction_changes_catalog(const Transaction *transaction)
{
    return transaction->changes_catalog;
}

void transaction_rely_on_catalog(Transaction *transaction, Bytes key)
{
    (void)transaction;
    (void)key;
}

Error *transaction_delete(Transaction *transaction, Arena *arena, BytesList keys)
{
    (void)arena;
    EACH(key, keys) {
        KvRow *row = write_for(transaction, *key);
        row->is_absent = true;
        row->value = bytes_to_field((Bytes){0});
    }
    return NULL;
}
