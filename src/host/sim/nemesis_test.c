/*
 * The nemesis against a toy database. A statement runs a flow on each of three nodes, gets through
 * if two of them answer, and now and then writes to their logs and pages.
 */
#include "host/sim/simulator_fixture.h"

#include <string.h>

#include "base/buffer.h"
#include "host/sim/faults.h"
#include "runtime/disk.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"
#include "runtime/rpc.h"

enum {
    MOST_NODES = 5,
    PAGE = 4096,
    WRITE_PERIOD = 4,
    CHECKPOINT_PERIOD = 8,
    SEEDS = 10,
};

#define REBUILDING_TIME (4 * SECONDS)

#define NUMBERS &error_message__descriptor, &error_message__descriptor
static const RpcMethod work = {"work", NUMBERS};
static const RpcMethod heartbeat = {"heartbeat", NUMBERS};

typedef struct Member {
    DiskFile *log;
    DiskFile *database;
    Nanoseconds down_since;
    bool is_destroyed;      /* its store is damaged, or wiped and not yet rebuilt */
    Nanoseconds rebuilt_at; /* if wiped */
} Member;

typedef struct Toy {
    Simulator *simulator;
    Arena *arena;
    uint32_t node_count;
    Member members[MOST_NODES + 1];
    int rounds; /* of calls in a statement */
    uint64_t statement_count;
    uint64_t success_count;

    uint64_t healthy_count; /* statements that started with a majority up */
    Nanoseconds shortest_outage;
    Nanoseconds longest_outage;
    uint32_t most_down;
    uint64_t damage_reports;
} Toy;

static void must(Runtime *runtime, DiskStatus status)
{
    if (status != DISK_OK)
        runtime_stop(runtime, &(Error){.sqlstate = "58030", .message = "the disk has failed"});
}

static void checkpoint(Runtime *runtime, const Member *member)
{
    uint8_t page[PAGE];
    memset(page, (int)runtime_choose(runtime, "contents", 256), sizeof page);
    must(runtime, disk_write(runtime, member->database, 0, (Bytes){page, sizeof page}));
    must(runtime, disk_sync(runtime, member->database));
}

static void check_page(Runtime *runtime, const Member *member)
{
    uint8_t page[PAGE] = {0};
    size_t size = 0;
    must(runtime, disk_read(runtime, member->database, 0, page, sizeof page, &size));
    if (memcmp(page, page + 1, PAGE - 1) != 0)
        runtime_stop(runtime, &(Error){.sqlstate = "XX001", .message = "the page is damaged"});
}

static Error *serve_work(void *service, Arena *arena, const void *request, void *response)
{
    (void)arena, (void)response;
    Runtime *runtime = runtime_current();
    const Member *member = &((Toy *)service)->members[runtime_node(runtime)];
    EVENT(runtime, "flow-started", NUMBER_FIELD("flow", 1));
    fiber_work(runtime, 100 * MICROSECONDS);
    if (((const ErrorMessage *)request)->position % WRITE_PERIOD == 0) {
        must(runtime, disk_write(runtime, member->log, 0, bytes_of_text("an entry")));
        must(runtime, disk_sync_yielding(runtime, member->log));
        if (runtime_choose(runtime, "checkpoint", CHECKPOINT_PERIOD) == 0)
            checkpoint(runtime, member);
    }
    EVENT(runtime, "processor-finished", NUMBER_FIELD("flow", 1));
    EVENT(runtime, "flow-finished", NUMBER_FIELD("flow", 1));
    return NULL;
}

static void ignore_beat(void *service, Arena *arena, NodeId from, const void *message)
{
    (void)service, (void)arena, (void)from, (void)message;
}

static void beat(void *argument)
{
    const Toy *toy = argument;
    for (Runtime *runtime = runtime_current();;) {
        fiber_sleep(runtime, SECONDS);
        for (NodeId peer = 1; peer <= toy->node_count; peer++)
            rpc_post(runtime, peer, &heartbeat, &(ErrorMessage)ERROR_MESSAGE__INIT);
    }
}

static Error *boot(void *context, Runtime *runtime, bool is_disk_fresh)
{
    Toy *toy = context;
    Member *member = &toy->members[runtime_node(runtime)];
    if (is_disk_fresh && member->is_destroyed)
        member->rebuilt_at = simulator_now(toy->simulator) + REBUILDING_TIME;
    must(runtime, disk_open(runtime, "log", DISK_OPEN_OR_CREATE, &member->log));
    must(runtime, disk_open(runtime, "toy.db", DISK_OPEN_OR_CREATE, &member->database));
    check_page(runtime, member);
    checkpoint(runtime, member);
    rpc_serve(runtime, &work, serve_work, toy);
    rpc_listen(runtime, &heartbeat, ignore_beat, NULL);
    fiber_spawn_daemon(runtime, "heart", beat, toy);
    return NULL;
}

