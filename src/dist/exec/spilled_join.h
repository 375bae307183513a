/*
 * A hash join whose right rows are dealt to parts (MEMORY-12). It takes the left rows in rounds.
 * For each it deals their keys alike to find the candidates, merges those back into the left order,
 * and hands them to the joiner, which so tests the same pairs in the same order as in memory.
 */
#pragma once

#include "dist/exec/core.h"

typedef struct SpilledJoin SpilledJoin;

/* For a processor whose plan and state are a joiner's. It lives in the run's arena. */
SpilledJoin *spilled_join_create(Processor *processor);
Error *spilled_join_add_right(SpilledJoin *join, const Batch *rows);

/* Once all of those are added: as a core's `next`. Between rounds the batch is empty. */
Error *spilled_join_next(SpilledJoin *join, const Batch **batch);

/*
 * Sets `*right` to the right rows, in the run's arena, if the join can go on in memory from here:
 * it has joined every left row that it read, and the account has room for them and their chains.
 */
Error *spilled_join_recall(SpilledJoin *join, MemoryAccount *account, const Batch **right);

/* After that: stops, and sets the flags of the right rows that have had a match. */
void spilled_join_stop(SpilledJoin *join, bool *is_matched);
