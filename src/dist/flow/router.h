/* Moves a source's rows into pipes. */
#pragma once

#include "dist/flow/pipe.h"

typedef struct RowRouter {
    const FlowContext *flow;
    Source *input;
    IndexList hash_columns; /* unused with one output */
    PipeList outputs;
    Condition has_room;
} RowRouter;

RowRouter *row_router_create(const FlowContext *flow, Source *input, IndexList hash_columns,
                             size_t output_count);

/* A FiberFunction. Closes the input and ends every output before it returns. */
void row_router_run(void *argument);
