/* Jobs, daemons, the ways to run a cluster, and nodes that go down. */
#include "host/sim/simulator_fixture.h"

#include "base/buffer.h"
#include "runtime/disk.h"
#include "runtime/fiber.h"
#include "runtime/rpc.h"

enum {
    NODES = 5
};

static const RpcMethod heartbeat = {"heartbeat", &error_message__descriptor, NULL};

typedef struct World {
    Simulator *simulator;
    Arena *arena;
    Buffer log;
    uint64_t beats_heard;
    uint64_t times_asked;
    const Error *boot_error;
} World;

static void hear_beat(void *world, Arena *arena, NodeId from, const void *message)
{
    (void)arena, (void)from, (void)message;
    ((World *)world)->beats_heard++;
}

static void beat(void *runtime)
{
    for (;;) {
        fiber_sleep(runtime, SECONDS);
        for (NodeId peer = 1; peer <= NODES; peer++)
            if (peer != runtime_node(runtime))
                rpc_post(runtime, peer, &heartbeat, &(ErrorMessage)ERROR_MESSAGE__INIT);
    }
}

static void start_beating(World *world, Runtime *runtime)
{
    rpc_listen(runtime, &heartbeat, hear_beat, world);
    fiber_spawn_daemon(runtime, "heart", beat, runtime);
}

static Error *boot(void *context, Runtime *runtime, bool is_disk_fresh)
{
    World *world = context;
    assert_int_equal(simulator_node_state(world->simulator, runtime_node(runtime)), NODE_BOOTING);
    buffer_format(&world->log, "n%u run %u %s; ", runtime_node(runtime),
                  runtime_run_number(runtime), is_disk_fresh ? "fresh" : "used");
    DiskFile *file = NULL;
    assert_int_equal(disk_open(runtime, "data", DISK_OPEN_OR_CREATE, &file), DISK_OK);
    start_beating(world, runtime);
    return error_copy(world->arena, world->boot_error);
}

static void mourn(void *context, NodeId node, const Error *reason)
{
    World *world = context;
    buffer_format(&world->log, "n%u %s; ", node, reason ? reason->sqlstate : "crashed");
}

static World *start_world(Arena *arena)
{
    World *world = NEW(arena, World);
    *world = (World){simulator_for_test(1, NODES), arena, .log = {.arena = arena}};
    simulator_supervise(world->simulator, &(Supervisor){boot, mourn, .context = world});
    for (NodeId node = 1; node <= NODES; node++)
        start_beating(world, simulator_runtime(world->simulator, node));
    return world;
}

static Error *sleep_for(Runtime *runtime, void *duration)
{
    fiber_sleep(runtime, *(Nanoseconds *)duration);
    return NULL;
}

/* SIM-21 */
static void cluster_settles_with_daemons_and_posts(void **state)
{
    World *world = start_world(*state);
    simulator_start(world->simulator, 1, 0, sleep_for,
                    &(Nanoseconds){2 * SECONDS + MILLISECONDS / 20});
    assert_ok(simulator_settle(world->simulator, *state));
    assert_in_range(simulator_now(world->simulator), 2 * SECONDS, 2 * SECONDS + MILLISECONDS);
    assert_in_range(world->beats_heard, 20, 39);
    simulator_destroy(world->simulator);
}

/* SIM-22 */
static void run_for_a_given_time_may_pass_the_budget(void **state)
{
    World *world = start_world(*state);
    assert_ok(simulator_run_for(world->simulator, *state, 3601 * SECONDS));
    assert_int_equal(simulator_now(world->simulator), 3601 * SECONDS);
    assert_int_equal(world->beats_heard, 3600 * NODES * (NODES - 1));
    simulator_destroy(world->simulator);
}

static bool has_heard_sixty(void *context)
{
    World *world = context;
    world->times_asked++;
    return world->beats_heard >= 60;
}

/* SIM-22 */
static void run_ends_at_a_predicate_or_a_deadline(void **state)
{
    World *world = start_world(*state);
    Simulator *simulator = world->simulator;
    assert_ok(simulator_run_until(simulator, *state, has_heard_sixty, world, 1500 * MILLISECONDS));
    assert_int_equal(simulator_now(simulator), 1500 * MILLISECONDS);
    assert_ok(simulator_run_until(simulator, *state, has_heard_sixty, world, NO_DEADLINE));
    assert_in_range(simulator_now(simulator), 3 * SECONDS, 3 * SECONDS + 4 * MILLISECONDS);
    assert_in_range(world->times_asked, 4, 15);
    assert_false(simulator_has_stalled(simulator));
    simulator_destroy(simulator);
}

