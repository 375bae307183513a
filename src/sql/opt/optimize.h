/* Normalizes a query into a memo, explores alternatives, and picks the cheapest. */
#pragma once

#include "sql/opt/options.h"
#include "sql/opt/plan_node.h"

/* The plan borrows from the query. Yields only to find statistics. */
Error *optimize_query(Arena *arena, const BoundQuery *query, const OptimizerOptions *options,
                      QueryPlan *plan);
