/* Carries out the DDL that the binder has checked, within the caller's transaction. */
#pragma once

#include "dist/flow/budget.h"
#include "server/catalog/catalog.h"
#include "sql/expr/context.h"

/* Whether it reads the table's rows, so that a writer's commit meanwhile would make it fail. */
bool change_reads_rows(Arena *arena, const CatalogChange *change);

/* What a change is carried out with. */
typedef struct ChangeContext {
    Runtime *runtime;
    Catalog *catalog;
    Transaction *transaction;
    const EvaluationContext *evaluation;
    MemorySettings memory;
} ChangeContext;

/* An error of class 23, 54000 or an error of a conversion if the rows do not suit the new
 * descriptor. */
Error *schema_apply(ChangeContext context, Arena *arena, CatalogChangeList changes);

/* 23514 or 23503 unless every row, as the transaction has left it so far, meets the constraint. */
Error *schema_prove(Catalog *catalog, Transaction *transaction, const EvaluationContext *evaluation,
                    Arena *arena, const TableDescriptor *table, const Constraint *constraint);

/* Adds entries that the index lacks. 23505 if it is unique and they are not new. */
Error *fill_index(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                  const IndexDescriptor *index, KeyValueList entries);
