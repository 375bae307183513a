/* Decides when a flow that another gateway has sent may start. Zeroed but for `runtime` is ready.
 */
#pragma once

#include "runtime/rpc.h"

typedef struct Ticket Ticket;

typedef struct Scheduler {
    Runtime *runtime;
    size_t running_count;
    Ticket *queue; /* oldest first */
    size_t queued_count;
    bool is_closed;
    Condition changed;
} Scheduler;

/*
 * Takes a slot, and may wait for one. Fails with 08004 if it refuses, or if anything comes on the
 * flow's `call` meanwhile, since that can only be a cancellation.
 */
Error *scheduler_admit(Scheduler *scheduler, Arena *arena, uint64_t flow_id, RpcStream *call);

/* Gives back the slot, whether or not the flow ever started. */
void scheduler_release(Scheduler *scheduler, uint64_t flow_id);

/* While it is closed it refuses every flow, those that wait too. */
void scheduler_set_closed(Scheduler *scheduler, bool is_closed);
