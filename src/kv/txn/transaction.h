/*
 * How the layers above read and write the key space: strictly serializable transactions. Keys from
 * KV_FIRST_KEY up to KV_END_KEY are the caller's. Calls that return an Error may yield. Any number
 * of fibers may read at once, but only one may write.
 *
 * 40001 means that the transaction cannot commit, and 08006 that a range stayed out of reach. After
 * a failed read the transaction may go on; after a failed write it must revert to a savepoint
 * or be rolled back. An interruption of the fiber fails a call that waits for another transaction
 * or for a range.
 */
#pragma once

#include "base/bytes.h"
#include "kv/range/key_space.h"
#include "proto/transaction.pb-c.h"
#include "runtime/runtime.h"

/* A node's key-value service: see kv/txn/kv.h. */
typedef struct Kv Kv;

typedef struct Transaction Transaction;
typedef struct Scan Scan;

/* Unique for all time. In bytewise order, a transaction with an older snapshot comes first. */
typedef struct TransactionId {
    uint8_t bytes[24];
} TransactionId;

typedef struct KeyValue {
    Bytes key;
    Bytes value;
} KeyValue;

typedef LIST(KeyValue) KeyValueList;

/* The transaction lives in `arena`. It must be ended, by a commit or a rollback. */
Error *transaction_begin(Kv *kv, Arena *arena, Transaction **transaction);

/* Fails only with 40001, which did not happen, or with 40003: see kv_commit_timestamp. */
Error *transaction_commit(Transaction *transaction, Arena *arena);

/* Does not yield. */
void transaction_roll_back(Transaction *transaction);

TransactionId transaction_id(const Transaction *transaction);
bool transaction_has_written(const Transaction *transaction);

/* Grows with every write, even one that fails. */
uint64_t transaction_write_count(const Transaction *transaction);

/* A promise that spares the transaction and its leaves from keeping track of what they read. */
void transaction_will_only_read(Transaction *transaction);

/* What a transaction is for. Only planted bugs tell these apart. */
typedef enum Purpose {
    PURPOSE_GENERAL,
    PURPOSE_LONE_WRITE, /* one INSERT, UPDATE or DELETE outside BEGIN */
    PURPOSE_BACKFILL,
} Purpose;

void transaction_set_purpose(Transaction *transaction, Purpose purpose);

/* Lets reads from now on see the writes so far. Until the next call they see no later ones. */
void transaction_next_statement(Transaction *transaction);

/*
 * Savepoints nest, and are numbered from 0 for the outermost. Adding one and releasing some do not
 * yield. A release keeps the first `count`.
 */
void transaction_add_savepoint(Transaction *transaction);
void transaction_release_savepoints(Transaction *transaction, size_t count);
size_t transaction_savepoint_count(const Transaction *transaction);

/*
 * Undoes the writes since the savepoint, which stays, and releases later ones. What has been read
 * is still validated. After a failure the transaction can only be rolled back.
 */
Error *transaction_revert(Transaction *transaction, Arena *arena, size_t savepoint);

/* What another node needs to read on the transaction's behalf, and the read-only leaf it makes. */
TransactionState *transaction_export(const Transaction *transaction, Arena *arena);
Transaction *transaction_join(Kv *kv, Arena *arena, const TransactionState *state);

/*
 * Keeps what the leaf sees through the writes of later statements, which it otherwise loses with
 * the second. That lasts until the transaction forgets all such leaves.
 */
void transaction_keep_view_of(Transaction *transaction, const Transaction *leaf);
void transaction_forget_views(Transaction *transaction);

/* A leaf on the same node, whose reads are never validated. */
Transaction *transaction_untracked(const Transaction *transaction, Arena *arena);

/*
 * Unless the transaction will only read, it must not commit before it has imported the reads of
 * every leaf whose rows it used. The export borrows from the leaf; the import copies.
 */
bool transaction_tracks_reads(const Transaction *transaction);
LeafReads *transaction_export_reads(const Transaction *leaf, Arena *arena);
void transaction_import_reads(Transaction *transaction, const LeafReads *reads);

/* Two snapshots with the same catalog version see the same catalog. */
uint64_t transaction_catalog_version(const Transaction *transaction);

/* Makes this transaction's commit move the catalog version. */
void transaction_change_catalog(Transaction *transaction);
bool transaction_changes_catalog(const Transaction *transaction);

/* Counts as a read of a catalog key that a cache answered. It is validated if the version moves. */
void transaction_rely_on_catalog(Transaction *transaction, Bytes key);

/* An absent value has NULL data. */
Error *transaction_get(Transaction *transaction, Arena *arena, const Bytes *keys, size_t count,
                       Bytes *values);

/* A scan in key order. It lives in `arena` and borrows the spans, which are sorted and disjoint. */
Scan *transaction_scan(Transaction *transaction, Arena *arena, SpanList spans);

/* The same rows, last to first. */
Scan *transaction_scan_in_reverse(Transaction *transaction, Arena *arena, SpanList spans);

/* Has the scan add to `ranges`, in `arena`, each range that another node serves. */
void scan_list_misplanned(Scan *scan, Arena *arena, MisplannedRanges *ranges);

/* The next rows, at most `max_rows`, in `arena`. None means that the scan is over. */
Error *scan_next_page(Scan *scan, Arena *arena, size_t max_rows, KeyValueList *page);

/*
 * Writes wait for the open transactions that wrote the same keys. Of two rows with one key, the
 * later wins. 54000 past KV_MAX_KEY_BYTES or KV_MAX_VALUE_BYTES.
 */
Error *transaction_put(Transaction *transaction, Arena *arena, KeyValueList rows);
Error *transaction_delete(Transaction *transaction, Arena *arena, BytesList keys);

/* Deletes the rows that a scan of the span would give. */
Error *transaction_delete_span(Transaction *transaction, Arena *arena, Span span);

/*
 * Puts rows whose keys must be new. If one is in the snapshot, in this transaction's writes or
 * earlier in `rows`, fails with 23505 and sets `*conflict` to the first such position. A key that
 * this transaction has deleted is new.
 */
Error *transaction_insert(Transaction *transaction, Arena *arena, KeyValueList rows,
                          size_t *conflict);

/*
 * Puts the rows whose keys have no value, and certainly have not been written since the snapshot of
 * `since`. Gives the others, in their order. While `since` is open, few are left out in vain.
 */
Error *transaction_put_untouched(Transaction *transaction, Arena *arena, KeyValueList rows,
                                 const Transaction *since, KeyValueList *left_out);

/* Deletes those of the keys that have no value, even in this statement. So none is untouched. */
Error *transaction_touch(Transaction *transaction, Arena *arena, BytesList keys);

/* 54000 unless it may still put `count` rows, whose keys and values have `bytes` together. */
Error *transaction_check_room(const Transaction *transaction, Arena *arena, uint64_t count,
                              uint64_t bytes);

/*
 * Takes `count` numbers from the counter at `key`, which starts at 1. No rollback returns them, and
 * a fault may skip some. A counter has no versions, so its key is not for use in any other way.
 */
Error *transaction_take_numbers(Transaction *transaction, Arena *arena, Bytes key, uint64_t count,
                                uint64_t *first);

/*
 * Stores `wanted` in the register at `key` if that holds `expected`, and gives what it then holds.
 * A register starts empty, and an empty `wanted` only reads. Like a counter, it has no versions and
 * is not rolled back. After a failure the exchange may yet take effect.
 */
Error *transaction_exchange(Transaction *transaction, Arena *arena, Bytes key, Bytes expected,
                            Bytes wanted, Bytes *held);
