/* A cluster's clocks, network, disks and scheduler in one thread, all decided by one seed. */
#pragma once

#include "runtime/event.h"
#include "runtime/knob.h"
#include "runtime/reach.h"

typedef struct Simulator Simulator;

enum {
    MOST_SIMULATED_NODES = 128
};

typedef enum FaultLevel {
    FAULTS_NONE,
    FAULTS_LIGHT,
    FAULTS_HEAVY,
} FaultLevel;

typedef enum Schedule {
    SCHEDULE_UNIFORM,
    SCHEDULE_PRIORITY,
} Schedule;

/* With any names, only those kinds of fault and points are seeded, and under every seed. */
typedef struct FaultFocus {
    TextList names; /* borrowed */
    uint64_t pace;  /* from 2: a point fires one time in so many */
} FaultFocus;

typedef void EventObserver(void *context, const Event *event);

typedef struct SimulatorOptions {
    uint64_t seed;
    uint32_t node_count;
    FaultLevel faults;
    FaultFocus focus; /* unless the level is none */
    Schedule schedule;
    TextList bugs;           /* to turn on; borrowed */
    size_t data_bytes;       /* roughly what the run will store; the smallest knobs grow with it */
    EventObserver *observer; /* may be NULL */
    void *observer_context;
    ReachCounts *reach; /* counts what the run reaches; may be NULL */

    /* For each call that runs the cluster. Outlasting any is a stall. 0 is the default. */
    Nanoseconds time_budget; /* an hour of virtual time */
    uint64_t step_budget;    /* 200 million turns of fibers and deliveries */
    uint64_t spin_budget; /* turns of fibers but daemons with no progress; by default, any number */

    uint32_t spare_count; /* of nodes that may be added later */
} SimulatorOptions;

/* Every node starts with a runtime, an empty disk and no fiber. One simulator exists at a time. */
Simulator *simulator_create(const SimulatorOptions *options);

/* Drops every node as a crash would. */
void simulator_destroy(Simulator *simulator);

/*
 * Running. Between the calls that take an arena, the cluster stands still. Each of them fails with
 * a stall if nothing can run or a budget runs out: XX000, saying what each fiber waits for.
 */

typedef Error *SimulatorTask(Runtime *runtime, void *argument);

/* A task that has been started and not yet awaited. */
typedef struct Job Job;

/*
 * Puts `task` in a new fiber on `node`. `label` keys every choice that the task causes, on any
 * node, so a retry needs a label of its own. Does not run the cluster.
 */
Job *simulator_start(Simulator *simulator, NodeId node, uint64_t label, SimulatorTask *task,
                     void *argument);

bool job_has_ended(const Job *job);

/* Whether it ended because its node went down, or was down already. Its result is then 08006. */
bool job_was_lost(const Job *job);

/* Runs until the job has ended, frees it, and returns a copy of its task's result. */
Error *simulator_await(Simulator *simulator, Arena *arena, Job *job);

/* Runs until one of the jobs has ended, and gives the place of the first such. Skips NULL. */
Error *simulator_await_any(Simulator *simulator, Arena *arena, Job *const *jobs, size_t count,
                           size_t *ended);

/* Starts a task and awaits it. */
Error *simulator_run(Simulator *simulator, Arena *arena, NodeId node, uint64_t label,
                     SimulatorTask *task, void *argument);

/* Runs until no fiber is left but daemons, and no frame is in flight but posts. */
Error *simulator_settle(Simulator *simulator, Arena *arena);

/* Lets exactly so much time pass. The budget of time does not apply. */
Error *simulator_run_for(Simulator *simulator, Arena *arena, Nanoseconds duration);

/* Called outside any fiber. */
typedef bool SimulatorPredicate(void *context);

/*
 * Runs until the predicate holds or simulator_now reaches the deadline, which may be NO_DEADLINE.
 * It is asked at the start, when a job ends, and otherwise at most once for each millisecond in
 * which something has happened. A deadline replaces the budget of time.
 */
Error *simulator_run_until(Simulator *simulator, Arena *arena, SimulatorPredicate *predicate,
                           void *context, Nanoseconds deadline);

/*
 * Ends this run of the cluster, and every later one, with the first reason given, as a stall does.
 * From an observer it also stops the event's node, which must not be inside a library.
 */
void simulator_halt(Simulator *simulator, const Error *reason);

bool simulator_has_stalled(const Simulator *simulator);

/* The true time, which events bear. A node's own clock may differ. */
Nanoseconds simulator_now(const Simulator *simulator);

/* When anything will next happen, or NO_DEADLINE. */
Nanoseconds simulator_next_time(const Simulator *simulator);

/* Nodes. */

/* Who knows what software a node runs. Any of the functions may be NULL. */
typedef struct Supervisor {
    /*
     * Starts the software after a restart, in a fiber of the node. A fresh disk has no files. An
     * error stops the node, as runtime_stop would.
     */
    Error *(*boot)(void *context, Runtime *runtime, bool is_disk_fresh);

    /* Hears, outside any fiber, that the node's memory is gone. `reason` is NULL for a crash. */
    void (*mourn)(void *context, NodeId node, const Error *reason);

    /*
     * Whether any one store could be destroyed with no loss. Asked outside any fiber, while every
     * node is up. Without it, no seeded fault destroys a store.
     */
    SimulatorPredicate *is_fully_replicated;

    /* Begins or ends a drain, in a fiber of a node that has booted. Calls may overlap. */
    void (*drain)(void *context, Runtime *runtime, bool is_drained);

    void *context;
} Supervisor;

void simulator_supervise(Simulator *simulator, const Supervisor *supervisor);

typedef enum NodeState {
    NODE_UP,
    NODE_BOOTING, /* it has restarted, and `boot` has not yet returned */
    NODE_PAUSED,
    NODE_DOWN,
} NodeState;

NodeState simulator_node_state(const Simulator *simulator, NodeId node);

/* How many of the node's files are open and have no name. */
size_t simulator_temporary_file_count(const Simulator *simulator, NodeId node);

/* What a node that is down gave to runtime_stop, or NULL. Valid until it restarts. */
const Error *simulator_stop_reason(const Simulator *simulator, NodeId node);

/*
 * Gives the node a new run, and starts `boot` in it. If it is not down, it first loses its fibers,
 * memory, connections and every unsynced write, and its peers learn of that at once.
 */
void simulator_restart(Simulator *simulator, NodeId node);

/* Makes a spare machine the next node, and starts `boot` in it. Faults in force do not touch it. */
void simulator_add_node(Simulator *simulator);

/* What the node has told its host of the peer in this run, or an empty text. */
const char *simulator_address_known_to(const Simulator *simulator, NodeId node, NodeId peer);

/* For calls that do not yield, between runs. Valid until the node goes down. */
Runtime *simulator_runtime(Simulator *simulator, NodeId node);

/* Choices and knobs. */

/* A number below `bound` that depends on the seed, the site and the label alone. */
uint64_t simulator_choose(Simulator *simulator, const char *site, uint64_t label, uint64_t bound);

/* Replaces the seed's choice for the rest of the run. */
void simulator_set_knob(Simulator *simulator, Knob knob, size_t value);

/* While plain, knobs that were not set have their defaults and no seeded fault fires. */
void simulator_set_plain(Simulator *simulator, bool is_plain);

uint64_t simulator_trace_hash(const Simulator *simulator);
uint64_t simulator_event_count(const Simulator *simulator);
uint64_t simulator_fault_count(const Simulator *simulator);
