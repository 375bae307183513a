/* Triggers, and the faults of nodes, clocks and points. */
#include "host/sim/fault_fixture.h"

#include "runtime/disk.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"

#define N1 ONLY_NODE(1)
#define N2 ONLY_NODE(2)

static void tick(Runtime *runtime, int64_t number, const char *colour)
{
    EVENT(runtime, "tick", NUMBER_FIELD("number", number), TEXT_FIELD("colour", colour));
}

static void note_number(void *number, const Event *event)
{
    *(int64_t *)number = event->fields[0].number;
}

/* FAULT-2 */
static void trigger_fires_once_at_the_event_that_matches(void **state)
{
    Simulator *simulator = lab_start(*state, 1)->simulator;
    int64_t number = 0;
    FieldPattern red = {"colour", "red"};
    Trigger *second =
        simulator_when(simulator, &(EventPattern){"tick", 2, &red, 1, 2}, note_number, &number);
    FieldPattern both[] = {{"number", "-3"}, {"colour", "red"}};
    Trigger *exact = simulator_when(simulator, &(EventPattern){"tick", 0, both, 2, 0}, NULL, NULL);
    FieldPattern absent = {"shape", "red"};
    Trigger *never =
        simulator_when(simulator, &(EventPattern){"tick", 0, &absent, 1, 0}, NULL, NULL);
    Trigger *cancelled = simulator_when(simulator, &(EventPattern){.kind = "tick"}, NULL, NULL);
    trigger_cancel(cancelled);

    tick(simulator_runtime(simulator, 1), 1, "red");
    tick(simulator_runtime(simulator, 2), 2, "red");
    tick(simulator_runtime(simulator, 2), -3, "reddish");
    assert_false(trigger_has_fired(second) || trigger_has_fired(exact));
    assert_int_equal(trigger_match_count(second), 1);

    tick(simulator_runtime(simulator, 2), -3, "red");
    tick(simulator_runtime(simulator, 2), 5, "red");
    assert_int_equal(number, -3);
    assert_true(trigger_has_fired(second) && trigger_has_fired(exact));
    assert_false(trigger_has_fired(never) || trigger_has_fired(cancelled));
    simulator_destroy(simulator);
}

/* All that a node can do for others to see, straight after an event. */
static Error *tick_and_act(Runtime *runtime, void *lab)
{
    DiskFile *file = NULL;
    tick(runtime, 1, "red");
    tick(runtime, 2, "red");
    lab_post(lab, runtime_node(runtime), 1, 7);
    (void)disk_open(runtime, "late", DISK_OPEN_OR_CREATE, &file);
    return NULL;
}

/* FAULT-3, FAULT-8, FAULT-1 */
static void node_that_crashes_at_its_event_does_nothing_more(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        Injection *crash = simulator_inject_when(
            lab->simulator, &(Fault){FAULT_CRASH, .duration = 2 * SECONDS, .amount = MILLISECONDS},
            &(EventPattern){.kind = "tick"});
        assert_false(injection_has_begun(crash));
        lab->trace.size = 0;
        Job *job = simulator_start(lab->simulator, 2, 0, tick_and_act, lab);
        assert_string_equal(lab_await(lab, job)->message, "n2 has crashed");
        assert_true(injection_has_begun(crash) && injection_has_struck(crash));
        assert_string_equal(buffer_text(&lab->trace),
                            "n2 tick number=1 colour=red\n"
                            "n2 fault-struck fault=crash peers=- name=- amount=1000000\n");

        lab_wait(lab, 1999 * MILLISECONDS);
        assert_int_equal(simulator_node_state(lab->simulator, 2), NODE_DOWN);
        lab_wait(lab, 2 * MILLISECONDS);
        assert_string_equal(buffer_text(&lab->boots), "n2 fresh; ");
        assert_true(lab_has_traced(lab, "n2 fault-ended fault=crash\nn2 node-restarted run=2"));
        assert_string_equal(lab_heard(lab, 1), "n2! ");
        simulator_destroy(lab->simulator);
    }
}

