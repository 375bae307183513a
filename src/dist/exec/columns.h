/* Batches put together from vectors that exist already. */
#pragma once

#include "sql/types/batch.h"

/* The caller sets every column. */
Batch *batch_of_unset_columns(Arena *arena, size_t column_count, size_t row_count);

/* The caller sets the columns that expressions read. The others share one meaningless vector. */
Batch *batch_of_fillers(Arena *arena, size_t column_count, size_t row_count);

/* A view of some columns, and the types of that view. */
Batch *batch_project(Arena *arena, const Batch *batch, IndexList columns);
TypeIdList types_project(Arena *arena, TypeIdList types, IndexList columns);

/* A view of the columns of `left` and then those of `right`, which has as many rows. */
Batch *batch_side_by_side(Arena *arena, const Batch *left, const Batch *right);

/* The opposite of a projection: a view of `column_count` columns, with fillers for the others. */
Batch *batch_spread(Arena *arena, const Batch *batch, IndexList places, size_t column_count);

/* The same for rows of those types, with a zero or an empty value in the other columns. */
Batch *batch_widen(Arena *arena, const Batch *batch, IndexList places, TypeIdList types);

/* A copy of the types, with one for a row's number after them. */
TypeIdList types_with_number(Arena *arena, TypeIdList types);

/* A view with one more column, which borrows the numbers. */
Batch *batch_with_number(Arena *arena, const Batch *batch, int64_t *numbers);

/* The last column, and a view of the others. */
const int64_t *batch_numbers(const Batch *batch);
Batch *batch_without_number(Arena *arena, const Batch *batch);
