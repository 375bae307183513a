/* The simulator's state, which the files of src/host/sim share. */
#pragma once

#include <sys/queue.h>

#include "base/map.h"
#include "host/sim/agenda.h"
#include "host/sim/faults.h"

typedef struct Link Link;

/* What is left to do for a node that went down, once none of its code is on the stack. */
typedef struct Downfall {
    bool is_pending;
    Unsynced unsynced;
    bool restarts;
} Downfall;

/* What stays of a node when it crashes. */
typedef struct Machine {
    Host host; /* first, so that a Host is its Machine */
    Simulator *simulator;
    uint64_t seed;    /* the simulator's, made distinct for this node */
    Runtime *runtime; /* an empty one while the node is down */
    LIST(HostFile *) files;

    bool is_down;
    bool is_booting;
    Downfall downfall;
    const Error *stop_reason;
} Machine;

typedef struct KnobSetting {
    size_t value;
    bool is_fixed; /* by simulator_set_knob and not by the seed */
} KnobSetting;

struct Simulator {
    SimulatorOptions options;
    Supervisor supervisor;
    Heap *heap;
    Arena *arena;
    Agenda agenda;
    Machine *machines;
    bool has_downfalls;

    Link *links;             /* from each node to each */
    size_t frames_in_flight; /* but for posts */

    TAILQ_HEAD(, Job) running_jobs;
    uint64_t jobs_ended;
    bool is_stepping; /* an alarm is ringing */
    bool has_stalled;

    Map fault_points; /* those reached so far */
    KnobSetting knobs[KNOB_COUNT];
    bool is_plain;
    uint64_t event_count;
    uint64_t trace_hash;
};

/* Loops with `machine` pointing at each in turn. */
#define EACH_MACHINE(machine, simulator)                                                           \
    for (Machine *machine = (simulator)->machines;                                                 \
         machine < (simulator)->machines + (simulator)->options.node_count; machine++)

static inline Machine *machine_of(const Host *host)
{
    return (Machine *)host;
}

static inline Machine *machine_numbered(const Simulator *simulator, NodeId node)
{
    ASSERT(node >= 1 && node <= simulator->options.node_count);
    return &simulator->machines[node - 1];
}
