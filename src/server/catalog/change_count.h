/* How many rows of each table one node's sessions have changed, and so when statistics are stale.
 */
#pragma once

#include "sql/catalog/statistics.h"

typedef struct ChangeCounts ChangeCounts;

/* They live in `arena`, until the node ends. None of these yields. */
ChangeCounts *change_counts_start(Arena *arena);

/* True if the table's statistics may now be stale. */
bool change_counts_add(ChangeCounts *counts, uint32_t table, uint64_t rows);

/* Whether they are, given what they say; NULL if it has none. */
bool change_counts_outdate(ChangeCounts *counts, uint32_t table, const TableStatistics *statistics);

/* Since the last reset. */
uint64_t change_counts_of(ChangeCounts *counts, uint32_t table);

/* As a gathering begins. The number of resets tells whether another has begun since. */
void change_counts_reset(ChangeCounts *counts, uint32_t table);
uint64_t change_counts_resets(ChangeCounts *counts, uint32_t table);
