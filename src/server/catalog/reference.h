/* Follows a foreign key, in either direction. All that it looks at is read by the transaction. */
#pragma once

#include "server/catalog/row_reader.h"
#include "sql/catalog/row_format.h"
#include "sql/expr/context.h"

/*
 * A foreign key of the child table, with its parent. A key is the parent's, as its unique index
 * stores it. Rows have their table's columns, of which only the key's are read.
 */
typedef struct Reference {
    Transaction *transaction;
    const EvaluationContext *evaluation;
    const Constraint *constraint;
    const TableDescriptor *child;
    const TableDescriptor *parent;
    IndexList child_columns; /* positions, which pair up */
    IndexList parent_columns;
    RowFormat parent_format;
} Reference;

Reference reference_of(Transaction *transaction, const EvaluationContext *evaluation, Arena *arena,
                       const TableDescriptor *child, const Constraint *constraint,
                       const TableDescriptor *parent);

/* NULL data if one of the columns is null. */
Bytes reference_parent_key(const Reference *reference, Arena *arena, const Batch *parents,
                           size_t row);

/* Whether the parent has each key. Those with NULL data count as present. */
Error *reference_find_parents(const Reference *reference, Arena *arena, const Bytes *keys,
                              size_t count, bool **is_present);

/* 23503 if one of the rows lacks its parent, unless no stored row has that key any more. */
Error *reference_check_children(const Reference *reference, Arena *arena, const Batch *children);

/* `parents` has, for each of the children, the position of the row that it refers to. */
typedef Error *ChildVisitor(void *context, Arena *arena, const Batch *children, IndexList parents);

/* Passes on the whole rows that refer to any of the parents, none of which has a null in its key.
 */
Error *reference_visit_children(const Reference *reference, Arena *arena, const Batch *parents,
                                IndexList sought, ChildVisitor *visit, void *context);
