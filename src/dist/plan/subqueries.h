/* Finds the subqueries that a plan node's own expressions call. */
#pragma once

#include "sql/opt/plan_node.h"

Bitset correlated_subqueries_of(Arena *arena, const PlanNode *node);
Bitset uncorrelated_subqueries_of(Arena *arena, const PlanNode *node);

/* Whether it, or a correlated subquery that it calls, calls a volatile function. */
bool is_volatile_in(const QueryPlan *query, const Expr *expr);
