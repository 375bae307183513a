/* What rules need to know of an expression before they move it. */
#pragma once

#include "sql/opt/memo.h"

Traits traits_of(const Memo *memo, const Expr *expr);
Traits traits_of_list(const Memo *memo, ExprList expressions);
void traits_add(Arena *arena, Traits *traits, Traits more);

/* Whether its work can raise a data error, apart from any in its expressions. */
bool operator_can_fail(const Memo *memo, const Operator *shape);

/* Adds to `set` the columns whose expressions are volatile, and so are computed even if unread. */
Bitset columns_with_volatile(const Memo *memo, Bitset set, ColumnList columns,
                             ExprList expressions);

/* The columns of which any one, if it is null, makes the expression null. */
Bitset columns_that_null(Arena *arena, const Expr *expr);

/* Likewise, those that keep a condition from being true. */
Bitset columns_that_reject(Arena *arena, const Expr *condition);

bool is_never_null(const Expr *expr, Bitset not_null_columns);

/* Whether it might accept 1.0 and reject 1.00, which are in one group. */
bool tells_equal_values_apart(const Expr *expr);
