/* Guesses at numbers of rows, from the tables' statistics or from defaults. */
#pragma once

#include "sql/opt/memo.h"

/* The share of rows that one bound, such as `x < 7`, lets through. */
#define BOUND_SELECTIVITY (1.0 / 3)

/* A whole number up to 10^18, and 0 only for values with no rows. */
double estimate_rows(const Memo *memo, const Operator *member);

/* Records the distinct count of each column that the group makes. */
void estimate_new_columns(Memo *memo, const Group *group);

/* At least 1. */
double estimate_distinct(const Memo *memo, ColumnId column);

/* The share of rows, from 0 to 1, for which the condition is true. */
double estimate_selectivity(const Memo *memo, const Expr *condition);

/* How many pairs of a join's rows agree on its keys. */
double estimate_key_matches(const Memo *memo, const Operator *join);
