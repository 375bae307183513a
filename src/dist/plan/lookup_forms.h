/*
 * Other plan nodes that give the rows of a lookup join, in no order and perhaps with more columns.
 * They live in the plan's arena, and borrow from the join.
 */
#pragma once

#include "dist/plan/physical.h"

/* Its right input scans the whole table. */
const PlanNode *lookup_as_hash_join(PhysicalPlan *plan, const PlanNode *join);

/* For an inner join: a look-up in the table, whose input finds the primary keys in the index. */
const PlanNode *lookup_in_two_steps(PhysicalPlan *plan, const PlanNode *join);
