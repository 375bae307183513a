/*
 * How the layers above read and write the key space. A transaction reads one snapshot, from any
 * number of fibers, and its writes take effect together at commit. Calls that return an Error may
 * yield. Keys from KV_FIRST_KEY up to KV_END_KEY are the caller's. spec/storage.md says what holds
 * when transactions overlap.
 */
#pragma once

#include "kv/range/key_space.h"
#include "kv/range/scan.h"
#include "proto/transaction.pb-c.h"
#include "runtime/runtime.h"

/* A node's key-value service: see kv/txn/kv.h. */
typedef struct Kv Kv;

typedef struct Transaction Transaction;

/* The transaction lives in `arena`. End it with a commit or a rollback. */
Error *transaction_begin(Kv *kv, Arena *arena, Transaction **transaction);
Error *transaction_commit(Transaction *transaction, Arena *arena);
void transaction_roll_back(Transaction *transaction);

/* What another node needs to read on the transaction's behalf, and the read-only leaf it makes. */
TransactionState *transaction_export(const Transaction *transaction, Arena *arena);
Transaction *transaction_join(Kv *kv, Arena *arena, const TransactionState *state);

/* The timestamp of the last catalog change that the snapshot sees. */
uint64_t transaction_catalog_version(const Transaction *transaction);

/* Makes this transaction's commit the next catalog version. */
void transaction_change_catalog(Transaction *transaction);

/* Reads see the snapshot, not the statement's own writes. An absent value has NULL data. */
Error *transaction_get(Transaction *transaction, Arena *arena, const Bytes *keys, size_t count,
                       Bytes *values);

/* For scan_next_page. It lives in `arena` and borrows the spans, which are sorted and disjoint. */
Scan *transaction_scan(Transaction *transaction, Arena *arena, SpanList spans);

/* Both copy what they are given. 54000 past KV_MAX_KEY_BYTES or KV_MAX_VALUE_BYTES. */
Error *transaction_put(Transaction *transaction, Arena *arena, KeyValueList rows);
Error *transaction_delete_span(Transaction *transaction, Arena *arena, Span span);

/*
 * Puts rows whose keys must be new. If one is in the snapshot, in this transaction's writes or
 * earlier in `rows`, fails with 23505, puts nothing and sets `*conflict` to the first such
 * position. A key that this transaction has deleted is new.
 */
Error *transaction_insert(Transaction *transaction, Arena *arena, KeyValueList rows,
                          size_t *conflict);

/*
 * Takes `count` numbers from the counter at `key`, which starts at 1. No rollback returns them.
 * A counter has no versions, so its key is not for reading or writing in any other way.
 */
Error *transaction_take_numbers(Transaction *transaction, Arena *arena, Bytes key, uint64_t count,
                                uint64_t *first);
