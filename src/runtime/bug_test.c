#include "host/sim/simulator_fixture.h"

#include <fiu-control.h>
#include <fiu.h>

#include "runtime/bug.h"

static Simulator *simulator_with(TextList bugs)
{
    return simulator_create(&(SimulatorOptions){.seed = 1, .node_count = 2, .bugs = bugs});
}

/* BUG-1 */
static void only_the_bugs_asked_for_are_on_and_only_for_that_run(void **state)
{
    (void)state;
    const char *first[] = {"K01", "R02"};
    Simulator *simulator = simulator_with((TextList){.items = first, .count = 2});
    uint64_t hash = simulator_trace_hash(simulator);
    assert_true(bug_is_on(simulator_runtime(simulator, 1), "K01"));
    assert_true(bug_is_on(simulator_runtime(simulator, 2), "R02"));
    assert_false(bug_is_on(simulator_runtime(simulator, 1), "K02"));
    assert_int_equal(simulator_trace_hash(simulator), hash);
    simulator_destroy(simulator);

    const char *second[] = {"K02"};
    simulator = simulator_with((TextList){.items = second, .count = 1});
    assert_false(bug_is_on(simulator_runtime(simulator, 1), "K01"));
    assert_int_equal(simulator_trace_hash(simulator), hash);
    simulator_destroy(simulator);
}

/* BUG-2 */
static void libfiu_alone_turns_no_bug_on(void **state)
{
    (void)state;
    Simulator *simulator = simulator_with((TextList){0});
    assert_int_equal(fiu_enable("K01", 1, NULL, 0), 0);
    assert_false(bug_is_on(simulator_runtime(simulator, 1), "K01"));
    assert_int_equal(fiu_disable("K01"), 0);
    simulator_destroy(simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_bugs_asked_for_are_on_and_only_for_that_run),
        cmocka_unit_test(libfiu_alone_turns_no_bug_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
