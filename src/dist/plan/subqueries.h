/* Finds the subqueries that a plan node's own expressions call. */
#pragma once

#include "sql/opt/plan_node.h"

Bitset correlated_subqueries_of(Arena *arena, const PlanNode *node);
Bitset uncorrelated_subqueries_of(Arena *arena, const PlanNode *node);

/*
 * The uncorrelated scalar subqueries that are not volatile, and that one filter of the main query
 * calls and nothing else does. That filter calls no correlated one. None if the statement writes.
 */
Bitset subqueries_of_one_filter(Arena *arena, const QueryPlan *query);

/* Whether it, or a correlated subquery that it calls, calls a volatile function. */
bool is_volatile_in(const QueryPlan *query, const Expr *expr);
