/*
 * What a statement has done to the rows that foreign keys involve, kept until it has ended. It is
 * kept in parts that are small beside the budget, and the full ones in a temporary file.
 */
#pragma once

#include "dist/flow/spill_file.h"
#include "sql/catalog/descriptor.h"

/* Some rows before and after a change. Inserted ones have no `old`, and deleted ones no `new`. */
typedef struct Changed {
    const Batch *old;
    const Batch *new;
} Changed;

typedef struct SpilledPart {
    SpilledBlock old_rows;
    SpilledBlock new_rows;
} SpilledPart;

/* Rows of one table, all inserted, all updated or all deleted. Others read the first three fields.
 */
typedef struct RowChanges {
    uint32_t table;
    bool has_old_rows;
    bool has_new_rows;

    size_t table_width;
    IndexList columns; /* those that are kept: of its indexes' keys, and of its foreign keys */
    TypeIdList types;  /* of those */
    LIST(SpilledPart) full_parts;
    Arena *arena; /* of the last part, which is these three */
    BatchBuilder old_rows;
    BatchBuilder new_rows;
    uint64_t bytes;
} RowChanges;

/* Start one with its first three fields. It lives in `arena`, and so do its file and its errors. */
typedef struct WriteLog {
    Runtime *runtime;
    Arena *arena;
    MemorySettings memory;

    LIST(RowChanges *) changes;
    size_t sealed_count; /* of the first changes, which take no more rows */
    Budget *budget;      /* these two are NULL while there are no changes */
    SpillFile *file;
} WriteLog;

/*
 * Copies what it needs, which for a table that no foreign key involves is nothing. Fails as
 * spill_file_write does.
 */
Error *write_log_add(WriteLog *log, const TableDescriptor *table, Changed rows);

/* Rows that are added from now on go to new changes. */
void write_log_seal(WriteLog *log);

/*
 * Hands over each part of sealed changes in turn, with the table's columns, of which only those
 * that are kept mean anything. `scratch` lasts for one call, or after an error as long as the log.
 */
typedef Error *PartVisitor(void *context, Arena *scratch, Changed rows);
Error *write_log_visit(const WriteLog *log, const RowChanges *changes, PartVisitor *visit,
                       void *context);

/* Frees the rows of sealed changes, which cannot be visited afterwards. */
void write_log_release(const WriteLog *log, RowChanges *changes);
