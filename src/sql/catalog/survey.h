/* Works out a table's statistics in one pass over its rows, in memory that does not grow with them.
 */
#pragma once

#include "sql/catalog/descriptor.h"
#include "sql/catalog/statistics.h"

typedef struct Survey Survey;

/* The survey and its result live in `arena`. Borrows the table. */
Survey *survey_start(Arena *arena, const TableDescriptor *table);

/* The rows have every column of the table. The same rows in the same order give the same result. */
void survey_add(Survey *survey, Arena *scratch, const Batch *rows);

const TableStatistics *survey_finish(Survey *survey);
