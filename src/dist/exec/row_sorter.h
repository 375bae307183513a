/* A stable sort of any number of rows: in memory if they fit, and else by merging runs on tapes. */
#pragma once

#include "dist/exec/core.h"

typedef struct RowSorter RowSorter;

typedef struct SortOptions {
    TypeIdList types;
    Ordering ordering;
    uint64_t needed;  /* of the first rows, or ALL_ROWS; it may drop the others */
    const char *what; /* for the event if it spills; NULL if it serves a spill that has had one */
} SortOptions;

/* It lives in `arena`, and borrows from the options. */
RowSorter *row_sorter_create(const Processor *processor, Arena *arena, SortOptions options);

/* One that puts rows back in order by their last column: a number, which falls in no batch. */
RowSorter *row_sorter_by_number(const Processor *processor, Arena *arena, TypeIdList types);

Error *row_sorter_add(RowSorter *sorter, const Batch *batch);

/* Once all are added: some more rows, valid until the next call, or NULL at the end. */
Error *row_sorter_next(RowSorter *sorter, const Batch **batch);
