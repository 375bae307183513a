/* Plans a group node: partial aggregates beside the data, and their merging. */
#pragma once

#include "dist/plan/physical.h"

Streams plan_aggregation(PhysicalPlan *plan, Streams input, const PlanNode *group);