static Error *found(Runtime *runtime, void *toy)
{
    return boot(toy, runtime, true);
}

static uint32_t count_in_state(const Toy *toy, NodeState state)
{
    uint32_t count = 0;
    for (NodeId node = 1; node <= toy->node_count; node++)
        count += simulator_node_state(toy->simulator, node) == state;
    return count;
}

static void mourn(void *context, NodeId node, const Error *reason)
{
    Toy *toy = context;
    toy->members[node].down_since = simulator_now(toy->simulator);
    toy->most_down = MAX(toy->most_down, count_in_state(toy, NODE_DOWN));
    toy->damage_reports += error_is(reason, SQLSTATE_DATA_CORRUPTED);
}

static bool is_fully_replicated(void *context)
{
    Toy *toy = context;
    for (NodeId node = 1; node <= toy->node_count; node++) {
        Member *member = &toy->members[node];
        member->is_destroyed &= simulator_now(toy->simulator) < member->rebuilt_at;
        if (member->is_destroyed)
            return false;
    }
    return true;
}

static bool destroys_store(const Event *event)
{
    const FieldPattern fields[] = {{"fault", "corruption"}, {"fault", "torn-page"}};
    return event_matches(event, &(EventPattern){.kind = "disk-wiped"}) ||
           event_matches(event, &(EventPattern){"fault-struck", 0, &fields[0], 1, 0}) ||
           event_matches(event, &(EventPattern){"fault-struck", 0, &fields[1], 1, 0});
}

/* FAULT-24 holds in every test. */
static void observe(void *context, const Event *event)
{
    Toy *toy = context;
    Member *member = &toy->members[event->node];
    if (destroys_store(event)) {
        assert_true(toy->node_count >= 3);
        for (NodeId node = 1; node <= toy->node_count; node++)
            assert_true(node == event->node || !toy->members[node].is_destroyed);
        member->is_destroyed = true;
        member->rebuilt_at = NO_DEADLINE;
    } else if (strcmp(event->kind, "node-restarted") == 0 && event->time > member->down_since) {
        toy->shortest_outage = MIN(toy->shortest_outage, event->time - member->down_since);
        toy->longest_outage = MAX(toy->longest_outage, event->time - member->down_since);
    }
}

static Toy *start_toy(Arena *arena, uint64_t seed, uint32_t node_count, FaultLevel faults)
{
    Toy *toy = NEW(arena, Toy);
    *toy = (Toy){.arena = arena, .node_count = node_count, .rounds = 1, .shortest_outage = SECONDS};
    toy->simulator = simulator_create(&(SimulatorOptions){
        seed, node_count, faults, .observer = observe, .observer_context = toy});
    simulator_supervise(toy->simulator,
                        &(Supervisor){boot, mourn, is_fully_replicated, .context = toy});
    /* These tests count what the nemesis does. */
    simulator_spare_point(toy->simulator, "rpc/slow-handler", true);
    for (NodeId node = 1; node <= node_count; node++)
        assert_runs(toy->simulator, node, found, toy);
    simulator_set_seeded_faults(toy->simulator, SEEDED_EVERYTHING);
    return toy;
}

static Error *run_statement(Runtime *runtime, void *argument)
{
    const Toy *toy = argument;
    ErrorMessage request = ERROR_MESSAGE__INIT;
    request.position = (uint32_t)toy->statement_count;
    for (int round = 0; round < toy->rounds; round++) {
        int failure_count = 0;
        for (NodeId step = 0; step < 3; step++) {
            void *response = NULL;
            NodeId to = 1 + (runtime_node(runtime) + step) % toy->node_count;
            Error *error = rpc_call(runtime, toy->arena, to, &work, &request, &response);
            if (error && ++failure_count == 2)
                return error;
        }
    }
    return NULL;
}

/* Through a node that is up, as a client would. */
static bool try_statement(Toy *toy)
{
    while (count_in_state(toy, NODE_UP) == 0)
        assert_ok(simulator_run_for(toy->simulator, toy->arena, 100 * MILLISECONDS));
    uint64_t label = ++toy->statement_count;
    NodeId gateway = 1 + label % toy->node_count;
    while (simulator_node_state(toy->simulator, gateway) != NODE_UP)
        gateway = 1 + gateway % toy->node_count;

    toy->healthy_count += 2 * count_in_state(toy, NODE_UP) > toy->node_count;
    Error *error = simulator_run(toy->simulator, toy->arena, gateway, label, run_statement, toy);
    if (error) {
        assert_sqlstate(error, SQLSTATE_CONNECTION_FAILURE);
        assert_ok(simulator_run_for(toy->simulator, toy->arena, 200 * MILLISECONDS));
    }
    toy->success_count += !error;
    return !error;
}

