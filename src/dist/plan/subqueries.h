/* Finds the subqueries that a plan node's own expressions call. */
#pragma once

#include "sql/opt/plan_node.h"

Bitset correlated_subqueries_of(Arena *arena, const PlanNode *node);
Bitset uncorrelated_subqueries_of(Arena *arena, const PlanNode *node);
