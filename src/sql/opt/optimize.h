/* Normalizes a query into a memo, explores alternatives, and picks the cheapest. */
#pragma once

#include "sql/opt/plan_node.h"

/* The plan borrows from the query. */
Error *optimize_query(Arena *arena, const BoundQuery *query, QueryPlan *plan);
