/* Bounds the distinct values of a field of a date, which are far fewer than those of the date. */
#pragma once

#include "sql/opt/memo.h"

/* The most values that the expression gives, if it takes such a field and that is known; or 0. */
double date_part_most_values(const Memo *memo, const Expr *expr);
