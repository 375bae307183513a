/*
 * Index entries that a write or a build holds back, to write them in key order. They come in
 * no order, and written as they come, each would cost a search and a block of its own. Those that
 * pass the memory budget wait in a temporary file, so adding and taking fail as spill_file.h says.
 * An interruption of the fiber fails them too.
 */
#pragma once

#include "dist/flow/budget.h"
#include "kv/txn/transaction.h"

typedef struct Backlog Backlog;

/* It lives in `arena`, which is of the node's heap. */
Backlog *backlog_create(Runtime *runtime, Arena *arena, MemorySettings memory);

/* Of the entries that it holds. */
typedef struct BacklogSize {
    uint64_t count;
    uint64_t bytes; /* of their keys and values */
} BacklogSize;

BacklogSize backlog_size(const Backlog *backlog);

/* Copies the entries. An error is in `arena`. */
Error *backlog_add(Backlog *backlog, Arena *arena, KeyValueList entries);

/*
 * Once all are added: copies of the next ones in a stable key order, or none at the end. They are
 * `max_count`, or fewer if they are large.
 */
Error *backlog_take(Backlog *backlog, Arena *arena, size_t max_count, KeyValueList *entries);

/* An InterruptionListener. The first take of gigabytes merges for long, and this alone stops it. */
void backlog_cancel(void *backlog, const Error *reason);

/* Takes them all, as many at a time as suit one write. `scratch` lasts for that call. */
typedef Error *EntryWriter(void *context, Arena *scratch, KeyValueList entries);
Error *backlog_drain(Backlog *backlog, Arena *arena, EntryWriter *write, void *context);
