/* A transaction's savepoints, and how it takes back the writes that came after one. */
#include "kv/txn/coordinator.h"
#include "kv/txn/keyed_rows.h"
#include "kv/txn/record.h"
#include "runtime/event.h"
#include "runtime/reach.h"

enum {
    SAVEPOINTS_IN_A_VIEW = 8 /* so that a write costs no more for deep nesting */
};

void transaction_add_savepoint(Transaction *transaction)
{
    APPEND(transaction->arena, &transaction->savepoints,
           {transaction->write_sequence, transaction->coordinator->key_count,
            transaction->written_bytes, transaction->has_written, transaction->changes_catalog});
}

void transaction_release_savepoints(Transaction *transaction, size_t count)
{
    ASSERT(count <= transaction->savepoints.count);
    transaction->savepoints.count = count;
}

size_t transaction_savepoint_count(const Transaction *transaction)
{
    return transaction->savepoints.count;
}

/* TXN-23 */
void transaction_keep_view_of(Transaction *transaction, const Transaction *leaf)
{
    APPEND(transaction->arena, &transaction->kept_views, leaf->read_sequence);
}

void transaction_forget_views(Transaction *transaction)
{
    transaction->kept_views.count = 0;
}

void transaction_list_savepoints(const Transaction *transaction, Arena *arena, View *view)
{
    size_t count = transaction->savepoints.count;
    if (count > 0 && count < SAVEPOINTS_IN_A_VIEW)
        MESSAGE_APPEND(arena, view, savepoints, 0);
    for (size_t i = count - MIN(count, SAVEPOINTS_IN_A_VIEW); i < count; i++)
        MESSAGE_APPEND(arena, view, savepoints, transaction->savepoints.items[i].sequence);
    view->readers = transaction->kept_views.items;
    view->n_readers = transaction->kept_views.count;
}

/* TXN-21: an insert has told whether its key was taken, and no intent will keep that true. */
static void add_keys(Transaction *transaction, Arena *arena, size_t first, RangeRequest *request)
{
    BytesList written = transaction->coordinator->written;
    for (size_t i = first; i < written.count; i++) {
        Bytes key = written.items[i];
        keyed_rows_add(request, arena, key, (Bytes){0});
        transaction_note_read(transaction, (Span){key, bytes_successor(arena, key)});
    }
    keyed_rows_sort(request, arena);
}

/* TXN-30: writes from before the savepoint may lie there too, and a revert leaves those alone. */
static Error *revert_unlisted(Transaction *transaction, Arena *arena, const RangeRequest *request)
{
    if (hull_is_empty(&transaction->coordinator->unlisted))
        return NULL;
    PROBE("transaction/unlisted-reverted");
    Span span = hull_span(&transaction->coordinator->unlisted);
    transaction_note_read(transaction, span);
    bool is_outdated = false;
    TRY(sweep_intents(transaction->kv, arena, request, span, &is_outdated));
    return is_outdated ? transaction_outdated(arena) : NULL;
}

static Error *revert_intents(Transaction *transaction, Arena *arena, WriteMark mark)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_REVERT;
    request.view = transaction_view(transaction, arena, (IdList){0});
    request.amount = mark.sequence;
    request.sequence = ++transaction->write_sequence;
    request.fences = transaction->stray_sequence > mark.sequence; /* TXN-22 */
    TRY(revert_unlisted(transaction, arena, &request));
    add_keys(transaction, arena, mark.key_count, &request);

    Findings *findings = NULL;
    TRY(router_send(transaction->kv->router, arena, &request, &findings));
    if (findings->is_outdated)
        return transaction_outdated(arena);
    transaction->stray_sequence = MIN(transaction->stray_sequence, mark.sequence);
    size_t reverted_count = transaction->coordinator->key_count - mark.key_count;
    coordinator_note_revert(transaction->coordinator, mark.key_count);
    EVENT(transaction->kv->runtime, "writes-reverted", NUMBER_FIELD("writes", reverted_count));
    return NULL;
}

/* TXN-20 */
Error *transaction_revert(Transaction *transaction, Arena *arena, size_t savepoint)
{
    transaction_release_savepoints(transaction, savepoint + 1);
    WriteMark mark = LAST(transaction->savepoints);
    if (transaction->coordinator->key_count > mark.key_count) {
        Arena *scratch = arena_create_child(arena);
        Error *error = error_copy(arena, revert_intents(transaction, scratch, mark));
        arena_destroy(scratch);
        TRY(error);
    }
    transaction->written_bytes = mark.written_bytes;
    transaction->has_written = mark.has_written;
    transaction->changes_catalog = mark.changes_catalog;
    return NULL;
}
