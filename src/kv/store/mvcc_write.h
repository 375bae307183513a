/*
 * Changing versions and intents, and keeping count of them. Nothing here yields, and the same calls
 * on the same versions have the same effect on every node.
 */
#pragma once

#include "kv/store/mvcc.h"

typedef struct Writer {
    Area area;
    Usage *usage;
    Arena *arena; /* for findings and scratch */
} Writer;

/* Which keys count as taken. Zeroed, none does. */
typedef struct Vacancy {
    bool needs_no_value;
    Timestamp untouched_since; /* unless 0, those with a later version, even a tombstone */
    Timestamp collected;       /* if that is later, any key may have had one */
} Vacancy;

/*
 * Lays each row as an intent, unless that was done before or something is found: a conflict, a
 * version newer than the view, or that the key is taken, in which case the row is added.
 * There is at least one, and they are in key order.
 */
void mvcc_write(Writer writer, const View *view, uint64_t sequence, KvRow *const *rows,
                size_t count, Vacancy vacancy, Findings *findings);

/*
 * Makes the intent on each row's key a version at `timestamp`, or at 0 drops it. False if the
 * transaction had none there. The rows are as for a write.
 */
bool mvcc_resolve(Writer writer, KvRow *const *rows, size_t count, Bytes transaction,
                  Timestamp timestamp);

/* Gives the intent back what it held at `savepoint`, unless it was written after `sequence`. */
void mvcc_revert(Writer writer, Bytes key, Bytes transaction, uint64_t savepoint,
                 uint64_t sequence);

/* For a key with a single value. NULL data removes it. */
void mvcc_overwrite(Writer writer, Bytes key, Bytes value);

/* Removes the versions that no view from `timestamp` on can see. */
void mvcc_collect(Writer writer, Span span, Timestamp timestamp);

Usage mvcc_measure(Area area, Arena *arena, Span span);

/* Adds `part` to `total`, `sign` times. */
void usage_add(Usage *total, const Usage *part, int sign);

/* The first key with at least `bytes` of the span before it, or else the last; never the first. */
Bytes mvcc_key_after(Area area, Arena *arena, Span span, uint64_t bytes);

typedef LIST(KvRow *) KvRowList;

/*
 * Lists the keys of the transaction's intents, until there are `most`. Returns the key from which
 * to go on, or an empty one.
 */
Bytes mvcc_list_intents(Writer writer, Span span, Bytes transaction, size_t most, KvRowList *rows);
