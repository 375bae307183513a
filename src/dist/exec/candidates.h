/* Finds the right rows that each left row may match, when both sides are on tapes. */
#pragma once

#include "dist/exec/row_sorter.h"
#include "dist/exec/tape.h"

/* A left row whose key is common has, in place of candidates, a stretch of the tape of chains. */
typedef enum StretchColumn {
    STRETCH_FIRST,
    STRETCH_LENGTH,
    STRETCH_LEFT_NUMBER,
    STRETCH_COLUMN_COUNT,
} StretchColumn;

/* Unless the join follows its left side, a right row has its number after its own columns. */
typedef struct Candidates {
    RowSorter *pairs;     /* a right row, then a left one's number; by left and then right row */
    RowSorter *stretches; /* by left row; the keys in one may yet differ from that row's */
    Tape *chains;         /* the right rows of common keys, once each */
} Candidates;

/* For a processor whose plan is a JoinPlan. The result lives in `arena`. */
Error *candidates_find(const Processor *processor, Arena *arena, Tape *left_keys, Tape *right,
                       Candidates *candidates);
