/* Places a query's plan nodes on the cluster, as processors and streams. */
#pragma once

#include "dist/plan/options.h"
#include "dist/plan/physical.h"
#include "kv/txn/kv.h"

/* One plan to run: an uncorrelated subquery's, or the main query's. */
typedef struct Step {
    uint32_t subquery; /* MAIN_QUERY, or which */
    PhysicalPlan plan;
    const PlanStage *last;      /* whose columns are the result */
    Bitset subqueries;          /* the earlier steps whose results it uses */
    FlowStatistics *statistics; /* if set, running the step fills it in */
} Step;

#define MAIN_QUERY UINT32_MAX

typedef LIST(Step) StepList;

/* The steps in the order they must run; the main query's is last. They borrow from `query`. */
Error *plan_query(Runtime *gateway, Kv *kv, Arena *arena, const QueryPlan *query,
                  PlannerOptions options, StepList *steps);
