/* The memo as text. */
#pragma once

#include "sql/opt/plan_node.h"

/* The groups that the search reached, each with its properties, members and winners. */
void memo_format(Buffer *out, const QueryPlan *plan);
