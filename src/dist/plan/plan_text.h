/* Physical plans as people read them. */
#pragma once

#include "dist/plan/planner.h"

/* Each step's processors and streams, by node. */
void steps_format(Buffer *out, StepList steps);
