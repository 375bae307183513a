/* Rows, stored by column. Whoever is handed a vector or a batch only reads it. */
#pragma once

#include "sql/types/value.h"

typedef struct Vector {
    TypeId type;
    bool *nulls; /* never NULL; a null row's value means nothing */
    union {
        void *values;
        int64_t *integers;
        double *floats;
        Numeric *numerics;
        Bytes *strings;
        Interval *intervals;
    };
} Vector;

typedef struct Batch {
    size_t row_count;
    size_t column_count; /* may be 0 */
    Vector *columns;
} Batch;

typedef LIST(TypeId) TypeIdList;

/* Some of a batch's rows, by position. */
typedef struct Selection {
    const uint32_t *rows;
    size_t count;
} Selection;

/* In a selection that is gathered, stands for a row of nulls. */
#define NULL_ROW UINT32_MAX

Selection selection_of_range(Arena *arena, size_t first, size_t count);

/* Room for `row_count` values, none of them null. */
Vector vector_create(Arena *arena, TypeId type, size_t row_count);

/* Borrows what the row points to. */
static inline Value vector_get(const Vector *vector, size_t row)
{
    if (vector->nulls[row])
        return NULL_VALUE;
    switch (type_representation(vector->type)) {
    case AS_INTEGER:
        return (Value){.integer = vector->integers[row]};
    case AS_FLOAT:
        return (Value){.floating = vector->floats[row]};
    case AS_NUMERIC:
        return (Value){.numeric = vector->numerics[row]};
    case AS_BYTES:
        return (Value){.bytes = vector->strings[row]};
    case AS_INTERVAL:
        return (Value){.interval = vector->intervals[row]};
    }
    UNREACHABLE();
}

/* Borrows what the value points to. */
static inline void vector_set(Vector *vector, size_t row, Value value)
{
    vector->nulls[row] = value.is_null;
    if (value.is_null)
        return;
    switch (type_representation(vector->type)) {
    case AS_INTEGER:
        vector->integers[row] = value.integer;
        break;
    case AS_FLOAT:
        vector->floats[row] = value.floating;
        break;
    case AS_NUMERIC:
        vector->numerics[row] = value.numeric;
        break;
    case AS_BYTES:
        vector->strings[row] = value.bytes;
        break;
    case AS_INTERVAL:
        vector->intervals[row] = value.interval;
        break;
    }
}

/* The selected rows, in that order. Strings and large numerics stay borrowed. */
Vector vector_gather(Arena *arena, const Vector *vector, Selection selection);

Batch *batch_create(Arena *arena, TypeIdList types, size_t row_count);
Batch *batch_gather(Arena *arena, const Batch *batch, Selection selection);

/* A view of consecutive rows. */
Batch *batch_slice(Arena *arena, const Batch *batch, size_t first, size_t count);

/* A copy that borrows nothing. */
Batch *batch_copy(Arena *arena, const Batch *batch);

/* A batch that grows by copies that borrow nothing. Appending moves the values. */
typedef struct BatchBuilder {
    Arena *arena;
    Batch batch;
    size_t capacity;
} BatchBuilder;

BatchBuilder batch_builder_create(Arena *arena, TypeIdList types);
void batch_builder_append(BatchBuilder *builder, const Batch *batch);
void batch_builder_append_row(BatchBuilder *builder, const Batch *batch, size_t row);

/* `column` is a ColumnId down to the plan nodes, and a position in a batch from there on. */
typedef struct SortKey {
    uint32_t column;
    bool descending;
    bool nulls_first;
} SortKey;

typedef LIST(SortKey) Ordering;

/* Nulls are equal to each other. */
int batch_compare_rows(Ordering ordering, const Batch *left, size_t left_row, const Batch *right,
                       size_t right_row);

/* All the rows, in order. Those that tie stay as they were. */
Selection batch_sort(Arena *arena, const Batch *batch, Ordering ordering);

/* A hash for each row, on which rows that are equal in `columns` agree, in every build. */
uint64_t *batch_hash_rows(Arena *arena, const Batch *batch, IndexList columns);
