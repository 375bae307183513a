/* Physical plans as people read them. */
#pragma once

#include "dist/plan/planner.h"

/* Each step's processors and streams, by node, with the measurements of a step that has run. */
void steps_format(Buffer *out, StepList steps, bool shows_times);

/* The same as a Graphviz graph, with `title` above it. */
void steps_format_graph(Buffer *out, StepList steps, bool shows_times, Bytes title);

/* Lines for what one processor computes, and how it merges and routes rows, but not its streams. */
void processor_format_briefly(Buffer *out, const Step *step, const Processor *processor);
