/* Rows of text, as a test file holds them: sorted, compared and aligned. */
#pragma once

#include "base/buffer.h"

typedef LIST(BytesList) TextTable;

/* Views of `cells`, `width` to a row. The last row may be short. */
TextTable text_table_of(Arena *arena, BytesList cells, size_t width);

/*
 * Sorts each stretch of `table` in which the rows of `guide`, which may be the same table, agree
 * in `columns`. With no columns that is all of it.
 */
void text_table_sort_ties(Arena *arena, TextTable table, TextTable guide, IndexList columns);

/* Row after row. */
BytesList text_table_cells(Arena *arena, TextTable table);

bool text_tables_equal(TextTable left, TextTable right);

/* A line for each row, with columns as wide as those of `table` and `other` together need. */
BytesList text_table_align(Arena *arena, TextTable table, TextTable other);
