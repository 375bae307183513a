/* What an error tells of a row that breaks a constraint, in PostgreSQL's words. */
#pragma once

#include "sql/catalog/descriptor.h"
#include "sql/expr/context.h"
#include "sql/types/batch.h"

/* With no values. The constraint may be NULL. */
Violation violation_in(const TableDescriptor *table, const char *constraint);

/* "Failing row contains (1, null)." The rows have at least the table's visible columns. */
const char *describe_failing_row(Arena *arena, const EvaluationContext *evaluation,
                                 const TableDescriptor *table, const Batch *rows, size_t row);

/* "Key (a, b)=(1, 2)", of the columns at these positions. */
const char *describe_key(Arena *arena, const EvaluationContext *evaluation,
                         const TableDescriptor *table, IndexList columns, const Batch *rows,
                         size_t row);

/* The same of an entry's key in the index. */
const char *describe_index_key(Arena *arena, const EvaluationContext *evaluation,
                               const TableDescriptor *table, const IndexDescriptor *index,
                               Bytes key);
