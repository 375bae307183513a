/* What a statement has done to the rows that foreign keys involve, kept until it has ended. */
#pragma once

#include "sql/catalog/descriptor.h"

/* Rows of one table, all inserted, all updated or all deleted. */
typedef struct RowChanges {
    uint32_t table;
    bool has_old_rows;
    bool has_new_rows;
    IndexList columns; /* those that are kept: of its indexes' keys, and of its foreign keys */
    BatchBuilder old_rows;
    BatchBuilder new_rows;
} RowChanges;

/* Start one with `WriteLog log = {.arena = arena}`. */
typedef struct WriteLog {
    Arena *arena;
    LIST(RowChanges *) changes;
} WriteLog;

/* Copies what it needs, which for a table that no foreign key involves is nothing. One batch may be
 * NULL. */
void write_log_add(WriteLog *log, const TableDescriptor *table, const Batch *old_rows,
                   const Batch *new_rows);
