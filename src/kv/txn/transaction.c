/* A transaction's life: its snapshot, its leaves, and its commit. */
#include <string.h>

#include "base/span_list.h"
#include "kv/txn/conflict.h"
#include "kv/txn/coordinator.h"
#include "kv/txn/record.h"
#include "kv/txn/span_cursor.h"
#include "kv/txn/timing.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"

#define K22_LEASE (3 * SECONDS)

enum {
    SPANS_PER_VALIDATION = 1024,
    ROOM_BYTES = 48 << 20, /* for the list of its reads, and again for that of its writes */
    LITTLE_ROOM_BYTES = 256,
};

static Transaction *transaction_new(Kv *kv, Arena *arena)
{
    Transaction *transaction = NEW(arena, Transaction);
    *transaction = (Transaction){kv,
                                 arena,
                                 .tracks_reads = true,
                                 .room_for_reads = ROOM_BYTES,
                                 .unlisted_reads = hull_new(arena),
                                 .catalog_reads = {.arena = arena}};
    return transaction;
}

uint64_t transaction_commit_timestamp(const Transaction *transaction)
{
    return transaction->commit_timestamp;
}

uint64_t transaction_snapshot(const Transaction *transaction)
{
    return transaction_snapshot_of(id_bytes(&transaction->id));
}

static Error *ask_oracle(Kv *kv, Arena *arena, const Transaction *committer, RangeResponse **answer)
{
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_TIMESTAMP, bytes_of_text(COUNTER_PREFIX));
    request->amount = committer != NULL;
    request->changes_catalog = committer && committer->changes_catalog;
    TRY(router_ask(kv->router, arena, request, answer));
    liveness_note_timestamp(kv->liveness, (*answer)->timestamp);
    return NULL;
}

static void end(Transaction *transaction, Phase phase, Timestamp commit_timestamp)
{
    coordinator_enter(transaction->coordinator, phase, commit_timestamp);
    coordinator_close(transaction->coordinator);
    transaction->coordinator = NULL;
    transaction->commit_timestamp = commit_timestamp;
}

/* TXN-1 */
Error *transaction_begin(Kv *kv, Arena *arena, Transaction **transaction)
{
    Transaction *begun = transaction_new(kv, arena);
    size_t room = fault_fires(kv->runtime, "transaction/little-room")
                      ? runtime_choose(kv->runtime, "room", LITTLE_ROOM_BYTES)
                      : ROOM_BYTES;
    begun->room_for_reads = room;
    begun->coordinator = coordinator_open(kv, room);
    RangeResponse *now = NULL;
    Error *error = ask_oracle(kv, arena, NULL, &now);
    if (error) {
        end(begun, PHASE_ENDED, 0);
        return error;
    }
    begun->id = coordinator_take_id(begun->coordinator, now->timestamp);
    begun->began = runtime_now(kv->runtime);
    begun->catalog_version = now->catalog_version;
    EVENT(kv->runtime, "transaction-began", NUMBER_FIELD("timestamp", now->timestamp));
    *transaction = begun;
    return NULL;
}

TransactionId transaction_id(const Transaction *transaction)
{
    return transaction->id;
}

uint64_t transaction_write_count(const Transaction *transaction)
{
    return transaction->write_sequence;
}

bool transaction_has_written(const Transaction *transaction)
{
    return transaction->has_written;
}

void transaction_will_only_read(Transaction *transaction)
{
    ASSERT(!transaction_has_written(transaction));
    transaction->tracks_reads = false;
}

void transaction_set_purpose(Transaction *transaction, Purpose purpose)
{
    transaction->purpose = purpose;
}

/* TXN-5 */
void transaction_next_statement(Transaction *transaction)
{
    transaction->read_sequence = transaction->write_sequence;
    transaction->has_met_intent = false;
}

View *transaction_view(const Transaction *transaction, Arena *arena, IdList ignored)
{
    View *view = NEW_MESSAGE(arena, view);
    view->timestamp = transaction_snapshot(transaction);
    view->transaction = bytes_to_field(id_bytes(&transaction->id));
    view->read_sequence = transaction->read_sequence;
    view->ignored = ignored.items;
    view->n_ignored = ignored.count;
    return view;
}

TransactionState *transaction_export(const Transaction *transaction, Arena *arena)
{
    TransactionState *state = NEW_MESSAGE(arena, transaction_state);
    state->id = bytes_to_field(bytes_copy(arena, id_bytes(&transaction->id)));
    state->read_sequence = transaction->read_sequence;
    state->tracks_reads = transaction->tracks_reads;
    return state;
}

