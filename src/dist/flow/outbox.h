/* The producer's end of a stream to another node. */
#pragma once

#include "dist/flow/pipe.h"

typedef struct Flow Flow;
typedef struct Outbox Outbox;

/* `pipe` is the one whose source `input` is, or NULL. */
Outbox *outbox_create(Flow *flow, Source *input, const Pipe *pipe, const StreamSpec *stream);

/* A FiberFunction. Closes the input before it returns, and cancels the flow if the stream breaks.
 */
void outbox_run(void *argument);

/* For a flow that has been cancelled. Returns whether the outbox had yet to send its end. */
bool outbox_cancel(Outbox *outbox);
