/* Cuts a finished physical plan into one flow for each node. */
#pragma once

#include "dist/flow/flow_service.h"
#include "dist/plan/physical.h"

/* In the order of the nodes. The specs live in the plan's arena, and share parts. */
FlowSpecList flow_specs_of(const PhysicalPlan *plan);