/* TXN-6 */
Transaction *transaction_join(Kv *kv, Arena *arena, const TransactionState *state)
{
    Transaction *leaf = transaction_new(kv, arena);
    ASSERT(state->id.len == sizeof leaf->id.bytes);
    memcpy(leaf->id.bytes, state->id.data, state->id.len);
    leaf->read_sequence = state->read_sequence;
    leaf->tracks_reads = state->tracks_reads;
    return leaf;
}

Transaction *transaction_untracked(const Transaction *transaction, Arena *arena)
{
    TransactionState *state = transaction_export(transaction, arena);
    state->tracks_reads = false;
    return transaction_join(transaction->kv, arena, state);
}

bool transaction_tracks_reads(const Transaction *transaction)
{
    return transaction->tracks_reads;
}

/* A scan's pages follow one another, and become one span. TXN-30 */
void transaction_note_read(Transaction *transaction, Span span)
{
    if (!transaction->tracks_reads || span_is_empty(span))
        return;
    if (!room_take(&transaction->room_for_reads, span.start.size + span.end.size)) {
        hull_widen(&transaction->unlisted_reads, span);
        return;
    }
    SpanList *reads = &transaction->reads;
    Bytes end = bytes_copy(transaction->arena, span.end);
    if (reads->count > 0 && bytes_equal(LAST(*reads).end, span.start))
        LAST(*reads).end = end;
    else if (reads->count > 0 && bytes_equal(LAST(*reads).start, span.end))
        LAST(*reads).start = bytes_copy(transaction->arena, span.start);
    else
        APPEND(transaction->arena, reads, {bytes_copy(transaction->arena, span.start), end});
}

/* The list is new, and the keys are borrowed. */
static SpanList all_reads(const Transaction *transaction, Arena *arena)
{
    SpanList spans = LIST_COPY(arena, transaction->reads);
    if (!hull_is_empty(&transaction->unlisted_reads))
        APPEND(arena, &spans, hull_span(&transaction->unlisted_reads));
    return spans;
}

LeafReads *transaction_export_reads(const Transaction *leaf, Arena *arena)
{
    LeafReads *reads = NEW_MESSAGE(arena, leaf_reads);
    SpanList spans = all_reads(leaf, arena);
    EACH(span, spans)
        MESSAGE_APPEND(arena, reads, spans, kv_span_new(arena, *span));
    return reads;
}

void transaction_import_reads(Transaction *transaction, const LeafReads *reads)
{
    if (bug_is_on(transaction->kv->runtime, "K13") && transaction->has_met_intent)
        return;
    for (size_t i = 0; i < reads->n_spans; i++)
        transaction_note_read(transaction, kv_span_of(reads->spans[i]));
}

uint64_t transaction_catalog_version(const Transaction *transaction)
{
    return transaction->catalog_version;
}

void transaction_change_catalog(Transaction *transaction)
{
    transaction->changes_catalog = true;
}

bool transaction_changes_catalog(const Transaction *transaction)
{
    return transaction->changes_catalog;
}

void transaction_rely_on_catalog(Transaction *transaction, Bytes key)
{
    if (transaction->tracks_reads)
        map_entry(&transaction->catalog_reads, key);
}

Error *transaction_outdated(Arena *arena)
{
    return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE,
                     "could not serialize access due to a concurrent transaction");
}

/* Sorted and disjoint. */
static SpanList spans_to_validate(const Transaction *transaction, Arena *arena, bool with_catalog)
{
    SpanList spans = all_reads(transaction, arena);
    EACH(entry, transaction->catalog_reads.entries) {
        if (with_catalog)
            APPEND(arena, &spans, {entry->key, bytes_successor(arena, entry->key)});
    }
    span_list_sort(arena, spans);
    SpanList united = {.items = spans.items};
    EACH(span, spans) {
        if (united.count == 0 || bytes_compare(LAST(united).end, span->start) < 0)
            united.items[united.count++] = *span;
        else if (bytes_compare(LAST(united).end, span->end) < 0)
            LAST(united).end = span->end;
    }
    return united;
}

/* Whether the first conflict is with a transaction of the same snapshot. */
static bool is_tied(const Transaction *transaction, const Findings *findings)
{
    return findings->n_conflicts > 0 &&
           transaction_snapshot_of(bytes_of_field(findings->conflicts[0]->transaction)) ==
               transaction_snapshot(transaction);
}

