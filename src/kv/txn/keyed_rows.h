/* A caller's rows in key order, as requests want them, each remembering where it came from. */
#pragma once

#include "kv/range/descriptor.h"

typedef struct KeyedRow {
    KvRow row; /* first, so that a pointer to it leads back here */
    size_t position;
} KeyedRow;

/* Borrows the key and the value. A row with NULL data for a value is absent. */
void keyed_rows_add(RangeRequest *request, Arena *arena, Bytes key, Bytes value);

/* Rows with one key stay in the order in which they were added. */
void keyed_rows_sort(RangeRequest *request, Arena *arena);

static inline size_t keyed_row_position(const KvRow *row)
{
    return ((const KeyedRow *)row)->position;
}
