/* Every sort of record that a test file can hold. A new one needs a row in record_types.c. */
#pragma once

#include "harness/script/script.h"

/* NULL if no record starts with this word. */
const RecordType *record_type_find(Bytes name);

void record_types_append_names(Arena *arena, TextList *names);

/* The first lines of sqllogictest's own records. */
HeaderReader header_read_statement;
HeaderReader header_read_query;

/* TEST-9 */
#define COLUMN_LETTERS "IRTBFODP?"

/* `nosort`, `rowsort` or `valuesort` */
Error *header_read_sort_mode(Arena *arena, Bytes word, SortMode *sort);
const char *header_sort_mode_name(SortMode sort);