/* TXN-10: a validator waits only for those with an earlier timestamp, so never in a cycle. */
static Error *validate(const Transaction *transaction, Arena *arena, const RangeResponse *now)
{
    if (now->timestamp == transaction_snapshot(transaction) + 1)
        return NULL;
    bool has_catalog_moved = now->catalog_version != transaction->catalog_version;
    Runtime *runtime = transaction->kv->runtime;
    if (bug_is_on(runtime, "K22") && runtime_now(runtime) - transaction->began > K22_LEASE)
        has_catalog_moved = false;
    SpanCursor cursor =
        span_cursor(arena, spans_to_validate(transaction, arena, has_catalog_moved));
    IdList ignored = {0};
    Contender contender = {transaction->kv, STANCE_READER, .timestamp = now->timestamp,
                           .ignored = &ignored, .ignored_arena = arena};
    while (!span_cursor_is_done(&cursor)) {
        RangeRequest *request = span_cursor_request(&cursor, arena, RANGE_OPERATION__RANGE_VALIDATE,
                                                    SPANS_PER_VALIDATION);
        request->view = transaction_view(transaction, arena, ignored);
        request->timestamp = now->timestamp;
        RangeResponse *response = NULL;
        TRY(router_ask(transaction->kv->router, arena, request, &response));
        if (response->findings->is_outdated)
            return transaction_outdated(arena);
        if (bug_is_on(runtime, "K16") && is_tied(transaction, response->findings))
            APPEND(arena, &ignored, response->findings->conflicts[0]->transaction);
        else if (response->findings->n_conflicts > 0)
            TRY(settle_conflicts(&contender, arena, response->findings));
        else
            span_cursor_advance(&cursor, request, response->findings);
    }
    return NULL;
}

/* Everything up to the record. Whatever fails here, the transaction did not happen. */
static Error *prepare(Transaction *transaction, Arena *arena)
{
    Kv *kv = transaction->kv;
    RangeResponse *now = NULL;
    ranges_secure_writes(kv->ranges, record_key_of(arena, id_bytes(&transaction->id)));
    coordinator_enter(transaction->coordinator, PHASE_TIMING, 0);
    TRY(ask_oracle(kv, arena, transaction, &now));
    coordinator_enter(transaction->coordinator, PHASE_DECIDING, now->timestamp);
    fault_delay(kv->runtime, "transaction/slow-commit");
    TRY(validate(transaction, arena, now));
    EVENT(kv->runtime, "transaction-validated", NUMBER_FIELD("timestamp", now->timestamp));
    return NULL;
}

/* As far as the gateway's cache of ranges can tell. */
static bool writes_one_range(const Transaction *transaction)
{
    BytesList keys = transaction->coordinator->written;
    Route route;
    if (keys.count < transaction->coordinator->key_count)
        return false;
    if (!router_cached_route(transaction->kv->router, keys.items[0], &route))
        return keys.count == 1;
    EACH(key, keys)
        if (!span_contains(range_span(route.range), *key))
            return false;
    return true;
}

/* TXN-9 */
static Error *commit_writes(Transaction *transaction, Arena *arena)
{
    Error *error = prepare(transaction, arena);
    if (error) {
        transaction_roll_back(transaction);
        return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE, "%s", error->message);
    }
    Kv *kv = transaction->kv;
    Fate fate = {0};
    error = record_decide(kv, arena, id_bytes(&transaction->id),
                          transaction->coordinator->commit_timestamp, &fate);
    if (error || fate.is_forgotten) {
        end(transaction, PHASE_UNKNOWN, 0);
        return error_new(arena, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN,
                         "the transaction may or may not have committed: %s",
                         error ? error->message : "its record is too old to be kept");
    }
    if (bug_is_on(kv->runtime, "K15") && fate.is_repeat && !writes_one_range(transaction) &&
        liveness_newest(kv->liveness) > fate.commit_timestamp)
        fate.commit_timestamp = 0;
    if (fate.commit_timestamp == 0) {
        transaction_roll_back(transaction);
        return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE,
                         "the transaction was aborted while its gateway could not be reached");
    }
    EVENT(kv->runtime, "transaction-committed", NUMBER_FIELD("timestamp", fate.commit_timestamp),
          NUMBER_FIELD("writes", transaction->coordinator->key_count));
    bool is_taken_for_conflict = bug_is_on(kv->runtime, "K14") && fate.is_repeat &&
                                 transaction->purpose == PURPOSE_LONE_WRITE &&
                                 writes_one_range(transaction);
    end(transaction, PHASE_ENDED, fate.commit_timestamp);
    return is_taken_for_conflict ? transaction_outdated(arena) : NULL;
}

Error *transaction_commit(Transaction *transaction, Arena *arena)
{
    ASSERT(transaction->coordinator);
    if (!transaction_has_written(transaction)) {
        end(transaction, PHASE_ENDED, 0);
        return NULL;
    }
    Arena *scratch = arena_create_child(arena);
    Error *error = error_copy(arena, commit_writes(transaction, scratch));
    arena_destroy(scratch);
    return error;
}

void transaction_roll_back(Transaction *transaction)
{
    if (!transaction->coordinator)
        return;
    if (transaction_has_written(transaction))
        EVENT(transaction->kv->runtime, "transaction-aborted",
              NUMBER_FIELD("writes", transaction->coordinator->key_count));
    end(transaction, PHASE_ENDED, 0);
}
