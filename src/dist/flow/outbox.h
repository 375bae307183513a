/* The producer's end of a stream to another node. */
#pragma once

#include "dist/flow/source.h"

typedef struct Outbox Outbox;

Outbox *outbox_create(const FlowContext *flow, Source *input, const StreamSpec *stream);

/* A FiberFunction. Closes the input before it returns. */
void outbox_run(void *argument);
