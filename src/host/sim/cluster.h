/* The simulator's state, which the files of src/host/sim share. */
#pragma once

#include "base/map.h"
#include "host/sim/agenda.h"
#include "host/sim/simulator.h"

typedef struct Link Link;

/* What stays of a node when it crashes. */
typedef struct Machine {
    Host host; /* first, so that a Host is its Machine */
    Simulator *simulator;
    uint64_t seed; /* the simulator's, made distinct for this node */
    Runtime *runtime;
    LIST(HostFile *) files;
} Machine;

typedef struct KnobSetting {
    size_t value;
    bool is_fixed; /* by simulator_set_knob and not by the seed */
} KnobSetting;

struct Simulator {
    SimulatorOptions options;
    Heap *heap;
    Arena *arena;
    Agenda agenda;
    Machine *machines;
    Link *links;      /* from each node to each */
    Map fault_points; /* those reached so far */
    KnobSetting knobs[KNOB_COUNT];
    bool is_plain;
    bool has_stalled;
    uint64_t event_count;
    uint64_t trace_hash;
};

static inline Machine *machine_of(const Host *host)
{
    return (Machine *)host;
}

static inline Machine *machine_numbered(const Simulator *simulator, NodeId node)
{
    ASSERT(node >= 1 && node <= simulator->options.node_count);
    return &simulator->machines[node - 1];
}
