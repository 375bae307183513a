#include "host/sim/simulator_fixture.h"

#include <inttypes.h>

Simulator *simulator_for_test(uint64_t seed, uint32_t node_count)
{
    return simulator_create(&(SimulatorOptions){.seed = seed, .node_count = node_count});
}

void check_run(Simulator *simulator, NodeId node, SimulatorTask *task, void *argument,
               const char *file, int line)
{
    Heap *heap = heap_create();
    Error *error = simulator_run(simulator, arena_create(heap), node, 0, task, argument);
    check_error(error, NULL, file, line);
    heap_destroy(heap);
}

void check_run_under_seeds(uint64_t seed_count, uint32_t node_count, SimulatorTask *task,
                           void *argument, const char *file, int line)
{
    Heap *heap = heap_create();
    Arena *arena = arena_create(heap);
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        Simulator *simulator = simulator_for_test(seed, node_count);
        Error *error = simulator_run(simulator, arena, 1, 0, task, argument);
        if (!error)
            error = simulator_settle(simulator, arena);
        if (error)
            print_error("under seed %" PRIu64 ":\n", seed);
        check_error(error, NULL, file, line);
        simulator_destroy(simulator);
    }
    heap_destroy(heap);
}

static Error *call_fiber_test(Runtime *runtime, void *argument)
{
    const FiberTest *test = argument;
    test->function(runtime);
    return NULL;
}

void run_fiber_test(void **state)
{
    assert_runs_under_seeds(20, 3, call_fiber_test, *state);
}
