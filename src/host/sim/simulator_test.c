#include "host/sim/simulator_fixture.h"

#include <inttypes.h>
#include <sanitizer/asan_interface.h>
#include <string.h>

#include "base/buffer.h"
#include "base/map.h"
#include "runtime/channel.h"
#include "runtime/progress.h"
#include "runtime/region.h"
#include "runtime/rpc.h"

/* A small cluster whose handlers and fibers note what they do in `log`. */
typedef struct World {
    Simulator *simulator;
    Arena *arena;
    Buffer log;
    FiberGroup group;
    Condition condition;
    Channel *channel;
    NodeId last_pinged;
    bool is_done;
    LIST(Event) events; /* without their fields */
} World;

static const RpcMethod ping = {"ping", &error_message__descriptor, &error_message__descriptor};

static void note_a_choice(World *world)
{
    Runtime *runtime = runtime_current();
    buffer_format(&world->log, "n%u chose %" PRIu64 "\n", runtime_node(runtime),
                  runtime_choose(runtime, "anything", 1000000));
}

static Error *serve_ping(void *service, Arena *arena, const void *request, void *response)
{
    (void)service, (void)arena, (void)request, (void)response;
    EVENT(runtime_current(), "pinged", NUMBER_FIELD("times", 1));
    return NULL;
}

static void keep_event(void *context, const Event *event)
{
    World *world = context;
    APPEND(world->arena, &world->events, *event);
    assert_int_equal(event->id, world->events.count);
}

static World *start_world(Arena *arena, SimulatorOptions options, RpcHandler *handler)
{
    World *world = NEW(arena, World);
    *world = (World){.arena = arena, .log = {.arena = arena}};
    options.node_count = 4;
    options.observer = keep_event;
    options.observer_context = world;
    world->simulator = simulator_create(&options);
    for (NodeId node = 1; node <= options.node_count; node++)
        rpc_serve(simulator_runtime(world->simulator, node), &ping, handler, world);
    return world;
}

static World *world_of_seed(Arena *arena, uint64_t seed)
{
    return start_world(arena, (SimulatorOptions){.seed = seed}, serve_ping);
}

static Error *call_ping(World *world, NodeId to)
{
    void *response = NULL;
    return rpc_call(runtime_current(), world->arena, to, &ping, &(ErrorMessage)ERROR_MESSAGE__INIT,
                    &response);
}

static Error *ping_node_two(Runtime *runtime, void *world)
{
    (void)runtime;
    return call_ping(world, 2);
}

static uint64_t hash_of_seed(Arena *arena, uint64_t seed)
{
    World *world = world_of_seed(arena, seed);
    assert_runs(world->simulator, 1, ping_node_two, world);
    uint64_t hash = simulator_trace_hash(world->simulator);
    simulator_destroy(world->simulator);
    return hash;
}

/* SIM-1 */
static void each_seed_has_its_own_hash(void **state)
{
    uint64_t hashes[20];
    for (size_t seed = 0; seed < COUNT_OF(hashes); seed++) {
        hashes[seed] = hash_of_seed(*state, seed);
        for (size_t earlier = 0; earlier < seed; earlier++)
            assert_int_not_equal(hashes[earlier], hashes[seed]);
    }
    for (size_t seed = COUNT_OF(hashes); seed-- > 0;)
        assert_int_equal(hash_of_seed(*state, seed), hashes[seed]);
}

static Error *serve_by_choosing(void *world, Arena *arena, const void *request, void *response)
{
    (void)arena, (void)request, (void)response;
    note_a_choice(world);
    return NULL;
}

static void choose_and_ping(void *argument)
{
    World *world = argument;
    NodeId to = 2 + world->last_pinged++ % 3;
    note_a_choice(world);
    assert_ok(call_ping(world, to));
    buffer_format(&world->log, "n%u replied\n", to);
}

/* Stands for a record of a test file. The log gets its choices, its schedule and its duration. */
static Error *run_record(Runtime *runtime, void *argument)
{
    World *world = argument;
    Nanoseconds start = runtime_now(runtime);
    world->log = (Buffer){.arena = world->arena};
    note_a_choice(world);
    for (int i = 0; i < 3; i++)
        fiber_group_spawn(runtime, &world->group, "pinger", choose_and_ping, world);
    fiber_group_wait(runtime, &world->group, "its pingers");
    buffer_format(&world->log, "took %" PRId64 "\n", runtime_now(runtime) - start);
    return NULL;
}

