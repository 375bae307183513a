/* A plan that was made with placeholders for its parameters, and is given their values later. */
#pragma once

#include "sql/opt/plan_node.h"

/* Whether no values could have led to a much better plan: it reads rows only by unique keys. */
bool generic_plan_suits_any_values(const QueryPlan *plan);

/*
 * Of a plan that does. The result borrows from it and from the values. False if a key would be
 * null, which the plan does not allow for.
 */
bool generic_plan_fill_in(Arena *arena, const QueryPlan *plan, const Value *values,
                          QueryPlan *filled);
