/*
 * A hash join whose right rows are on a tape (MEMORY-12). It takes the left rows in rounds. For
 * each it partitions both sides to find the candidates, sorts those back into the left order, and
 * hands them to the joiner, which so tests the same pairs in the same order as it would in memory.
 */
#pragma once

#include "dist/exec/tape.h"

typedef struct SpilledJoin SpilledJoin;

/* For a processor whose plan and state are a joiner's. It lives in the run's arena. */
SpilledJoin *spilled_join_create(Processor *processor, Tape *right);

/* As a core's `next`. Between rounds the batch is empty. */
Error *spilled_join_next(SpilledJoin *join, const Batch **batch);

/* Whether the join could go on in memory from here: it has joined every left row that it read. */
bool spilled_join_can_stop(const SpilledJoin *join);

/* Stops, and sets the flags of the right rows that have had a match. */
void spilled_join_stop(SpilledJoin *join, bool *is_matched);
