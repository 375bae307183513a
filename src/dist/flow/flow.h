/* A flow as a FlowSpec describes it: processors and streams, and the fibers that run them. */
#pragma once

#include <sys/queue.h>

#include "dist/flow/inbox.h"
#include "dist/flow/meter.h"
#include "dist/flow/outbox.h"

/* Work that needs a fiber of its own. */
typedef struct FlowTask {
    const char *name;
    FiberFunction *run;
    void *subject;
} FlowTask;

struct Flow {
    FlowContext context;
    LIST(FlowTask) tasks;
    InboxList inboxes;
    PendingStreams pending;
    LIST(Outbox *) outboxes;
    FiberGroup fibers;
    Interruption interruption; /* that all its work is under */
    Meters *meters;            /* or NULL */
    Source *result;            /* on the gateway only */
    LIST_ENTRY(Flow) registered;
};

/* The flow lives in the context's arena and borrows the spec. Does not yield. */
Error *flow_build(FlowContext context, const FlowSpec *spec, ProcessorBuilder *build, Flow **flow);

/* Spawns its `fibers`, which end when all of its streams have. Does not yield. */
void flow_start(Flow *flow);

/* Cuts its streams, and has its processors fail with a copy of the first reason. Does not yield. */
void flow_cancel(Flow *flow, const Error *reason);
