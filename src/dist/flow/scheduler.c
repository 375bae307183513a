#include "dist/flow/scheduler.h"

#include "dist/flow/protocol.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"

/*
 * Two plans can each hold a slot that the other waits for, so a wait must end, and well before the
 * streams of the plan's other flows time out.
 */
#define QUEUE_PATIENCE (500 * MILLISECONDS)

struct Ticket {
    Ticket *next;
};

static bool has_free_slot(const Scheduler *scheduler)
{
    return scheduler->running_count < knob_value(scheduler->runtime, KNOB_FLOW_SLOTS);
}

/* For NULL, the end of the queue. */
static Ticket **link_to(Scheduler *scheduler, const Ticket *ticket)
{
    Ticket **link = &scheduler->queue;
    while (*link != ticket)
        link = &(*link)->next;
    return link;
}

/* Returns why the flow gave up, or NULL if its turn has come. */
static const char *await_turn(Scheduler *scheduler, const Ticket *ticket, const RpcStream *call)
{
    Runtime *runtime = scheduler->runtime;
    Nanoseconds deadline = runtime_now(runtime) + QUEUE_PATIENCE;
    for (bool has_time = true;;) {
        if (scheduler->is_closed)
            return "draining";
        if (rpc_stream_is_ready(call))
            return "cancelled";
        if (scheduler->queue == ticket && has_free_slot(scheduler))
            return NULL;
        if (!has_time)
            return "waited";
        has_time = condition_wait_until(runtime, &scheduler->changed, "a slot", deadline);
    }
}

/* FLOW-21 */
static const char *wait_in_queue(Scheduler *scheduler, uint64_t flow_id, RpcStream *call)
{
    size_t room = knob_value(scheduler->runtime, KNOB_FLOW_QUEUE);
    if (scheduler->queued_count >= room)
        return "full";
    EVENT(scheduler->runtime, "flow-queued", NUMBER_FIELD("flow", flow_id),
          NUMBER_FIELD("room", room));

    Ticket ticket = {0};
    *link_to(scheduler, NULL) = &ticket;
    scheduler->queued_count++;
    rpc_stream_watch(call, &scheduler->changed);
    const char *reason = await_turn(scheduler, &ticket, call);
    rpc_stream_watch(call, NULL);
    scheduler->queued_count--;
    *link_to(scheduler, &ticket) = ticket.next;
    condition_broadcast(scheduler->runtime, &scheduler->changed);
    return reason;
}

/* FLOW-20 */
Error *scheduler_admit(Scheduler *scheduler, Arena *arena, uint64_t flow_id, RpcStream *call)
{
    Runtime *runtime = scheduler->runtime;
    const char *reason = NULL;
    if (scheduler->is_closed)
        reason = "draining";
    else if (fault_fires(runtime, "flow/refuse"))
        reason = "full";
    else if (scheduler->queue || !has_free_slot(scheduler))
        reason = wait_in_queue(scheduler, flow_id, call);
    if (reason)
        return refuse_flow(runtime, arena, flow_id, reason);

    scheduler->running_count++;
    EVENT(runtime, "flow-admitted", NUMBER_FIELD("flow", flow_id),
          NUMBER_FIELD("slots", knob_value(runtime, KNOB_FLOW_SLOTS)));
    return NULL;
}

void scheduler_release(Scheduler *scheduler, uint64_t flow_id)
{
    ASSERT(scheduler->running_count > 0);
    scheduler->running_count--;
    EVENT(scheduler->runtime, "slot-freed", NUMBER_FIELD("flow", flow_id));
    condition_broadcast(scheduler->runtime, &scheduler->changed);
}

void scheduler_set_closed(Scheduler *scheduler, bool is_closed)
{
    scheduler->is_closed = is_closed;
    condition_broadcast(scheduler->runtime, &scheduler->changed);
}
