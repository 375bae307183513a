/* Flows that lose a node or a connection. */
#include "dist/flow/flow_fixture.h"
#include "host/sim/faults.h"

enum {
    ROWS_EACH = 24,
};

static const char *const flow_events[] = {
    "flow-set-up",    "flow-started",    "flow-finished", "stream-opened",   "stream-arrived",
    "stream-drained", "stream-attached", "stream-sent",   "stream-received", "flow-cancelled",
};

static const Fault faults[] = {
    {FAULT_CRASH, .nodes = ONLY_NODE(RIG_GATEWAY)},
    {FAULT_CRASH, .nodes = ONLY_NODE(2)},
    {FAULT_RESET, .nodes = ONLY_NODE(RIG_GATEWAY), .peers = ONLY_NODE(2)},
    {FAULT_RESET, .nodes = ONLY_NODE(2), .peers = ONLY_NODE(3)},
    {FAULT_PARTITION, .nodes = ONLY_NODE(RIG_GATEWAY), .peers = ONLY_NODE(2)},
    {FAULT_PARTITION, .nodes = ONLY_NODE(2), .peers = ONLY_NODE(3)},
    {FAULT_ONE_WAY, .nodes = ONLY_NODE(2), .peers = ONLY_NODE(RIG_GATEWAY)},
    {FAULT_ONE_WAY, .nodes = ONLY_NODE(RIG_GATEWAY), .peers = ONLY_NODE(3)},
    {FAULT_ONE_WAY, .nodes = ONLY_NODE(3), .peers = ONLY_NODE(2)},
};

/* A shuffle whose slow consumer keeps every buffer full. */
typedef struct Shape {
    bool is_ordered;
    int64_t limit; /* in batches of one row; 0 for none */
} Shape;

static Toy *add_shape(Rig *rig, Shape shape)
{
    Toy *last = rig_add_shuffle(rig, (Toy){.count = ROWS_EACH}, shape.is_ordered);
    last->pause = 2 * MILLISECONDS;
    last->count = shape.limit;
    return last;
}

static bool holds_nothing(void *context)
{
    const Rig *rig = context;
    for (NodeId node = 1; node <= RIG_NODES; node++) {
        if (simulator_node_state(rig->simulator, node) == NODE_UP &&
            flow_service_open_count(rig->services[node]) > 0)
            return false;
    }
    return true;
}

/* Only a reset is noticed at once. Silence takes as long as it takes to give up on a peer. */
static Nanoseconds time_to_notice(const Fault *fault)
{
    return fault->kind == FAULT_RESET ? 1 * SECONDS : 9 * SECONDS;
}

/* The fault never ends. False if the event did not come that often. */
static bool strike_at(Arena *arena, Shape shape, const Fault *fault, EventPattern at,
                      size_t *failures)
{
    Rig *rig = rig_start(arena, at.occurrence, FAULTS_NONE);
    Nanoseconds deadline = simulator_now(rig->simulator) + time_to_notice(fault);
    Injection *injection = simulator_inject_when(rig->simulator, fault, &at);
    const Error *error = rig_run(rig, add_shape(rig, shape));
    if (error)
        assert_sqlstate(error, SQLSTATE_CONNECTION_FAILURE);
    else
        assert_int_equal(rig->result.batch.row_count,
                         shape.limit ? shape.limit : (int64_t)ROWS_EACH * RIG_NODES);
    *failures += error != NULL;

    assert_true(simulator_now(rig->simulator) < deadline);
    assert_ok(simulator_run_for(rig->simulator, arena, 200 * MILLISECONDS));
    assert_ok(simulator_run_until(rig->simulator, arena, holds_nothing, rig, deadline));
    assert_true(holds_nothing(rig));
    bool has_begun = injection_has_begun(injection);
    simulator_destroy(rig->simulator);
    return has_begun;
}

