/* Writes rows to a table's indexes, holding them to its constraints. */
#pragma once

#include "kv/txn/transaction.h"
#include "sql/catalog/descriptor.h"

/*
 * Inserts rows that have the table's visible columns. If one breaks a constraint or the limit on
 * keys, `*bad_row` is the first such row; it is left alone otherwise. After any failure, roll back.
 */
Error *table_insert(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                    const Batch *rows, size_t *bad_row);

/* Fills a new index from the primary one. 23505 if it is unique and the rows are not. */
Error *table_fill_index(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                        const IndexDescriptor *index);
