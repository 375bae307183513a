/* The functions through which a query reads the rows of a system relation. */
#pragma once

#include "sql/expr/expr.h"

/* A call that gives the number of the relation's rows, as an integer. */
const Expr *expr_system_row_count(Arena *arena, const char *relation);

/* A call that gives one value. Rows are numbered from 1, and columns from 0. */
const Expr *expr_system_value(Arena *arena, const char *relation, const Expr *row, uint32_t column,
                              TypeId type);
