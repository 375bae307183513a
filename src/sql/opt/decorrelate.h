/* Takes the outer values out of a subquery, so that it can be computed once and joined. */
#pragma once

#include "sql/opt/memo.h"

/* For any outer values, the rows of `rows` that pass the conjuncts. */
typedef struct Decorrelated {
    Group *rows; /* uses no outer value */
    ConjunctList conjuncts;
} Decorrelated;

/*
 * Gives the same rows as the group does, with its columns and perhaps more. False if there is no
 * way, or if it would compute something that can fail for rows that the group does not.
 */
bool pull_correlation(Memo *memo, Group *group, Decorrelated *result);

/*
 * For an aggregation with no keys. At most one row passes the conjuncts, and none if it had nothing
 * to aggregate.
 */
bool pull_correlation_from_aggregation(Memo *memo, const Operator *grouping, Decorrelated *result);

/* The simplified expression with these in place of its outer values. */
const Expr *with_outer_values(Memo *memo, const Expr *expr, ExprList outer_values);
