/* A cluster's clocks, network, disks and scheduler in one thread, all decided by one seed. */
#pragma once

#include "runtime/event.h"
#include "runtime/knob.h"

typedef struct Simulator Simulator;

typedef enum FaultLevel {
    FAULTS_NONE,
    FAULTS_LIGHT,
    FAULTS_HEAVY,
} FaultLevel;

typedef void EventObserver(void *context, const Event *event);

typedef struct SimulatorOptions {
    uint64_t seed;
    uint32_t node_count;
    FaultLevel faults;
    size_t data_bytes;       /* roughly what the run will store; the smallest knobs grow with it */
    EventObserver *observer; /* may be NULL */
    void *observer_context;

    /* A run that outlasts either budget is a livelock, reported as a stall. 0 is the default. */
    Nanoseconds time_budget; /* an hour of virtual time */
    uint64_t step_budget;    /* 200 million turns of fibers and deliveries */
} SimulatorOptions;

/* Every node starts with a runtime, an empty disk and no fiber. One simulator exists at a time. */
Simulator *simulator_create(const SimulatorOptions *options);

/* Drops every node as a crash would. */
void simulator_destroy(Simulator *simulator);

typedef Error *SimulatorTask(Runtime *runtime, void *argument);

/*
 * Runs the cluster until `task`, in a new fiber on `node`, has returned, and returns its result.
 * `label` keys every choice that the task causes, on any node, so a retry needs a label of its own.
 * If nothing can run before then, or a budget runs out, the result is a stall: XX000 in `arena`,
 * saying what each fiber waits for.
 */
Error *simulator_run(Simulator *simulator, Arena *arena, NodeId node, uint64_t label,
                     SimulatorTask *task, void *argument);

/* Runs until every fiber has ended and no message is in flight, or reports a stall. */
Error *simulator_settle(Simulator *simulator, Arena *arena);

bool simulator_has_stalled(const Simulator *simulator);

/*
 * Between runs: drops the node's fibers, memory, connections and unsynced writes, and gives it a
 * new runtime.
 */
void simulator_restart(Simulator *simulator, NodeId node);

/* For calls that do not yield, between runs. Valid until the node restarts. */
Runtime *simulator_runtime(Simulator *simulator, NodeId node);

/* A number below `bound` that depends on the seed, the site and the label alone. */
uint64_t simulator_choose(Simulator *simulator, const char *site, uint64_t label, uint64_t bound);

/* Replaces the seed's choice for the rest of the run. */
void simulator_set_knob(Simulator *simulator, Knob knob, size_t value);

/* While plain, knobs that were not set have their defaults and no seeded fault fires. */
void simulator_set_plain(Simulator *simulator, bool is_plain);

uint64_t simulator_trace_hash(const Simulator *simulator);
uint64_t simulator_fault_count(const Simulator *simulator);
