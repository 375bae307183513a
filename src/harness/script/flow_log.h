/* What the `flow` directive prints: each flow's and each stream's own sequence of events. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "runtime/event.h"

typedef struct FlowLog FlowLog;

FlowLog *flow_log_create(Arena *arena);

/* Keeps the event if it is a step in the life of a flow or a stream. */
void flow_log_observe(FlowLog *log, const Event *event);

/* Says nothing of times, ids or how the sequences interleaved, which the seed decides. */
void flow_log_format(Buffer *out, FlowLog *log);

/* From 1, in the order in which `plans` has been asked about them. */
size_t plan_number(Map *plans, int64_t flow_id);
