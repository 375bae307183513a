/* Finds the right rows that each left row may match, when both sides are on tapes. */
#pragma once

#include "dist/exec/row_sorter.h"
#include "dist/exec/tape.h"

/*
 * A candidate has the right side's columns, and then these. One whose CHAIN_LENGTH is not 0 stands
 * for so many rows of the tape of chains, from its RIGHT_NUMBER on, whose keys may yet differ.
 */
typedef enum CandidateColumn {
    RIGHT_NUMBER,
    CHAIN_LENGTH,
    LEFT_NUMBER,
    CANDIDATE_COLUMN_COUNT,
} CandidateColumn;

typedef struct Candidates {
    RowSorter *sorted; /* by left row, and then by right row */
    Tape *chains;      /* right rows with their RIGHT_NUMBER: those of common keys, once each */
} Candidates;

/* For a processor whose plan is a JoinPlan. The result lives in `arena`. */
Error *candidates_find(const Processor *processor, Arena *arena, Tape *left_keys, Tape *right,
                       Candidates *candidates);
