/*
 * Reading versions and intents. A view sees, of each key, its own visible write, or else the newest
 * version that is no newer than its timestamp. Nothing here yields. Findings are added to, with
 * copies in `arena`.
 */
#pragma once

#include "kv/store/store.h"
#include "proto/mvcc.pb-c.h"
#include "runtime/message.h"

/* A key's intent is stored as a version with this timestamp. */
#define INTENT_TIMESTAMP NEWEST_TIMESTAMP

/* Adds one row, with no key, which is absent if the view sees no value. */
void mvcc_get(Area area, Arena *arena, const View *view, Bytes key, Findings *findings);

/* What a page still has room for. The last row may go past `bytes`. */
typedef struct PageRoom {
    size_t rows;
    size_t bytes;
} PageRoom;

/* Adds rows and conflicts while there is room, and then sets the resume key. */
void mvcc_scan(Area area, Arena *arena, const View *view, Span span, PageRoom *room,
               Findings *findings);

/* Likewise from the last key down. The resume key is then the end of what is left. */
void mvcc_scan_in_reverse(Area area, Arena *arena, const View *view, Span span, PageRoom *room,
                          Findings *findings);

/* Finds whether another has committed, or yet may, after the view and by `timestamp`. */
void mvcc_validate(Area area, Arena *arena, const View *view, Span span, Timestamp timestamp,
                   Findings *findings);

/* Adds as conflicts the intents of transactions whose snapshot is below `timestamp`. */
void mvcc_find_intents(Area area, Arena *arena, Span span, Timestamp timestamp, Findings *findings);

Timestamp transaction_snapshot_of(Bytes id);

Intent *intent_decode(Arena *arena, Bytes stored);

/* Borrowed, and found without decoding the row: a walk may pass a million. */
Bytes intent_transaction(Bytes stored);

void findings_add_conflict(Findings *findings, Arena *arena, Bytes key, const Intent *intent);

/* These borrow the keys and the value. */
KvRow *kv_row_new(Arena *arena, Version version);
KvSpan *kv_span_new(Arena *arena, Span span);
Version kv_row_version(const KvRow *row);
Span kv_span_of(const KvSpan *span);

/* NULL data if, and only if, the row is absent. */
static inline Bytes kv_row_value(const KvRow *row)
{
    if (row->is_absent)
        return (Bytes){0};
    return row->value.len > 0 ? bytes_of_field(row->value) : bytes_of_text("");
}

static inline size_t kv_row_bytes(const KvRow *row)
{
    return row->key.len + row->value.len;
}
