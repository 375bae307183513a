/* What a row must be by itself: its generated columns, NOT NULL and CHECK. */
#pragma once

#include "sql/catalog/descriptor.h"
#include "sql/expr/context.h"

/* In all three, the rows have at least the table's visible columns. */
Error *rows_generate(Arena *arena, const TableDescriptor *table, Batch *rows);

/* The first row for which the condition is false, or the count of rows. */
Error *rows_find_breach(Arena *arena, const EvaluationContext *evaluation, const Constraint *check,
                        const Batch *rows, size_t *row);

/* 23502 or 23514 for the first row at fault. `*sound_count` is of the rows before that one. */
Error *rows_check(Arena *arena, const EvaluationContext *evaluation, const TableDescriptor *table,
                  const Batch *rows, size_t *sound_count);
