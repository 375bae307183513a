/*
 * Holds a table's writers back while a schema change reads its rows, which their commits would
 * otherwise keep invalidating. The locks only help changes to finish: safety rests on validation,
 * so a lock may be lost, or never granted. They are kept in memory, and end with their connection.
 */
#pragma once

#include "kv/txn/kv.h"
#include "sql/catalog/object.h"

/* A node's locks, and one session's. */
typedef struct LockTable LockTable;
typedef struct LockHolder LockHolder;

/* Both live in `arena`. A holder must release its locks before that ends. */
LockTable *lock_table_start(Runtime *runtime, Arena *arena, Kv *kv);
LockHolder *lock_holder_create(LockTable *locks, Arena *arena);

bool lock_table_is_empty(const LockTable *locks);

/*
 * For a writer: waits while another session has locked the table. One that others may be waiting
 * for, because it `has_written` or has locked tables itself, soon gives up with 40001.
 */
Error *locks_admit_writer(LockHolder *holder, Arena *arena, ObjectId table, bool has_written,
                          bool *has_waited);

/*
 * Stops new writers of the tables on every live node, and waits a short while for those already
 * admitted. False if it had locked them all before.
 */
bool locks_acquire(LockHolder *holder, ObjectIdList tables);

/* Does not yield. If the locks `came_too_late` for a transaction, they are remembered. */
void locks_release(LockHolder *holder, bool came_too_late);

/* How many locks a holder has. Going back to a mark releases the later ones, and does not yield. */
typedef struct LockMark {
    size_t written_count;
    size_t locked_count;
    size_t stream_count;
} LockMark;

LockMark locks_mark(const LockHolder *holder);
void locks_release_since(LockHolder *holder, LockMark mark);

/* Acquires those that were remembered, and forgets them. */
void locks_acquire_remembered(LockHolder *holder);
