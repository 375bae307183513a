/* Bags of rows. Columns are numbered by their position in the row. */
#pragma once

#include "harness/model/trial.h"

/* Rows that tie, run after run. Each is a view of the list that was sorted. */
typedef LIST(Rows) Runs;

Row row_filled(Trial *trial, size_t width, Cell *cell);

/* These two keep the doubts of the rows that they are given. */
Row row_joined(Trial *trial, Row left, size_t left_width, Row right, size_t right_width);
Row row_narrowed(Trial *trial, Row row, IndexList columns);

Row row_doubted(Row row, Cell *doubt);

/* Of these columns, the cell that says best why they have no value; or NULL. Settles them all. */
Cell *row_obstacle(Trial *trial, Row row, IndexList columns);

bool row_has_null(Row row, IndexList columns);
int row_compare(Trial *trial, Ordering ordering, Row left, Row right);
void row_format(Buffer *out, Row row, size_t width);

IndexList columns_up_to(Trial *trial, size_t width);
IndexList columns_of_ordering(Trial *trial, Ordering ordering);
Ordering ordering_of_columns(Trial *trial, IndexList columns);

void rows_add(Trial *trial, Rows *rows, Row row);
void rows_add_all(Trial *trial, Rows *rows, Rows more);

/*
 * The sure rows that have values in these columns. The others are added to `aside`, and those that
 * were sure become doubtful.
 */
Rows rows_sift(Trial *trial, Rows rows, IndexList columns, Rows *aside);

/* The doubt of the first row that is doubtful and no ghost, or NULL. */
Cell *rows_doubt(Rows rows);

/* Sorts sifted rows in place. */
Runs rows_sort(Trial *trial, Rows rows, Ordering ordering);

/* The run of those that `rows_sort` gave which ties with the row, or NULL. */
const Rows *runs_find(Trial *trial, Runs runs, Ordering ordering, Row row);

/* Any `count` of the rows, in any order. They are moved to the front of the list. */
Rows rows_choose(Trial *trial, Rows rows, size_t width, size_t count);

void rows_exchange(Row *first, Row *second);
bool rows_are_identical(Trial *trial, Rows rows, size_t width);
