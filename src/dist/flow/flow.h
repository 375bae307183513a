/* A flow as a FlowSpec describes it: everything made and joined, and nothing started. */
#pragma once

#include "dist/flow/inbox.h"

/* Work that needs a fiber of its own. */
typedef struct FlowTask {
    const char *name;
    FiberFunction *run;
    void *subject;
} FlowTask;

typedef struct Flow {
    FlowContext context;
    LIST(FlowTask) tasks;
    InboxList inboxes;
    Source *result; /* on the gateway only */
    struct Flow *next_registered;
} Flow;

/* The flow lives in the context's arena and borrows the spec. Does not yield. */
Error *flow_build(FlowContext context, const FlowSpec *spec, ProcessorBuilder *build, Flow **flow);
