/* What COPY FROM comes to. COPY TO is bound as the query or the write whose rows it prints. */
#pragma once

#include "sql/catalog/descriptor.h"

typedef struct CopyField {
    const ColumnDescriptor *column;
    bool forces_not_null;
    bool forces_null;
} CopyField;

typedef struct BoundCopy {
    const TableDescriptor *table;
    LIST(CopyField) fields; /* of each row of the input, in order */
    const Expr *filter;     /* over positions in the table, or NULL */
} BoundCopy;

/* The position in the table of each field's column. */
IndexList copy_targets(Arena *arena, const BoundCopy *copy);
