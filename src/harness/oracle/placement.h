/* Whether two plans must give the same rows, and whether they did. INVARIANT-19 */
#pragma once

#include "sql/bind/bound.h"

/* Whether SQL permits the statement one bag of rows only, and running it again changes nothing. */
bool statement_is_determinate(const BoundStatement *statement);

typedef struct NamedRows {
    const char *name; /* the subject of a sentence */
    const Batch *rows;
} NamedRows;

/* NULL if the two are the same bag of rows, and else a sentence about one that differs. */
const char *rows_difference(Arena *arena, NamedRows first, NamedRows second);

bool have_same_types(const Batch *first, const Batch *second);

/* One of each set of equal rows. It borrows their values. */
const Batch *without_repeats(Arena *arena, const Batch *rows);