/* FAULT-4, FAULT-5 */
static void node_is_down_until_its_last_crash_ends(void **state)
{
    Lab *lab = lab_start(*state, 1);
    Simulator *simulator = lab->simulator;
    FieldPattern red = {"colour", "red"};
    EventPattern red_tick = {"tick", 1, &red, 1, 0};
    Injection *first = simulator_inject_when(simulator, &(Fault){FAULT_CRASH, .nodes = N2},
                                             &(EventPattern){"tick", .occurrence = 2});
    injection_end_when(first, &red_tick);
    tick(simulator_runtime(simulator, 1), 1, "red");
    tick(simulator_runtime(simulator, 1), 2, "red");
    lab_inject(lab, FAULT_CRASH, N2, .duration = SECONDS);
    lab_wait(lab, 2 * SECONDS);
    assert_int_equal(simulator_node_state(simulator, 2), NODE_DOWN);
    tick(simulator_runtime(simulator, 1), 3, "red");
    lab_wait(lab, SECONDS);
    assert_int_equal(simulator_node_state(simulator, 2), NODE_UP);

    lab_inject(lab, FAULT_CRASH, .nodes = EVERY_NODE);
    simulator_restart(simulator, 2);
    lab_inject(lab, FAULT_CRASH, N2, .duration = SECONDS);
    lab_wait(lab, 2 * SECONDS);
    assert_int_equal(simulator_node_state(simulator, 2), NODE_UP);
    assert_int_equal(simulator_node_state(simulator, 3), NODE_DOWN);
    assert_tally(lab, FAULT_CRASH, 3);
    simulator_destroy(simulator);
}

/* FAULT-9, FAULT-3 */
static void paused_node_is_not_heard_from_and_loses_nothing(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        lab_post(lab, 2, 1, 6);
        simulator_inject_when(lab->simulator, &(Fault){FAULT_PAUSE, .duration = 60 * SECONDS},
                              &(EventPattern){.kind = "tick"});
        Job *job = simulator_start(lab->simulator, 2, 0, tick_and_act, lab);
        Job *call = lab_call(lab, 3, 2, "call", 8);
        lab_wait(lab, 59 * SECONDS);
        assert_int_equal(simulator_node_state(lab->simulator, 2), NODE_PAUSED);
        assert_false(job_has_ended(job) || job_has_ended(call));
        assert_string_equal(lab_heard(lab, 1), "n2:6 ");

        assert_ok(lab_await(lab, job));
        assert_ok(lab_await(lab, call));
        assert_string_equal(lab_heard(lab, 1), "n2:6 n2:7 ");
        simulator_destroy(lab->simulator);
    }
}

static Error *sleep_ten_seconds(Runtime *runtime, void *argument)
{
    (void)argument;
    fiber_sleep(runtime, 10 * SECONDS);
    return NULL;
}

/* In milliseconds, after a sleep that starts at 100 s and meets the fault at 101 s. */
static void check_sleep(Arena *arena, Fault fault, int64_t true_time, int64_t own_time)
{
    Lab *lab = lab_start(arena, 1);
    Runtime *runtime = simulator_runtime(lab->simulator, 2);
    lab_wait(lab, 100 * SECONDS);
    Job *sleeper = simulator_start(lab->simulator, 2, 0, sleep_ten_seconds, NULL);
    lab_wait(lab, SECONDS);
    Injection *injection = simulator_inject(lab->simulator, &fault);
    assert_ok(lab_await(lab, sleeper));
    assert_int_equal(simulator_now(lab->simulator) / MILLISECONDS, true_time);
    assert_int_equal(runtime_now(runtime) / MILLISECONDS, own_time);

    injection_end(injection);
    assert_int_equal(runtime_now(runtime), simulator_now(lab->simulator));
    simulator_destroy(lab->simulator);
}

/* FAULT-15 */
static void clock_jumps_both_ways_and_no_sleep_gets_longer(void **state)
{
    check_sleep(*state, (Fault){FAULT_CLOCK_JUMP, N1, .amount = 4 * SECONDS}, 110000, 110000);
    check_sleep(*state, (Fault){FAULT_CLOCK_JUMP, N2, .amount = 4 * SECONDS}, 106000, 110000);
    check_sleep(*state, (Fault){FAULT_CLOCK_JUMP, N2, .amount = 50 * SECONDS}, 101000, 151000);
    check_sleep(*state, (Fault){FAULT_CLOCK_JUMP, N2, .amount = -4 * SECONDS}, 110000, 106000);
    check_sleep(*state, (Fault){FAULT_CLOCK_JUMP, N2, .amount = -500 * SECONDS}, 110000, 9000);
    check_sleep(*state, (Fault){FAULT_CLOCK_SKEW, N2, .amount = -50}, 110000, 105500);
}

