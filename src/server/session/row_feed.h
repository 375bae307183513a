/* Rows for a table, from outside. */
#pragma once

#include "sql/catalog/descriptor.h"

/* Where a row came from. */
typedef struct RowOrigin {
    size_t line;
    Bytes excerpt; /* for a message */
    size_t size;   /* in the input */
} RowOrigin;

typedef struct RowFeed {
    const TableDescriptor *table;
    IndexList targets;  /* for each value of a row, its column; the others take their defaults */
    const Expr *filter; /* or NULL */

    /* Gives the next row, all in `arena`, or leaves the line 0 at the end. */
    Error *(*read)(void *context, Arena *arena, Value *values, RowOrigin *origin);

    /* Makes the error of a row that the table has refused say which that was. */
    Error *(*locate)(void *context, Arena *arena, Error *error, const RowOrigin *origin);
    void *context;
} RowFeed;
