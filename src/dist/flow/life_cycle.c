/* Starts, cancels and finishes a flow that has been built. */
#include "dist/flow/flow.h"
#include "dist/flow/protocol.h"
#include "runtime/bug.h"
#include "runtime/event.h"

/* One stream may end only after another has arrived, so every arrival is checked first. */
static void await_inboxes(void *argument)
{
    Flow *flow = argument;
    Nanoseconds deadline = runtime_now(flow->context.runtime) + STREAM_TIMEOUT;
    EACH(inbox, flow->inboxes) {
        const Error *error = inbox_check_arrival(*inbox, deadline);
        if (error)
            flow_cancel(flow, error);
    }
    while (flow->pending.count > 0)
        condition_wait(flow->context.runtime, &flow->pending.have_ended,
                       "the end of an inbound stream");
}

void flow_start(Flow *flow)
{
    Runtime *runtime = flow->context.runtime;
    EVENT(runtime, "flow-started", NUMBER_FIELD("flow", flow->context.flow_id));
    if (!flow->result && bug_is_on(runtime, "K02"))
        fiber_yield(runtime);
    flow->pending.count = flow->inboxes.count; /* before any stream can find it in the registry */
    Interruption *outer = fiber_swap_interruption(runtime, &flow->interruption);
    EACH(task, flow->tasks)
        fiber_group_spawn(runtime, &flow->fibers, task->name, task->run, task->subject);
    if (flow->inboxes.count > 0)
        fiber_group_spawn(runtime, &flow->fibers, "inboxes", await_inboxes, flow);
    fiber_swap_interruption(runtime, outer);
}

/* FLOW-14: every wait in a flow leads to a stream, or to somebody who looks at the reason. */
void flow_cancel(Flow *flow, const Error *reason)
{
    FlowContext *context = &flow->context;
    if (context->cancellation)
        return;
    context->cancellation = error_copy(context->arena, reason);
    interruption_raise(context->runtime, &flow->interruption, context->cancellation);

    size_t cut_count = 0;
    EACH(inbox, flow->inboxes)
        cut_count += inbox_cancel(*inbox);
    EACH(outbox, flow->outboxes)
        cut_count += outbox_cancel(*outbox);
    if (cut_count > 0)
        EVENT(context->runtime, "flow-cancelled", NUMBER_FIELD("flow", context->flow_id),
              TEXT_FIELD("sqlstate", reason->sqlstate));
}
