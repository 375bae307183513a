/* The range conjuncts that every row of a group is known to pass. */
#pragma once

#include "sql/opt/memo.h"

typedef struct Restriction {
    ConjunctList conjuncts;
    bool reaches_table; /* a further one would go down unchanged to the scan of the column */
} Restriction;

Restriction restriction_of(const Memo *memo, const Group *group, ColumnId column);

/* Those of the conjuncts that are ranges of the column, added to `found`. */
void restriction_collect(Arena *arena, ConjunctList conjuncts, ColumnId column,
                         ConjunctList *found);
