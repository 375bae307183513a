/* The simulator's state, which the files of src/host/sim share. */
#pragma once

#include <sys/queue.h>

#include "base/literal_cache.h"
#include "base/map.h"
#include "host/os/agenda.h"
#include "host/sim/faults.h"
#include "host/sim/wiretap.h"

typedef struct Link Link;
typedef struct Nemesis Nemesis;

typedef struct NodeClock {
    Nanoseconds set_at; /* in true time */
    Nanoseconds set_to;
    int64_t gain_percent;
} NodeClock;

/* What is left to do for a node that went down, once none of its code is on the stack. */
typedef struct Downfall {
    bool is_pending;
    Unsynced unsynced;
    bool wipes;
    bool restarts;
} Downfall;

/* What stays of a node when it crashes. */
typedef struct Machine {
    Host host; /* first, so that a Host is its Machine */
    Simulator *simulator;
    uint64_t seed;    /* the simulator's, made distinct for this node */
    Runtime *runtime; /* an empty one while the node is down */
    NodeClock clock;
    size_t running_flows;
    TextList addresses; /* by peer, as far as this run has told any */

    LIST(HostFile *) files;
    bool has_damaged_store;
    Nanoseconds
        new_disk_since; /* its first start after a wipe: NO_DEADLINE until then; 0 if none */

    bool is_down;
    bool is_booting;
    bool is_paused;
    bool is_drained; /* as the supervisor was last told in this run */
    Downfall downfall;
    const Error *stop_reason;
} Machine;

typedef struct KnobSetting {
    size_t value;
    bool is_fixed; /* by simulator_set_knob and not by the seed */
} KnobSetting;

/* What is worked out once for each kind of event, and not for each of its events. */
typedef struct KnownKind {
    uint64_t hash;
    bool is_counted; /* by the simulator itself */
    bool is_awaited; /* by some trigger, now or earlier */
    bool has_frame;
    struct Provoker *provoker; /* the nemesis's notes on it; NULL until it has any */
} KnownKind;

struct Simulator {
    SimulatorOptions options; /* whose count of nodes grows, as that of spares shrinks */
    Supervisor supervisor;
    Heap *heap;
    Arena *arena;
    Agenda agenda;
    Machine *machines;
    bool has_downfalls;

    Link *links;             /* from each node to each */
    size_t frames_in_flight; /* but for posts */
    FrameTap *tap;           /* may be NULL */
    void *tap_context;

    TAILQ_HEAD(, Job) running_jobs;
    uint64_t jobs_ended;
    bool is_stepping; /* an alarm is ringing */
    bool has_stalled;
    const Error *violation; /* ends every run from now on */

    TAILQ_HEAD(, Injection) in_force; /* oldest first */
    FaultTally tallies[FAULT_KIND_COUNT];
    LIST(Trigger *) triggers;
    size_t interventions; /* under way; what is emitted meanwhile is the simulator's own */
    uint64_t provocation; /* the event that they answer, or 0 */

    SeededFaults seeded;
    Nemesis *nemesis;
    Map fault_points; /* those reached so far */
    LiteralCache recent_points;
    KnobSetting knobs[KNOB_COUNT];
    bool is_plain;
    Map known_kinds; /* by name */
    LiteralCache recent_kinds;
    uint64_t event_count;
    uint64_t trace_hash;
};

/* Loops with `machine` pointing at each in turn. */
#define EACH_MACHINE(machine, simulator)                                                           \
    for (Machine *machine = (simulator)->machines;                                                 \
         machine < (simulator)->machines + (simulator)->options.node_count; machine++)

/* The same, for those of a set. */
#define EACH_MACHINE_IN(machine, simulator, nodes)                                                 \
    for (Machine *machine = next_machine(simulator, nodes, 0); machine;                            \
         machine = next_machine(simulator, nodes, machine->host.node))

/* For the faults in force. The loop must not begin or end any, nor emit an event. */
#define EACH_INJECTION(injection, simulator)                                                       \
    for (Injection *injection = TAILQ_FIRST(&(simulator)->in_force); injection;                    \
         injection = TAILQ_NEXT(injection, in_force))

/* With the spare ones, so that it never changes. */
static inline uint32_t machine_count(const Simulator *simulator)
{
    return simulator->options.node_count + simulator->options.spare_count;
}

static inline NodeSet all_nodes(const Simulator *simulator)
{
    return EVERY_NODE >> (8 * sizeof(NodeSet) - simulator->options.node_count);
}

static inline uint32_t count_nodes(NodeSet nodes)
{
    return (uint32_t)(__builtin_popcountll((uint64_t)nodes) +
                      __builtin_popcountll((uint64_t)(nodes >> 64)));
}

/* The set is not empty. */
static inline NodeId first_node(NodeSet nodes)
{
    return 1 + count_nodes(~nodes & (nodes - 1));
}

static inline Machine *next_machine(const Simulator *simulator, NodeSet nodes, NodeId after)
{
    for (NodeId node = after + 1; node <= simulator->options.node_count; node++)
        if (nodes & ONLY_NODE(node))
            return &simulator->machines[node - 1];
    return NULL;
}

static inline Machine *machine_of(const Host *host)
{
    return (Machine *)host;
}

static inline Machine *machine_numbered(const Simulator *simulator, NodeId node)
{
    ASSERT(node >= 1 && node <= simulator->options.node_count);
    return &simulator->machines[node - 1];
}
