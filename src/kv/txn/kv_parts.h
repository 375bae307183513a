/* What a Kv and a Transaction are made of, for this folder alone. */
#pragma once

#include "base/map.h"
#include "kv/range/ranges.h"
#include "kv/txn/hull.h"
#include "kv/txn/kv.h"

typedef struct Coordinator Coordinator;
typedef LIST(ProtobufCBinaryData) IdList;

struct Kv {
    Runtime *runtime;
    Ranges *ranges;
    Router *router;
    Liveness *liveness;
    Coordinator *oldest; /* of those that have not finished */
    Coordinator *youngest;
    uint64_t transaction_count;
    bool is_recovering;
};

/* How far a transaction had come with its writes. */
typedef struct WriteMark {
    uint64_t sequence;
    size_t key_count; /* of its coordinator's */
    uint64_t written_bytes;
    bool has_written;
    bool changes_catalog;
} WriteMark;

struct Transaction {
    Kv *kv;
    Arena *arena;
    Coordinator *coordinator; /* NULL in a leaf, and once it has ended */
    TransactionId id;
    uint64_t catalog_version;
    uint64_t commit_timestamp; /* 0 until it is known to have committed */
    uint64_t write_sequence;
    uint64_t read_sequence;
    uint64_t written_bytes; /* as TXN-19 counts them */
    LIST(WriteMark) savepoints;
    LIST(uint64_t) kept_views; /* read sequences */
    uint64_t stray_sequence;   /* of the last write that may reach a range once more, or 0 */
    bool has_written;          /* and has not reverted all of that */
    bool tracks_reads;
    bool changes_catalog;
    bool is_outdated; /* a read has said so, and every later one will */
    Purpose purpose;
    Nanoseconds began;
    IdList ignored;      /* transactions that cannot commit by its snapshot */
    bool has_met_intent; /* in a read of the present statement */
    SpanList reads;
    size_t room_for_reads; /* in bytes */
    Hull unlisted_reads;
    Map catalog_reads;
};

static inline Bytes id_bytes(const TransactionId *id)
{
    return (Bytes){id->bytes, sizeof id->bytes};
}

/* The transaction's view as it is now. It borrows from the transaction and from `ignored`. */
View *transaction_view(const Transaction *transaction, Arena *arena, IdList ignored);

/* Tells a write's view which of the writes that it replaces are to be saved. */
void transaction_list_savepoints(const Transaction *transaction, Arena *arena, View *view);

/* Copies the span. */
void transaction_note_read(Transaction *transaction, Span span);

/* The error for a transaction that another's commit, or a collection, has overtaken. */
Error *transaction_outdated(Arena *arena);

/* From KV_FIRST_KEY up to KV_END_KEY. */
Span kv_key_space(void);

/* For a key that is to be stored: 22023 outside the key space, and 54000 if it is too long. */
Error *kv_check_key(Arena *arena, Bytes key);
