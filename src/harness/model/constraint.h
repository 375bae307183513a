/* Changes of a table's rows in the trial's draft, and the constraints that they must meet. */
#pragma once

#include "harness/model/meaning.h"

/* Makes the changes, and logs them. Each violation must be raised. */
void change_rows(Trial *trial, const TableDescriptor *table, RowChangeList changes);

/* Once the statement has made its own changes: the checks and actions that they call for. */
void enforce_foreign_keys(Trial *trial);

/* A row of all the table's columns, from its visible ones at least. */
Row row_for_table(Trial *trial, const TableDescriptor *table, Row row, size_t width);

/* Computes a new row's generated columns in place. */
void row_generate(Trial *trial, const TableDescriptor *table, Row row);

/* Whether the index forbids a table to have both. */
bool rows_collide(Trial *trial, const IndexDescriptor *index, Row left, Row right);

/* That every cell has a value, and NOT NULL. */
void check_cells(Trial *trial, const TableDescriptor *table, Row row);

/* The same, and every CHECK. */
void check_row(Trial *trial, const TableDescriptor *table, Row row);

/* That no two of the fresh rows collide, and none with a row that was kept. */
void check_unique(Trial *trial, const IndexDescriptor *index, Rows fresh, Rows kept);

/* A CHECK or a foreign key. */
void check_constraint(Trial *trial, const TableDescriptor *table, const Constraint *constraint,
                      Rows rows);
