/* Guesses at numbers of rows, from the tables' statistics or from defaults. */
#pragma once

#include "sql/opt/memo.h"

/* The share of rows that one bound, such as `x < 7`, lets through. */
#define BOUND_SELECTIVITY (1.0 / 3)

/* The nearest whole number from 1 to 10^18. */
double estimate_whole(double count);

double estimate_table_rows(const TableDescriptor *table);

/* Both record distinct counts, for the group that makes the columns. */
void estimate_record_distinct(Memo *memo, ColumnId column, double count);
void estimate_table_columns(Memo *memo, const TableDescriptor *table, ColumnList ids);

/* Both are at least 1. */
double estimate_distinct(const Memo *memo, ColumnId column);
double estimate_expression_distinct(const Memo *memo, const Expr *expr);

/* The share of rows, from 0 to 1, for which the condition is true. */
double estimate_selectivity(const Memo *memo, const Expr *condition);
double estimate_conjuncts(const Memo *memo, ConjunctList conjuncts);

/* How many pairs of a join's rows agree on its keys. */
double estimate_key_matches(const Memo *memo, const Operator *join);