/* Each character of `labels` is a record. */
static const char *log_of_last_record(Arena *arena, uint64_t seed, const char *labels)
{
    World *world = start_world(arena, (SimulatorOptions){.seed = seed}, serve_by_choosing);
    for (const char *label = labels; *label; label++)
        assert_ok(simulator_run(world->simulator, arena, 1, (uint64_t)*label, run_record, world));
    simulator_destroy(world->simulator);
    return buffer_text(&world->log);
}

/* SIM-2 */
static void deleting_a_record_leaves_the_others_alone(void **state)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        const char *log = log_of_last_record(*state, seed, "abc");
        assert_string_equal(log_of_last_record(*state, seed, "ac"), log);
        assert_string_equal(log_of_last_record(*state, seed, "c"), log);
        assert_string_not_equal(log_of_last_record(*state, seed, "abd"), log);
    }
}

/* SIM-2 */
static void choices_at_one_site_vary(Runtime *runtime)
{
    size_t memory = heap_live_bytes(runtime_heap(runtime));
    int counts[4] = {0};
    for (int i = 0; i < 4000; i++)
        counts[runtime_choose(runtime, "anything", COUNT_OF(counts))]++;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_in_range(counts[i], 850, 1150);
    assert_int_equal(heap_live_bytes(runtime_heap(runtime)), memory);
}

static size_t count_distinct_logs(Arena *arena, SimulatorTask *task)
{
    Map logs = {.arena = arena};
    for (uint64_t seed = 1; seed <= 60; seed++) {
        World *world = world_of_seed(arena, seed);
        assert_runs(world->simulator, 1, task, world);
        map_put(&logs, buffer_bytes(&world->log), world);
        simulator_destroy(world->simulator);
    }
    return logs.entries.count;
}

typedef struct Racer {
    World *world;
    NodeId number;
} Racer;

static void race(Runtime *runtime, World *world, FiberFunction *function)
{
    Racer racers[] = {{world, 2}, {world, 3}, {world, 4}};
    for (size_t i = 0; i < COUNT_OF(racers); i++)
        fiber_group_spawn(runtime, &world->group, "racer", function, &racers[i]);
    while (world->group.running > 0)
        fiber_yield(runtime); /* spinning must not starve them */
}

static void finish_at_once(void *argument)
{
    const Racer *racer = argument;
    buffer_format(&racer->world->log, "%u", racer->number);
}

static void finish_after_ping(void *argument)
{
    const Racer *racer = argument;
    assert_ok(call_ping(racer->world, racer->number));
    finish_at_once(argument);
}

static Error *race_fibers(Runtime *runtime, void *world)
{
    race(runtime, world, finish_at_once);
    return NULL;
}

static Error *race_replies(Runtime *runtime, void *world)
{
    race(runtime, world, finish_after_ping);
    return NULL;
}

/* SIM-3 */
static void seeds_run_fibers_in_every_order(void **state)
{
    assert_int_equal(count_distinct_logs(*state, race_fibers), 3 * 2 * 1);
}

/* SIM-4. That one link keeps its order is in rpc_test.c. */
static void seeds_deliver_replies_in_every_order(void **state)
{
    assert_int_equal(count_distinct_logs(*state, race_replies), 3 * 2 * 1);
}

static Error *sleep_for(Runtime *runtime, void *duration)
{
    fiber_sleep(runtime, *(Nanoseconds *)duration);
    return NULL;
}

/* SIM-5 */
static void idle_time_costs_no_steps(void **state)
{
    World *world = start_world(*state, (SimulatorOptions){.step_budget = 2}, serve_ping);
    for (int i = 0; i < 3; i++)
        assert_runs(world->simulator, 1, sleep_for, &(Nanoseconds){3000 * SECONDS});
    assert_true(runtime_now(simulator_runtime(world->simulator, 2)) >= 9000 * SECONDS);
    simulator_destroy(world->simulator);
}

static Error *serve_by_waiting(void *service, Arena *arena, const void *request, void *response)
{
    (void)arena, (void)request, (void)response;
    World *world = service;
    condition_wait(runtime_current(), &world->condition, "a wake-up that never comes");
    world->is_done = true;
    return NULL;
}

