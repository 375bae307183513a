/* What the plan nodes above a scan do with its rows. */
#pragma once

#include "sql/opt/plan_node.h"

/* Zeroed is that of a root: all of its rows are wanted. */
typedef struct Demand {
    bool is_limited;
    bool is_filtered;
    bool has_soft_limit;
    double rows; /* under a limit, a guess at how many will be read */
} Demand;

Demand demand_on_inputs(const PlanNode *node, Demand demand);

/* Of so many rows. */
double demand_rows_read(Demand demand, double rows);
