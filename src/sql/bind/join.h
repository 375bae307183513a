/* Joins two parts of a FROM clause, and their names. */
#pragma once

#include "sql/bind/scope.h"

typedef struct BoundFrom {
    const Relation *relation;
    Namespace visible;
    ExprList outer_values; /* of a right side that was bound closed, as it may be lateral */
} BoundFrom;

/* Turns `left` into the join of the two that `join` describes. */
Error *join_bound_items(Scope *scope, const FromItem *join, BoundFrom *left, BoundFrom right);