/* SIM-6 */
static void stall_names_every_fiber(void **state)
{
    World *world = start_world(*state, (SimulatorOptions){.seed = 1}, serve_by_waiting);
    assert_false(simulator_has_stalled(world->simulator));
    Error *stall = simulator_run(world->simulator, *state, 1, 0, ping_node_two, world);
    assert_sqlstate(stall, SQLSTATE_INTERNAL_ERROR);
    assert_string_equal(stall->message, "the cluster stalled: nothing can run\n"
                                        "  n1 task waits for ping\n"
                                        "  n2 ping waits for a wake-up that never comes");
    assert_true(simulator_has_stalled(world->simulator));
    assert_sqlstate(simulator_settle(world->simulator, *state), SQLSTATE_INTERNAL_ERROR);
    simulator_destroy(world->simulator);
}

static Error *poll_for_ever(Runtime *runtime, void *interval)
{
    for (;;)
        fiber_sleep(runtime, *(Nanoseconds *)interval);
    return NULL;
}

static void check_livelock(Arena *arena, Nanoseconds interval, const char *budget)
{
    World *world = start_world(arena, (SimulatorOptions){.step_budget = 10000}, serve_ping);
    Error *stall = simulator_run(world->simulator, arena, 3, 0, poll_for_ever, &interval);
    assert_sqlstate(stall, SQLSTATE_INTERNAL_ERROR);
    assert_non_null(strstr(stall->message, budget));
    assert_non_null(strstr(stall->message, "n3 task waits for time to pass"));
    simulator_destroy(world->simulator);
}

/* SIM-7 */
static void livelock_is_a_stall(void **state)
{
    check_livelock(*state, SECONDS, "budget of virtual time");
    check_livelock(*state, 0, "budget of steps");
}

static Error *take_many_turns(Runtime *runtime, void *makes_progress)
{
    for (int turn = 0; turn < 20000; turn++) {
        if (*(bool *)makes_progress && turn % 500 == 0)
            runtime_note_progress(runtime);
        fiber_yield(runtime);
    }
    return NULL;
}

/* SIM-40 */
static void spinning_is_a_stall_and_long_work_is_none(void **state)
{
    World *world = start_world(*state, (SimulatorOptions){.spin_budget = 1000}, serve_ping);
    assert_runs(world->simulator, 1, take_many_turns, &(bool){true});
    Error *stall = simulator_run(world->simulator, *state, 1, 0, take_many_turns, &(bool){false});
    assert_sqlstate(stall, SQLSTATE_INTERNAL_ERROR);
    assert_non_null(strstr(stall->message, "no progress"));
    simulator_destroy(world->simulator);
}

/* SIM-16 */
static void restart_runs_no_code_of_the_node(void **state)
{
    World *world = start_world(*state, (SimulatorOptions){.seed = 1}, serve_by_waiting);
    for (int round = 0; round < 3; round++) {
        assert_non_null(simulator_run(world->simulator, *state, 2, 0, ping_node_two, world));
        simulator_restart(world->simulator, 2);
        world->condition = (Condition){0};
        rpc_serve(simulator_runtime(world->simulator, 2), &ping, serve_by_waiting, world);
        assert_ok(simulator_settle(world->simulator, *state));
        assert_false(world->is_done);
    }
    simulator_destroy(world->simulator);
}

/* SIM-17 */
static void region_is_aligned_and_ends_with_the_node(void **state)
{
    Simulator *simulator = world_of_seed(*state, 1)->simulator;
    Runtime *runtime = simulator_runtime(simulator, 1);
    uint8_t *start = region_extend(runtime, 4096);
    assert_int_equal((uintptr_t)start % REGION_ALIGNMENT, 0);
    assert_ptr_equal(region_start(runtime), start);
    assert_null(region_extend(runtime, REGION_BYTES - 4095));
    assert_ptr_equal(region_extend(runtime, 4096), start + 4096);
    assert_ptr_not_equal(region_extend(simulator_runtime(simulator, 2), 16), start);

    simulator_restart(simulator, 1);
#ifdef __SANITIZE_ADDRESS__
    assert_true(__asan_address_is_poisoned(start + 8191));
#endif
    runtime = simulator_runtime(simulator, 1);
    assert_null(region_start(runtime));
    memset(region_extend(runtime, 8192), 0, 8192);
    simulator_destroy(simulator);
}

