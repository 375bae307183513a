/* A query's rows as sqllogictest writes them. */
#pragma once

#include "harness/script/script.h"

/* How a runner writes values. TEST-96 */
typedef enum Spelling {
    SPELLING_SQLITE,    /* each by its column's letter */
    SPELLING_SERVER,    /* in the server's text form, as sqllogictest-rs has them */
    SPELLING_COCKROACH, /* likewise, but for booleans and the empty string */
    SPELLING_COUNT,
} Spelling;

/* Every value, row after row, formatted and sorted as `expectation` says. */
BytesList result_values(Arena *arena, const StatementResult *result, const Expectation *expectation,
                        Spelling spelling);

/* The number to 15 digits, which is all that the letter F compares; other text as it is. */
Bytes result_rounded(Arena *arena, Bytes value);

/* "N values hashing to H" */
Bytes result_hash(Arena *arena, BytesList values);
bool line_is_result_hash(Bytes line);

/* The values as lines of a file can hold them: with no line break and no trailing blank. */
BytesList result_literals(Arena *arena, BytesList values);
