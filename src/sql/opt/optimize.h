/* Normalizes a query into a memo, explores alternatives, and picks the cheapest. */
#pragma once

#include "sql/opt/options.h"
#include "sql/opt/plan_node.h"

/* The plan borrows from the query. Yields only to find statistics. */
Error *optimize_query(Arena *arena, const BoundQuery *query, const OptimizerOptions *options,
                      QueryPlan *plan);

typedef struct PlanWhim {
    uint64_t bits;    /* not 0; they pick more rules to turn off, and perturb costs */
    bool may_be_dear; /* its plan may cost a fixed amount more than twice the best */
} PlanWhim;

/* Replaces the plan that optimize_query gave for the same arguments, if the whim's is allowed. */
Error *optimize_by_whim(Arena *arena, const BoundQuery *query, const OptimizerOptions *options,
                        PlanWhim whim, QueryPlan *plan);
