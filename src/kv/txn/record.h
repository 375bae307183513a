/* A transaction's record, the one durable fact about how it ended; and acting on that fact. */
#pragma once

#include "kv/txn/kv_parts.h"

typedef struct Fate {
    Timestamp commit_timestamp; /* 0 if it was aborted */
    bool is_forgotten;          /* it is too old for a record: any intent that is left is aborted */
    bool may_be_running;        /* it was aborted, and its gateway may not know */
    bool is_repeat;             /* a call was lost, and the next found the record written */
} Fate;

Bytes record_key_of(Arena *arena, Bytes id);

/* Stores a commit at `timestamp`, or at 0 an abort, unless there is a record. Says what it holds.
 */
Error *record_decide(Kv *kv, Arena *arena, Bytes id, Timestamp timestamp, Fate *fate);

/* The records of the transactions whose snapshot is below `timestamp`. */
Span records_below(Arena *arena, Timestamp timestamp);

/* Sorts the keys. Those that hold no intent of the transaction are left alone. */
Error *resolve_intents(Kv *kv, Arena *arena, Bytes id, BytesList keys, Fate fate);

/* Likewise for all the transaction's intents in a span, which may be empty. */
Error *resolve_intents_within(Kv *kv, Arena *arena, Bytes id, Span span, Fate fate);

/*
 * Has a resolution or a revert, with no rows, act on its transaction's intents in the span. Sets
 * `*is_outdated` if a range says so.
 */
Error *sweep_intents(Kv *kv, Arena *arena, const RangeRequest *request, Span span,
                     bool *is_outdated);
