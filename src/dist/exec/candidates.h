/* Finds the right rows that each left row may match, when both sides are dealt to parts. */
#pragma once

#include "dist/exec/dealer.h"
#include "dist/exec/row_sorter.h"

/* A left row whose key is common has, in place of candidates, a stretch of the tape of chains. */
typedef enum StretchColumn {
    STRETCH_FIRST,
    STRETCH_LENGTH,
    STRETCH_KEYS, /* those of the left row start here, and its number follows them */
} StretchColumn;

typedef struct Candidates {
    RowSorter *pairs;     /* a right row, then a left one's number; by left and then right row */
    RowSorter *stretches; /* by left row; the keys in one may yet differ from that row's */
    Tape *chains;         /* the right rows of common keys, once each, as their parts have them */
} Candidates;

/*
 * For a processor whose plan is a JoinPlan. The left keys have numbers. A pair has only the
 * `paired` columns of its right row. The result lives in `arena`.
 */
Error *candidates_find(const Processor *processor, Arena *arena, Dealer *left_keys, Dealer *right,
                       IndexList paired, Candidates *candidates);
