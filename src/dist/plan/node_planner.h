/* What the files that place plan nodes share; private to this folder. */
#pragma once

#include "dist/plan/planner.h"

typedef struct Planner {
    Runtime *runtime;
    Kv *kv;
    Arena *arena;
    PhysicalPlan *plan;
    bool is_distributed;
    Bitset used_subqueries;    /* uncorrelated ones */
    StreamsList *apply_inputs; /* of the outermost apply, while its subplans are being planned */
} Planner;

/* Plans one kind of node. `*streams` comes in as its first input, if it has one. */
typedef Error *NodePlanner(Planner *planner, const PlanNode *node, Streams *streams);

Error *plan_node(Planner *planner, const PlanNode *node, Streams *streams);

/* Adds the single `stage`, with a subplan for each correlated subquery that the node calls. */
Error *plan_calling_stage(Planner *planner, const PlanNode *node, PlanStage *stage,
                          Streams *streams);

/* set_operations.c */
NodePlanner plan_union_all, plan_set_operation, plan_distinct;

/* laterals.c */
NodePlanner plan_project_set, plan_lateral, plan_recursion, plan_work_table;