static void strike_at_every_event(Arena *arena, Shape shape)
{
    for (size_t fault = 0; fault < COUNT_OF(faults); fault++) {
        size_t failures = 0;
        for (size_t kind = 0; kind < COUNT_OF(flow_events); kind++) {
            EventPattern at = {.kind = flow_events[kind], .occurrence = 1};
            for (; strike_at(arena, shape, &faults[fault], at, &failures); at.occurrence++)
                arena_reset(arena);
        }
        /* A limit may be met by the streams that still work, before a silence is noticed. */
        bool is_silent =
            faults[fault].kind == FAULT_PARTITION || faults[fault].kind == FAULT_ONE_WAY;
        assert_true(failures >= 20 || (shape.limit && is_silent));
    }
}

/* FLOW-6, FLOW-14, FLOW-15, FLOW-16 */
static void a_fault_at_any_event_gives_all_rows_or_an_error(void **state)
{
    strike_at_every_event(*state, (Shape){.is_ordered = false});
    strike_at_every_event(*state, (Shape){.is_ordered = true});
}

/* FLOW-14, FLOW-15 */
static void flows_that_are_ending_early_survive_faults_too(void **state)
{
    strike_at_every_event(*state, (Shape){.limit = 5});
}

/* FLOW-15: the other producer would take a day to find its first row. */
static void a_plan_does_not_wait_for_rows_that_it_does_not_need(void **state)
{
    for (int fails = 0; fails <= 1; fails++) {
        Rig *rig = rig_start(*state, 1, FAULTS_NONE);
        Toy *quick = rig_add(rig, 2, (Toy){.count = fails ? 0 : 1, .fails_at_end = fails});
        Toy *endless = rig_add(rig, 3, (Toy){.count = 100000, .pause = 1 * SECONDS});
        Toy *last = rig_add(rig, RIG_GATEWAY, (Toy){.kind = TOY_PASS, .count = 1});
        rig_connect(rig, quick, last);
        rig_connect(rig, endless, last);
        rig->only_reads = true;
        assert_sqlstate(rig_run(rig, last), fails ? SQLSTATE_DIVISION_BY_ZERO : NULL);
        assert_null(rig_find(rig, "flow-finished", 3));
        rig_stop(rig);
        assert_non_null(rig_find(rig, "flow-cancelled", 3));
        assert_int_equal(endless->batches, 1);
    }
}

/* FLOW-17: the connection is lost once the gateway has every row that it needs. */
static void only_a_transaction_that_may_write_needs_the_reports(void **state)
{
    for (int only_reads = 0; only_reads <= 1; only_reads++) {
        Rig *rig = rig_start(*state, 1, FAULTS_NONE);
        rig->only_reads = only_reads;
        simulator_inject_when(rig->simulator,
                              &(Fault){FAULT_RESET, .nodes = ONLY_NODE(1), .peers = ONLY_NODE(2)},
                              &(EventPattern){.kind = "flow-cancelled", .node = RIG_GATEWAY});
        Toy *producer = rig_add(rig, 2, (Toy){.count = 1000});
        Toy *last = rig_add(rig, RIG_GATEWAY, (Toy){.kind = TOY_PASS, .count = 1});
        rig_connect(rig, producer, last);
        assert_sqlstate(rig_run(rig, last), only_reads ? NULL : SQLSTATE_CONNECTION_FAILURE);
        assert_int_equal(rig->result.batch.row_count, 1);
        rig_stop(rig);
    }
}

/* FLOW-18 */
static void a_restarted_gateway_uses_new_flow_ids(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    Toy *only = rig_add(rig, RIG_GATEWAY, (Toy){0});
    assert_ok(rig_run(rig, only));
    int64_t first_id = rig_find(rig, "flow-started", RIG_GATEWAY)->flow;
    rig_restart(rig, RIG_GATEWAY);
    rig->events.count = 0;
    assert_ok(rig_run(rig, only));
    assert_int_not_equal(rig_find(rig, "flow-started", RIG_GATEWAY)->flow, first_id);
    rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_fault_at_any_event_gives_all_rows_or_an_error),
        ARENA_TEST(flows_that_are_ending_early_survive_faults_too),
        ARENA_TEST(a_plan_does_not_wait_for_rows_that_it_does_not_need),
        ARENA_TEST(only_a_transaction_that_may_write_needs_the_reports),
        ARENA_TEST(a_restarted_gateway_uses_new_flow_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
