/* A query's rows as sqllogictest writes them. */
#pragma once

#include "harness/script/script.h"

/* Every value, row after row, formatted by its column's letter in `types`, and sorted. */
BytesList result_values(Arena *arena, const StatementResult *result, const char *types,
                        SortMode sort);

/* "N values hashing to H" */
Bytes result_hash(Arena *arena, BytesList values);
bool line_is_result_hash(Bytes line);

/* The values as lines of a file can hold them: with no line break and no trailing blank. */
BytesList result_literals(Arena *arena, BytesList values);
