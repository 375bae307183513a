/* Moves a source's rows into pipes. */
#pragma once

#include "dist/flow/meter.h"
#include "dist/flow/pipe.h"
#include "dist/flow/routing.h"

typedef struct RouterOutput {
    uint32_t stream;
    Pipe *pipe;
    Measurement *measurement; /* or NULL */
} RouterOutput;

typedef struct RowRouter {
    const FlowContext *flow;
    Source *input;
    Routing routing;
    LIST(RouterOutput) outputs;
    const Meters *meters; /* if the outputs have measurements */
    Condition has_room;
} RowRouter;

/* `streams` has one for each output of the routing. `meters` may be NULL. */
RowRouter *row_router_create(const FlowContext *flow, Source *input, Routing routing,
                             StreamSpec *const *streams, Meters *meters);

/* A FiberFunction. Closes the input and ends every output before it returns. */
void row_router_run(void *argument);
