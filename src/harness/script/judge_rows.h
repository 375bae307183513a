/* The part of the judge that compares a query's rows, in whichever form the file gives them. */
#pragma once

#include "harness/script/judge.h"

/* The rows have as many columns as the record has type letters. */
Judgement judge_rows(Arena *arena, Map *labels, const Record *record,
                     const StatementResult *result);

/* Aligned lines, formatted and sorted as the expectation asks where it can. */
BytesList rows_for_reading(Arena *arena, const Expectation *expectation,
                           const StatementResult *result);
