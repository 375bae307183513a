/* Rows of text, as a test file holds them: sorted, compared and aligned. */
#pragma once

#include "base/buffer.h"

typedef LIST(BytesList) TextTable;

/* Views of `cells`, `width` to a row. The last row may be short. */
TextTable text_table_of(Arena *arena, BytesList cells, size_t width);

/* Bytewise, column by column. */
void text_table_sort(Arena *arena, TextTable table);

bool text_tables_equal(TextTable left, TextTable right);

/* A line for each row, with columns as wide as those of `table` and `other` together need. */
BytesList text_table_align(Arena *arena, TextTable table, TextTable other);