static Toy *run_statements(Toy *toy, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        try_statement(toy);
    return toy;
}

static uint64_t count_kinds_struck(const Toy *toy)
{
    uint64_t count = 0;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        count += simulator_fault_tally(toy->simulator, kind).struck > 0;
    return count;
}

/* FAULT-20, FAULT-21, FAULT-23, FAULT-24, FAULT-25 */
static void heavy_faults_all_strike_and_most_work_gets_through(void **state)
{
    FaultTally totals[FAULT_KIND_COUNT] = {0};
    Toy extremes = {.shortest_outage = SECONDS};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Toy *toy = run_statements(start_toy(*state, seed, 5, FAULTS_HEAVY), 1000);
        assert_in_range(count_kinds_struck(toy), 11, FAULT_KIND_COUNT);
        assert_in_range(toy->success_count, 800, 999);
        assert_in_range(toy->healthy_count, 900, 1000);
        for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
            totals[kind].struck += simulator_fault_tally(toy->simulator, kind).struck;
            totals[kind].struck_flows += simulator_fault_tally(toy->simulator, kind).struck_flows;
        }
        extremes.shortest_outage = MIN(extremes.shortest_outage, toy->shortest_outage);
        extremes.longest_outage = MAX(extremes.longest_outage, toy->longest_outage);
        extremes.most_down = MAX(extremes.most_down, toy->most_down);
        extremes.damage_reports += toy->damage_reports;
        simulator_destroy(toy->simulator);
    }

    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        assert_true(kind == FAULT_POINT || kind == FAULT_SUSPEND ||
                    totals[kind].struck >= 4 * SEEDS);
    const FaultKind aimed[] = {FAULT_CRASH, FAULT_RESET, FAULT_PARTITION};
    for (size_t i = 0; i < COUNT_OF(aimed); i++)
        assert_true(totals[aimed[i]].struck_flows >= totals[aimed[i]].struck / 5);
    assert_true(extremes.shortest_outage < 5 * MILLISECONDS);
    assert_true(extremes.longest_outage > 40 * SECONDS);
    assert_int_equal(extremes.most_down, 5);
    assert_true(extremes.damage_reports >= SEEDS);
}

static uint64_t count_faults(Arena *arena, uint64_t seed, uint32_t node_count, FaultLevel faults,
                             uint64_t success_count)
{
    Toy *toy = start_toy(arena, seed, node_count, faults);
    while (toy->success_count < success_count)
        try_statement(toy);
    uint64_t count = simulator_fault_count(toy->simulator);
    simulator_destroy(toy->simulator);
    return count;
}

/* FAULT-20, FAULT-21, FAULT-24 */
static void level_sets_the_pace_on_any_number_of_nodes(void **state)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint32_t node_count = 1 + seed % MOST_NODES;
        assert_int_equal(count_faults(*state, seed, node_count, FAULTS_NONE, 50), 0);
        assert_in_range(count_faults(*state, seed, node_count, FAULTS_LIGHT, 200), 0, 30);
        assert_in_range(count_faults(*state, seed, node_count, FAULTS_HEAVY, 50), 3, 60);
    }
}

static uint64_t hash_of_seed(Arena *arena, uint64_t seed)
{
    Toy *toy = run_statements(start_toy(arena, seed, 3, FAULTS_HEAVY), 200);
    uint64_t hash = simulator_trace_hash(toy->simulator);
    simulator_destroy(toy->simulator);
    return hash;
}

/* SIM-1 */
static void faults_repeat_with_the_seed(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        assert_int_equal(hash_of_seed(*state, seed), hash_of_seed(*state, seed));
}

/* FAULT-21 */
static void idle_cluster_is_left_alone(void **state)
{
    Toy *toy = start_toy(*state, 1, 5, FAULTS_HEAVY);
    assert_ok(simulator_run_for(toy->simulator, *state, 600 * SECONDS));
    assert_int_equal(simulator_fault_count(toy->simulator), 0);
    simulator_destroy(toy->simulator);
}

/* FAULT-22 */
static void huge_statement_gets_through_in_the_end(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Toy *toy = run_statements(start_toy(*state, seed, 3, FAULTS_HEAVY), 100);
        toy->rounds = 1000;
        while (!try_statement(toy))
            assert_true(toy->statement_count < 200);
        simulator_destroy(toy->simulator);
    }
}

static void count_faults_at_splits(void *context, const Event *event)
{
    uint64_t *counts = context; /* the latest split's id, and then the faults at splits */
    if (strcmp(event->kind, "range-split") == 0)
        counts[0] = event->id;
    else if (counts[0] != 0 && event->cause == counts[0])
        counts[1] += strcmp(event->kind, "fault-struck") == 0;
}

