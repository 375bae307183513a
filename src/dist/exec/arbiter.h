/* Decides, for one statement, which of the rows that ON CONFLICT is given are written. */
#pragma once

#include "dist/exec/table_write.h"

typedef struct Arbiter Arbiter;

/* `indexes` are positions among the table's, and unique. It lives in `arena`. */
Arbiter *arbiter_create(WriteContext context, Arena *arena, const TableDescriptor *table,
                        IndexList indexes);

/* DO NOTHING: the rows, of the visible columns, that repeat no stored key and no chosen row's. */
Error *arbiter_choose_new(Arbiter *arbiter, Arena *arena, const Batch *rows, IndexList *chosen);

/* The rows of an upsert, as in TableWriterSpec. */
typedef struct UpsertRows {
    const Batch *proposed;
    const Batch *old;
    const Batch *new;
    const Batch *conditions;
} UpsertRows;

/* DO UPDATE: writes the rows as a part of `update`. 21000 if one meets a row that was written. */
Error *arbiter_upsert(Arbiter *arbiter, Arena *arena, TableUpdate *update, UpsertRows rows,
                      IndexList *written);