static Error *wait_for_ever(Runtime *runtime, void *argument)
{
    (void)argument;
    condition_wait(runtime, &(Condition){0}, "a miracle");
    return NULL;
}

/* SIM-7 */
static void stall_among_daemons_names_the_other_fibers(void **state)
{
    World *world = start_world(*state);
    Error *stall = simulator_run(world->simulator, *state, 4, 0, wait_for_ever, NULL);
    assert_sqlstate(stall, SQLSTATE_INTERNAL_ERROR);
    assert_string_equal(stall->message,
                        "the cluster stalled: it used up its budget of virtual time\n"
                        "  n4 task waits for a miracle");
    simulator_destroy(world->simulator);
}

static Error *fail_in_own_memory(Runtime *runtime, void *argument)
{
    (void)argument;
    return error_new(arena_create(runtime_heap(runtime)), SQLSTATE_QUERY_CANCELED, "enough");
}

/* SIM-23 */
static void jobs_run_side_by_side(void **state)
{
    Simulator *simulator = start_world(*state)->simulator;
    Job *jobs[] = {
        simulator_start(simulator, 1, 1, sleep_for, &(Nanoseconds){3 * SECONDS}),
        NULL,
        simulator_start(simulator, 1, 2, sleep_for, &(Nanoseconds){2 * SECONDS}),
    };
    Job *failing = simulator_start(simulator, 2, 3, fail_in_own_memory, NULL);
    size_t ended = 0;
    assert_ok(simulator_await_any(simulator, *state, jobs, COUNT_OF(jobs), &ended));
    assert_int_equal(ended, 2);
    assert_false(job_has_ended(jobs[0]));
    assert_ok(simulator_await(simulator, *state, jobs[0]));
    assert_in_range(simulator_now(simulator), 3 * SECONDS, 3 * SECONDS + MILLISECONDS);

    simulator_restart(simulator, 2);
    assert_false(job_was_lost(failing));
    assert_string_equal(simulator_await(simulator, *state, failing)->message, "enough");
    simulator_destroy(simulator);
}

static void stop_now(void *arena)
{
    runtime_stop(runtime_current(), error_new(arena, SQLSTATE_DISK_FULL, "no room"));
}

static Error *stop_on_a_deeper_stack(Runtime *runtime, void *arena)
{
    fiber_call_with_stack(runtime, (size_t)32 << 20, stop_now, arena);
    UNREACHABLE();
}

/* RUN-17, RUN-19, SIM-23, SIM-24 */
static void stopped_node_is_down_until_it_restarts(void **state)
{
    World *world = start_world(*state);
    Simulator *simulator = world->simulator;
    assert_int_equal(runtime_run_number(simulator_runtime(simulator, 2)), 1);
    Job *bystander = simulator_start(simulator, 2, 1, wait_for_ever, NULL);
    Error *error = simulator_run(simulator, *state, 2, 0, stop_on_a_deeper_stack, *state);
    assert_sqlstate(error, SQLSTATE_CONNECTION_FAILURE);
    assert_string_equal(error->message, "n2 has stopped: no room");
    assert_true(job_was_lost(bystander));
    assert_ok(simulator_run_for(simulator, *state, 60 * SECONDS));
    assert_int_equal(simulator_node_state(simulator, 2), NODE_DOWN);
    assert_true(job_was_lost(simulator_start(simulator, 2, 1, wait_for_ever, NULL)));

    simulator_restart(simulator, 2);
    assert_ok(simulator_settle(simulator, *state));
    assert_int_equal(simulator_node_state(simulator, 2), NODE_UP);
    assert_null(simulator_stop_reason(simulator, 2));

    world->boot_error = error_new(*state, SQLSTATE_DATA_CORRUPTED, "rotten");
    simulator_restart(simulator, 2);
    assert_ok(simulator_settle(simulator, *state));
    assert_string_equal(buffer_text(&world->log),
                        "n2 53100; n2 run 2 fresh; n2 crashed; n2 run 3 used; n2 XX001; ");
    simulator_destroy(simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(cluster_settles_with_daemons_and_posts),
        ARENA_TEST(run_for_a_given_time_may_pass_the_budget),
        ARENA_TEST(run_ends_at_a_predicate_or_a_deadline),
        ARENA_TEST(stall_among_daemons_names_the_other_fibers),
        ARENA_TEST(jobs_run_side_by_side),
        ARENA_TEST(stopped_node_is_down_until_it_restarts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
