/* What the files that place plan nodes share; private to this folder. */
#pragma once

#include "base/random.h"
#include "dist/plan/demand.h"
#include "dist/plan/planner.h"

typedef struct Planner {
    Runtime *runtime;
    Kv *kv;
    Arena *arena;
    PhysicalPlan *plan;
    PlannerOptions options;
    RandomStream whims;
    bool is_distributed;
    bool counts_rounds;        /* of the network, besides its bytes */
    Bitset inner_subqueries;   /* uncorrelated ones that are part of this plan, and no step */
    Demand demand;             /* on the node that is being placed */
    bool feeds_lookup;         /* its rows go on to be looked up, through first inputs only */
    Bitset used_subqueries;    /* uncorrelated ones */
    StreamsList *apply_inputs; /* of the outermost apply, while its subplans are being planned */
} Planner;

/* Plans one kind of node. `*streams` comes in as its first input, if it has one. */
typedef Error *NodePlanner(Planner *planner, const PlanNode *node, Streams *streams);

/* For a parent's other inputs than the first. */
Error *plan_input(Planner *planner, const PlanNode *parent, const PlanNode *input,
                  Streams *streams);

/* Whether to give up some work or traffic, to have fewer rounds of the network in a row. */
bool planner_saves_rounds(Planner *planner);

/* Whether to pass over a shortcut this time, so that the longer way is tested too. */
bool planner_has_whim(Planner *planner);

/* Gives the stage a subplan for each of the subqueries, and adds what they keep to `inputs`. */
Error *plan_subplans(Planner *planner, Bitset called, PlanStage *stage, StreamsList *inputs);

/* Adds the single `stage`, with a subplan for each correlated subquery that the node calls. */
Error *plan_calling_stage(Planner *planner, const PlanNode *node, PlanStage *stage,
                          Streams *streams);

/* Each stream drops its own repeats of the keys, so that they need not be sent. Keeps the order. */
Streams plan_early_distinct(PhysicalPlan *plan, Streams input, ColumnList columns, ColumnList keys);

/* scans.c */
NodePlanner plan_scan;

/* joins.c */
NodePlanner plan_join;

/* lookups.c */
NodePlanner plan_lookup;

/* aggregation.c */
NodePlanner plan_group;

/* set_operations.c */
NodePlanner plan_union_all, plan_set_operation, plan_distinct;

/* laterals.c */
NodePlanner plan_project_set, plan_lateral, plan_recursion, plan_work_table;
