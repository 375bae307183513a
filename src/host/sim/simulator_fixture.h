/* Tests that run in a fiber of a simulated cluster. */
#pragma once

#include "base/base_fixture.h"
#include "host/sim/simulator.h"

/* A cluster with no faults. Destroy it with simulator_destroy. */
Simulator *simulator_for_test(uint64_t seed, uint32_t node_count);

/* Runs the task on the node, and fails the test if it returns an error or stalls. */
#define assert_runs(simulator, node, task, argument)                                               \
    check_run(simulator, node, task, argument, __FILE__, __LINE__)

/*
 * Runs the task on node 1 of a fresh cluster under each seed from 1 to `seed_count`. Fails the
 * test, naming the seed, if it returns an error or if any fiber is left waiting afterwards.
 */
#define assert_runs_under_seeds(seed_count, node_count, task, argument)                            \
    check_run_under_seeds(seed_count, node_count, task, argument, __FILE__, __LINE__)

/* Lists a test that runs as assert_runs_under_seeds runs a task, on three nodes and 20 seeds. */
#define FIBER_TEST(test)                                                                           \
    {                                                                                              \
        .name = #test, .test_func = run_fiber_test, .initial_state = &(FiberTest)                  \
        {                                                                                          \
            test                                                                                   \
        }                                                                                          \
    }

typedef struct FiberTest {
    void (*function)(Runtime *runtime);
} FiberTest;

void run_fiber_test(void **state);
void check_run(Simulator *simulator, NodeId node, SimulatorTask *task, void *argument,
               const char *file, int line);
void check_run_under_seeds(uint64_t seed_count, uint32_t node_count, SimulatorTask *task,
                           void *argument, const char *file, int line);
