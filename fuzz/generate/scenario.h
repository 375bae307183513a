/* Turns a seed into a test file. See spec/workloads.md. */
#pragma once

#include "base/bytes.h"
#include "host/sim/simulator.h"

/* What the seed is not to choose. Fixing one thing at the value that it chose changes nothing. */
typedef struct ScenarioOptions {
    bool has_workload;
    size_t workload;     /* by position among the names */
    uint32_t node_count; /* or 0 */
    bool has_faults;
    FaultLevel faults;
} ScenarioOptions;

typedef struct Scenario {
    uint64_t seed;
    const char *workload;
    uint32_t node_count;
    FaultLevel faults;
    Bytes text; /* which states the seed, the nodes and the faults */
} Scenario;

TextList scenario_workload_names(Arena *arena);

Scenario scenario_generate(Arena *arena, const ScenarioOptions *options, uint64_t seed);
