/* A subquery in the form in which it can be joined with the rows that call it. */
#pragma once

#include "sql/opt/decorrelate.h"

/* The subquery gives `values` for each of the rows for which `condition` holds too. */
struct Unnesting {
    bool is_possible;
    bool is_used; /* its columns can stand in only one place of a plan */

    Decorrelated source; /* has no `rows` if the subquery reads no table */

    /*
     * It has exactly one row before `condition`, like an aggregation with no keys. If none of the
     * source's passes, then the expressions are still right when its columns are null.
     */
    bool has_one_row;
    const Expr *condition; /* true unless it has one row */
    ExprList values;       /* none under EXISTS */
};

/* NULL unless the subquery that `call` names can be joined, and has not been yet. */
Unnesting *unnesting_of(Memo *memo, const Expr *call);