typedef struct Sample {
    NodeId node;
    Nanoseconds time;
    const char *kind;
    int64_t number;
    const char *text;
} Sample;

static Error *emit_sample(Runtime *runtime, void *argument)
{
    const Sample *sample = argument;
    fiber_sleep(runtime, sample->time);
    EVENT(runtime, sample->kind, NUMBER_FIELD("number", sample->number),
          TEXT_FIELD("text", sample->text));
    return NULL;
}

static uint64_t hash_of_sample(Sample sample)
{
    Simulator *simulator = simulator_for_test(1, 2);
    assert_runs(simulator, sample.node, emit_sample, &sample);
    uint64_t hash = simulator_trace_hash(simulator);
    simulator_destroy(simulator);
    return hash;
}

/* SIM-18 */
static void hash_covers_each_part_of_an_event(void **state)
{
    (void)state;
    uint64_t hash = hash_of_sample((Sample){1, 0, "a", 0, "x"});
    assert_int_equal(hash_of_sample((Sample){1, 0, "a", 0, "x"}), hash);
    assert_int_not_equal(hash_of_sample((Sample){2, 0, "a", 0, "x"}), hash);
    assert_int_not_equal(hash_of_sample((Sample){1, 1, "a", 0, "x"}), hash);
    assert_int_not_equal(hash_of_sample((Sample){1, 0, "b", 0, "x"}), hash);
    assert_int_not_equal(hash_of_sample((Sample){1, 0, "a", 1, "x"}), hash);
    assert_int_not_equal(hash_of_sample((Sample){1, 0, "a", 0, "y"}), hash);
}

static void mark(const char *kind)
{
    EVENT(runtime_current(), kind, NUMBER_FIELD("times", 1));
}

static void ping_and_send(void *argument)
{
    World *world = argument;
    assert_ok(call_ping(world, 2));
    mark("sending");
    channel_send(world->channel, world, "room");
}

static void receive_late(void *argument)
{
    World *world = argument;
    fiber_sleep(runtime_current(), SECONDS);
    mark("unrelated");
    assert_non_null(channel_receive(world->channel, "an item"));
    mark("received");
}

static Error *relay(Runtime *runtime, void *argument)
{
    World *world = argument;
    world->channel = channel_create(runtime, world->arena, 1);
    mark("spawning");
    fiber_group_spawn(runtime, &world->group, "sender", ping_and_send, world);
    fiber_group_spawn(runtime, &world->group, "receiver", receive_late, world);
    fiber_group_wait(runtime, &world->group, "both");
    mark("woken");
    return NULL;
}

/* SIM-19 */
static void causes_lead_back_through_wake_ups_messages_and_spawns(void **state)
{
    World *world = world_of_seed(*state, 1);
    assert_runs(world->simulator, 1, relay, world);
    for (uint64_t id = world->events.count; id > 0; id = world->events.items[id - 1].cause)
        buffer_format(&world->log, "%s ", world->events.items[id - 1].kind);

    const char *expected = "woken received sending message-received message-sent pinged "
                           "message-received message-sent spawning ";
    assert_string_equal(buffer_text(&world->log), expected);
    simulator_destroy(world->simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_seed_has_its_own_hash),
        ARENA_TEST(deleting_a_record_leaves_the_others_alone),
        FIBER_TEST(choices_at_one_site_vary),
        ARENA_TEST(seeds_run_fibers_in_every_order),
        ARENA_TEST(seeds_deliver_replies_in_every_order),
        ARENA_TEST(idle_time_costs_no_steps),
        ARENA_TEST(stall_names_every_fiber),
        ARENA_TEST(livelock_is_a_stall),
        ARENA_TEST(spinning_is_a_stall_and_long_work_is_none),
        ARENA_TEST(restart_runs_no_code_of_the_node),
        ARENA_TEST(region_is_aligned_and_ends_with_the_node),
        cmocka_unit_test(hash_covers_each_part_of_an_event),
        ARENA_TEST(causes_lead_back_through_wake_ups_messages_and_spawns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
