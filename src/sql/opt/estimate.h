/* Guesses at numbers of rows, from the tables' statistics or from defaults. */
#pragma once

#include "sql/opt/memo.h"

/* The nearest whole number from 1 to 10^18. */
double estimate_whole(double count);

/* Comes before any estimate for the table. May yield, and set the memo's `failure`. */
void estimate_read_statistics(Memo *memo, const TableDescriptor *table);

double estimate_table_rows(const Memo *memo, const TableDescriptor *table);

/* Both record distinct counts, for the group that makes the columns. */
void estimate_record_distinct(Memo *memo, ColumnId column, double count);
void estimate_table_columns(Memo *memo, const TableDescriptor *table, ColumnList ids);

/* All are at least 1. The last allows for the ranges that the group holds the column to. */
double estimate_distinct(const Memo *memo, ColumnId column);
double estimate_expression_distinct(const Memo *memo, const Expr *expr);
double estimate_distinct_in(const Memo *memo, const Group *group, const Expr *expr);

/* How many of the group's rows agree on the columns of `keys`. At least 1. */
double estimate_chunk_rows(const Memo *memo, const Group *group, Ordering keys);

/* The rest give a share of rows, from 0 to 1. These two, that for which a condition is true. */
double estimate_selectivity(const Memo *memo, const Expr *condition);
double estimate_conjuncts(const Memo *memo, ConjunctList conjuncts);

/* That in which the column is within the ranges that the condition allows it. */
double estimate_ranges(const Memo *memo, ColumnId column, const Expr *condition);

/* That of all pairs of rows which pass the conjuncts. */
double estimate_pairs(const Memo *memo, const Group *left, const Group *right,
                      ConjunctList conjuncts);