static Error *scan_and_seldom_split(Runtime *runtime, void *argument)
{
    (void)argument;
    for (int i = 0; i < 100; i++)
        EVENT(runtime, "scanned", NUMBER_FIELD("rows", 1));
    if (runtime_choose(runtime, "split", 10) == 0)
        EVENT(runtime, "range-split", NUMBER_FIELD("range", 1));
    return NULL;
}

/* FAULT-21 */
static void one_event_in_a_thousand_draws_many_faults(void **state)
{
    uint64_t counts[2] = {0};
    Simulator *simulator = simulator_create(&(SimulatorOptions){
        1, 3, FAULTS_HEAVY, .observer = count_faults_at_splits, .observer_context = counts});
    simulator_set_seeded_faults(simulator, SEEDED_EVERYTHING);
    for (uint64_t label = 0; label < 2000; label++) {
        if (simulator_run(simulator, *state, 1 + label % 3, label, scan_and_seldom_split, NULL))
            assert_ok(simulator_run_for(simulator, *state, 10 * SECONDS));
    }
    assert_in_range(counts[1], 10 + simulator_fault_count(simulator) / 20, 2000);
    simulator_destroy(simulator);
}

static Error *try_point(Runtime *runtime, void *argument)
{
    (void)argument;
    for (int i = 0; i < 100; i++)
        (void)fault_fires(runtime, "test/point");
    return NULL;
}

static void check_undisturbed(Toy *toy)
{
    assert_ok(simulator_run_for(toy->simulator, toy->arena, 40 * SECONDS));
    uint64_t fault_count = simulator_fault_count(toy->simulator);
    assert_int_equal(count_in_state(toy, NODE_UP), toy->node_count);
    assert_true(is_fully_replicated(toy));
    for (int i = 0; i < 30; i++)
        assert_true(try_statement(toy));
    assert_runs(toy->simulator, 1, try_point, NULL);
    assert_int_equal(simulator_fault_count(toy->simulator), fault_count);
}

/* FAULT-27, FAULT-28 */
static void plain_suspends_faults_and_healing_stops_them(void **state)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        Toy *toy = run_statements(start_toy(*state, seed, 3, FAULTS_HEAVY), 40);
        simulator_set_plain(toy->simulator, true);
        check_undisturbed(toy);
        simulator_set_plain(toy->simulator, false);

        uint64_t fault_count = simulator_fault_count(toy->simulator);
        assert_true(simulator_fault_count(run_statements(toy, 60)->simulator) > fault_count);
        simulator_heal(toy->simulator);
        check_undisturbed(toy);
        simulator_destroy(toy->simulator);
    }
}

/* FAULT-28 */
static void seeded_faults_can_be_narrowed(void **state)
{
    uint64_t firings = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Toy *toy = start_toy(*state, seed, 3, FAULTS_HEAVY);
        Simulator *simulator = toy->simulator;
        simulator_inject(simulator, &(Fault){FAULT_PAUSE, .nodes = ONLY_NODE(3)});
        simulator_set_seeded_faults(simulator, SEEDED_POINTS);
        assert_int_equal(simulator_node_state(simulator, 3), NODE_PAUSED);
        simulator_repair(simulator, 3);

        simulator_spare_point(simulator, "test/point", true);
        check_undisturbed(toy);
        simulator_spare_point(simulator, "test/point", false);
        assert_runs(simulator, 1, try_point, NULL);
        firings += simulator_fault_tally(simulator, FAULT_POINT).struck;
        simulator_destroy(simulator);
    }
    assert_true(firings > 0);
}

static Error *cry_wolf(Runtime *runtime, void *argument)
{
    (void)argument;
    runtime_stop(runtime, &(Error){.sqlstate = "XX001", .message = "wolf"});
}

/* FAULT-26 */
static void damage_that_no_fault_caused_fails_the_run(void **state)
{
    Toy *toy = start_toy(*state, 1, 3, FAULTS_LIGHT);
    Error *error = simulator_run(toy->simulator, *state, 2, 0, cry_wolf, NULL);
    assert_sqlstate(error, SQLSTATE_INTERNAL_ERROR);
    assert_string_equal(error->message, "n2 stopped, and no fault accounts for it: XX001: wolf");
    assert_true(simulator_has_stalled(toy->simulator));
    simulator_destroy(toy->simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(heavy_faults_all_strike_and_most_work_gets_through),
        ARENA_TEST(level_sets_the_pace_on_any_number_of_nodes),
        ARENA_TEST(faults_repeat_with_the_seed),
        ARENA_TEST(idle_cluster_is_left_alone),
        ARENA_TEST(one_event_in_a_thousand_draws_many_faults),
        ARENA_TEST(huge_statement_gets_through_in_the_end),
        ARENA_TEST(plain_suspends_faults_and_healing_stops_them),
        ARENA_TEST(seeded_faults_can_be_narrowed),
        ARENA_TEST(damage_that_no_fault_caused_fails_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