/* FAULT-15 */
static void skewed_clock_times_new_sleeps(void **state)
{
    Lab *lab = lab_start(*state, 1);
    lab_inject(lab, FAULT_CLOCK_SKEW, N1, .amount = 100);
    lab_inject(lab, FAULT_CLOCK_SKEW, N2, .amount = -50);
    assert_runs(lab->simulator, 1, sleep_ten_seconds, NULL);
    assert_int_equal(simulator_now(lab->simulator) / MILLISECONDS, 5000);
    assert_runs(lab->simulator, 2, sleep_ten_seconds, NULL);
    assert_int_equal(simulator_now(lab->simulator) / MILLISECONDS, 25000);
    simulator_destroy(lab->simulator);
}

static Error *try_points(Runtime *runtime, void *firings)
{
    assert_false(fault_fires(runtime, "test/other-point"));
    for (int i = 0; i < 3; i++)
        *(int *)firings += fault_fires(runtime, "test/point");
    return NULL;
}

/* FAULT-19 */
static void injected_point_fires_once_on_its_node(void **state)
{
    Lab *lab = lab_start(*state, 1);
    lab_inject(lab, FAULT_POINT, N2, .name = "test/point");
    int firings = 0;
    assert_runs(lab->simulator, 1, try_points, &firings);
    assert_int_equal(firings, 0);
    assert_runs(lab->simulator, 2, try_points, &firings);
    assert_int_equal(firings, 1);
    assert_int_equal(simulator_fault_count(lab->simulator), 1);
    simulator_destroy(lab->simulator);
}

/* FAULT-1 */
static void tally_tells_which_faults_struck_flows(void **state)
{
    Lab *lab = lab_start(*state, 1);
    Simulator *simulator = lab->simulator;
    EVENT(simulator_runtime(simulator, 1), "flow-started", NUMBER_FIELD("flow", 1));
    EVENT(simulator_runtime(simulator, 2), "flow-started", NUMBER_FIELD("flow", 1));
    EVENT(simulator_runtime(simulator, 1), "flow-finished", NUMBER_FIELD("flow", 1));
    const NodeSet victims[] = {N1, N2, N2};
    const uint64_t struck_flows[] = {0, 1, 1};
    for (size_t i = 0; i < COUNT_OF(victims); i++) {
        injection_end(lab_inject(lab, FAULT_CRASH, .nodes = victims[i]));
        assert_tally(lab, FAULT_CRASH, i + 1);
        assert_int_equal(simulator_fault_tally(simulator, FAULT_CRASH).struck_flows,
                         struck_flows[i]);
    }
    simulator_destroy(simulator);
}

/* FAULT-27 */
static void healing_ends_every_fault(void **state)
{
    Lab *lab = lab_start(*state, 1);
    for (FaultKind kind = 0; kind <= FAULT_POINT; kind++)
        lab_inject(lab, kind, N2, .name = "call", .amount = 100);
    simulator_heal(lab->simulator);
    lab_wait(lab, 60 * SECONDS);
    uint64_t fault_count = simulator_fault_count(lab->simulator);
    assert_ok(lab_await(lab, lab_call(lab, 1, 2, "call", 1)));
    assert_runs(lab->simulator, 2, tick_and_act, lab);
    assert_int_equal(simulator_fault_count(lab->simulator), fault_count);
    assert_int_equal(runtime_now(simulator_runtime(lab->simulator, 2)),
                     simulator_now(lab->simulator));
    assert_string_equal(buffer_text(&lab->boots), "n2 fresh; ");
    simulator_destroy(lab->simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(trigger_fires_once_at_the_event_that_matches),
        ARENA_TEST(node_that_crashes_at_its_event_does_nothing_more),
        ARENA_TEST(node_is_down_until_its_last_crash_ends),
        ARENA_TEST(paused_node_is_not_heard_from_and_loses_nothing),
        ARENA_TEST(clock_jumps_both_ways_and_no_sleep_gets_longer),
        ARENA_TEST(skewed_clock_times_new_sleeps),
        ARENA_TEST(injected_point_fires_once_on_its_node),
        ARENA_TEST(tally_tells_which_faults_struck_flows),
        ARENA_TEST(healing_ends_every_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
