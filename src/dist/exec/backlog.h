/*
 * Index entries that a load or a build holds back, to write them in key order. They come in no
 * order, and written as they come, each would cost a search and a block of its own.
 */
#pragma once

#include "kv/txn/transaction.h"

/* Start with `{.arena = arena}`, of an arena that is the backlog's alone. */
typedef struct Backlog {
    Arena *arena;
    KeyValueList entries;
    size_t bytes; /* logical ones */
    size_t taken_count;
} Backlog;

/* Copies the entry. */
void backlog_add(Backlog *backlog, KeyValue entry);

/* Once all are added: the next ones in key order, as many as suit one write, or none at the end. */
KeyValueList backlog_take(Backlog *backlog);

/* Puts the entries, and is then empty. Errors are in `arena`. */
Error *backlog_write(Backlog *backlog, Transaction *transaction, Arena *arena);
