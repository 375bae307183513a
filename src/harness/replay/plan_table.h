/* A plan as it ran, in a few lines. */
#pragma once

#include "harness/trace/chronicle.h"

/* REPLAY-6: each stage with the rows that its processors gave, and the streams that went wrong. */
void plan_table_format(Buffer *out, const PlanRun *plan);
