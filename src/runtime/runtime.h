/* One run of one node, from start to crash or stop: its identity, memory, clock and choices. */
#pragma once

#include "base/error.h"

typedef struct Runtime Runtime;

/* Nodes are numbered from 1. */
typedef uint32_t NodeId;

typedef int64_t Nanoseconds;

#define MICROSECONDS INT64_C(1000)
#define MILLISECONDS (1000 * MICROSECONDS)
#define SECONDS (1000 * MILLISECONDS)
#define NO_DEADLINE INT64_MAX

/* The node whose fiber is running. Only for the hooks of libraries that pass no context. */
Runtime *runtime_current(void);

NodeId runtime_node(const Runtime *runtime);

/* All of the node's memory comes from here, and a crash drops it with no clean-up code run. */
Heap *runtime_heap(const Runtime *runtime);

/* The node's own clock, which may be wrong and may jump either way. It is never negative. */
Nanoseconds runtime_now(const Runtime *runtime);

/* The same clock as a date and time: microseconds since 1970 in UTC. */
int64_t runtime_calendar_us(const Runtime *runtime);

/* A number below `bound`, chosen by the host. `site` is a literal that names the decision. */
uint64_t runtime_choose(Runtime *runtime, const char *site, uint64_t bound);

/* From 1 and below 2^24. No two runs of one node share a number, even if it loses its disk. */
uint32_t runtime_run_number(const Runtime *runtime);

/*
 * Ends the node as a crash would, because it cannot go on. From a fiber, a listener or the watcher
 * of losses, but not from inside a library.
 */
_Noreturn void runtime_stop(Runtime *runtime, const Error *reason);
