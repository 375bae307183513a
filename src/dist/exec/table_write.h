/* Changes and deletes rows in a table's indexes, holding them to its constraints. */
#pragma once

#include "dist/exec/write_log.h"
#include "kv/txn/transaction.h"
#include "sql/catalog/row_format.h"
#include "sql/expr/context.h"

/* Foreign keys are not checked here: whoever owns the log does that once the statement has ended.
 */
typedef struct WriteContext {
    Transaction *transaction;
    const EvaluationContext *evaluation;
    WriteLog *log;
} WriteContext;

/* Whether the key of a new entry might be taken, which costs a read to find out. */
bool index_may_conflict(const TableDescriptor *table, const IndexDescriptor *index);

/* Gives rows that have the visible columns of a table with a hidden key a new key each. */
Error *table_add_hidden_keys(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                             const Batch **rows);

/* The rows have the table's columns, of which only the table_key_columns are read. */
Error *table_delete(WriteContext context, Arena *arena, const TableDescriptor *table,
                    const Batch *rows);

/* A part of that: it deletes from one index, reads only that one's full key, and logs nothing. */
Error *table_delete_entries(Transaction *transaction, Arena *arena, const RowFormat *format,
                            const Batch *rows);

/*
 * One statement's changes to rows, each of which it changes once. Keys need to be unique only when
 * it has finished. It lives in `arena`, which is of the node's heap, and so do its errors and
 * the entries that it holds back.
 */
typedef struct TableUpdate TableUpdate;

TableUpdate *table_update_start(WriteContext context, Runtime *runtime, Arena *arena,
                                MemorySettings memory, const TableDescriptor *table);

/* Both batches have all the table's columns. */
Error *table_update_rows(TableUpdate *update, const Batch *old_rows, const Batch *new_rows);

/* Inserts rows as a part of it. They have the visible columns. */
Error *table_update_add_rows(TableUpdate *update, const Batch *rows);
Error *table_update_finish(TableUpdate *update);
