#include "dist/flow/flow_fixture.h"

#include "base/bitset.h"
#include "dist/flow/protocol.h"
#include "runtime/fiber.h"
#include "sql/types/encoding.h"

enum {
    SEEDS = 30
};

static int64_t number_at(const Rig *rig, size_t row)
{
    return rig->result.batch.columns[0].integers[row];
}

static int64_t tag_at(const Rig *rig, size_t row)
{
    return rig->result.batch.columns[1].integers[row];
}

/* FLOW-1, FLOW-4, FLOW-5 */
static void every_stream_delivers_its_rows_in_order(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Rig *rig = rig_start(*state, seed, FAULTS_HEAVY);
        assert_ok(rig_run(rig, rig_add_fan_in(rig, (Toy){.count = 20}, (Toy){.kind = TOY_PASS})));

        int64_t next_from[RIG_NODES + 1] = {0};
        assert_int_equal(rig->result.batch.row_count, 20 * RIG_NODES);
        for (size_t row = 0; row < rig->result.batch.row_count; row++)
            assert_int_equal(number_at(rig, row), next_from[tag_at(rig, row)]++);

        const RigEvent *gateway_start = rig_find(rig, "flow-started", RIG_GATEWAY);
        assert_true(rig_find(rig, "flow-started", 2) < gateway_start);
        assert_true(rig_find(rig, "flow-started", 3) < gateway_start);
        assert_true(gateway_start < rig_find(rig, "stream-attached", RIG_GATEWAY));
        rig_stop(rig);
    }
}

/* FLOW-5, FLOW-12 */
static void the_seed_decides_which_stream_comes_first(void **state)
{
    Bitset first_arrivals = {0};
    Bitset orders = {0};
    size_t early_arrivals = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Rig *rig = rig_start(*state, seed, FAULTS_NONE);
        assert_ok(rig_run(rig, rig_add_fan_in(rig, (Toy){.count = 1}, (Toy){.kind = TOY_PASS})));

        const RigEvent *arrival = rig_find(rig, "stream-arrived", RIG_GATEWAY);
        first_arrivals = bitset_with(*state, first_arrivals, (uint32_t)arrival->stream);
        orders = bitset_with(*state, orders, (uint32_t)(10 * tag_at(rig, 0) + tag_at(rig, 1)));
        early_arrivals += arrival < rig_find(rig, "flow-started", RIG_GATEWAY);
        rig_stop(rig);
    }
    assert_int_equal(bitset_count(first_arrivals), 2);
    assert_true(bitset_count(orders) >= 4);
    assert_true(early_arrivals > 0);
}

/* FLOW-13 */
static void a_merge_breaks_ties_by_stream(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Rig *rig = rig_start(*state, seed, FAULTS_LIGHT);
        Toy *merge = rig_add_fan_in(rig, (Toy){.count = 10}, (Toy){.kind = TOY_PASS});
        rig_merge_by_number(rig, merge);
        assert_ok(rig_run(rig, merge));

        assert_int_equal(rig->result.batch.row_count, 10 * RIG_NODES);
        for (size_t row = 0; row < rig->result.batch.row_count; row++) {
            assert_int_equal(number_at(rig, row), row / RIG_NODES);
            assert_int_equal(tag_at(rig, row), row % RIG_NODES + 1);
        }
        rig_stop(rig);
    }
}

/* FLOW-10, FLOW-11: runs of one key, far longer than the buffers, into ordered synchronizers. */
static void hashing_into_merges_does_not_deadlock(void **state)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        Rig *rig = rig_start(*state, seed, FAULTS_NONE);
        assert_ok(rig_run(rig, rig_add_shuffle(rig, (Toy){.count = 200, .repeat = 19}, true)));

        Bitset taggers = {0};
        assert_int_equal(rig->result.batch.row_count, 200 * RIG_NODES);
        for (size_t row = 0; row < rig->result.batch.row_count; row++) {
            size_t rows_per_key = (size_t)20 * RIG_NODES;
            assert_int_equal(number_at(rig, row), row / rows_per_key);
            assert_int_equal(tag_at(rig, row), tag_at(rig, row - row % rows_per_key));
            taggers = bitset_with(*state, taggers, (uint32_t)tag_at(rig, row));
        }
        assert_true(bitset_count(taggers) > 1);
        rig_stop(rig);
    }
}

static void check_that_producers_keep_pace(const Rig *rig)
{
    int64_t made = 0;
    for (size_t i = 0; i < RIG_NODES; i++)
        made += rig->toys.items[i]->batches;
    /* Each stream holds a window in flight and a pipe's worth, and one batch is in hand. */
    assert_true(made - (int64_t)rig->result.batch.row_count <= RIG_NODES * (2 + 2) + 1);
}

/* FLOW-7 */
static void a_slow_consumer_holds_producers_back(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    rig->on_batch = check_that_producers_keep_pace;
    Toy slow = {.kind = TOY_PASS, .pause = 1 * SECONDS};
    assert_ok(rig_run(rig, rig_add_fan_in(rig, (Toy){.count = 30}, slow)));
    assert_int_equal(rig->result.batch.row_count, 30 * RIG_NODES);
    rig_stop(rig);
}

/* FLOW-8, FLOW-11 */
static void draining_spreads_upstream(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Rig *rig = rig_start(*state, seed, FAULTS_LIGHT);
        Toy *last = rig_add_shuffle(rig, (Toy){.count = 1000000, .fails_at_end = true}, false);
        last->count = 3;
        assert_ok(rig_run(rig, last));
        assert_int_equal(rig->result.batch.row_count, 3);
        rig_stop(rig);
        for (size_t i = 0; i < RIG_NODES; i++)
            assert_true(rig->toys.items[i]->batches < 1000);
    }
}

/* FLOW-8 */
static void an_error_behind_enough_rows_is_dropped(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    Toy *failing = rig_add(rig, 2, (Toy){.count = 1, .fails_at_end = true});
    Toy *limit = rig_add(rig, RIG_GATEWAY, (Toy){.kind = TOY_PASS, .count = 1});
    rig_connect(rig, failing, limit);
    assert_ok(rig_run(rig, limit));
    rig_stop(rig);
}

/* FLOW-9 */
static void an_error_reaches_every_consumer(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Rig *rig = rig_start(*state, seed, FAULTS_LIGHT);
        Toy *last = rig_add_shuffle(rig, (Toy){.count = 0}, seed % 2 == 0);
        rig->toys.items[seed % RIG_NODES]->fails_at_end = true;
        assert_sqlstate(rig_run(rig, last), SQLSTATE_DIVISION_BY_ZERO);
        rig_stop(rig);
        assert_true(rig->toys.items[RIG_NODES + 1]->saw_error);
        assert_true(rig->toys.items[RIG_NODES + 2]->saw_error);
    }
}

/* One producer on node 2, whose router feeds a tagger on each node. */
static Toy *add_fan_out(Rig *rig, int64_t count, RouterSpec **router)
{
    Toy *producer = rig_add(rig, 2, (Toy){.count = count});
    for (NodeId node = 1; node <= RIG_NODES; node++)
        rig_connect(rig, producer, rig_add(rig, node, (Toy){.kind = TOY_TAG}));
    Toy *last = rig_add(rig, RIG_GATEWAY, (Toy){.kind = TOY_PASS});
    for (size_t i = 1; i <= RIG_NODES; i++)
        rig_connect(rig, rig->toys.items[i], last);
    rig_merge_by_number(rig, last);
    *router = producer->spec->output;
    return last;
}

/* FLOW-27 */
static void a_mirror_sends_every_row_everywhere(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_HEAVY);
    RouterSpec *router = NULL;
    Toy *last = add_fan_out(rig, 10, &router);
    router->kind = ROUTER_SPEC__KIND__MIRROR;
    assert_ok(rig_run(rig, last));
    assert_int_equal(rig->result.batch.row_count, 10 * RIG_NODES);
    for (size_t row = 0; row < rig->result.batch.row_count; row++) {
        assert_int_equal(number_at(rig, row), row / RIG_NODES);
        assert_int_equal(tag_at(rig, row), row % RIG_NODES + 2);
    }
    rig_stop(rig);
}

static ProtobufCBinaryData key_of(Arena *arena, int64_t number)
{
    Buffer key = {.arena = arena};
    buffer_append_text(&key, "prefix");
    key_encode(&key, TYPE_BIGINT, &(Value){.integer = number}, false, false);
    return bytes_to_field(buffer_bytes(&key));
}

/* Routes [1, 3) to the third stream and [4, `end`) to the first. */
static Error *run_range_router(Rig *rig, int64_t end, uint32_t default_slot)
{
    Arena *arena = rig->arena;
    RouterSpec *router = NULL;
    Toy *last = add_fan_out(rig, 7, &router);
    router->kind = ROUTER_SPEC__KIND__RANGE;
    RangeTable *table = router->range_table = NEW_MESSAGE(arena, range_table);
    table->prefix = bytes_to_field(bytes_of_text("prefix"));
    table->default_slot = default_slot;
    MESSAGE_APPEND(arena, table, columns, NEW_MESSAGE(arena, sort_key_spec));
    const int64_t routes[][3] = {{1, 3, 3}, {4, end, 1}};
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        RangeRoute *route = NEW_MESSAGE(arena, range_route);
        route->start = key_of(arena, routes[i][0]);
        route->end = key_of(arena, routes[i][1]);
        route->slot = (uint32_t)routes[i][2];
        MESSAGE_APPEND(arena, table, routes, route);
    }
    return rig_run(rig, last);
}

/* FLOW-28 */
static void a_range_router_follows_its_table(void **state)
{
    static const int64_t slots[] = {2, 3, 3, 2, 1, 1, 2};
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    assert_ok(run_range_router(rig, 6, 2));
    assert_int_equal(rig->result.batch.row_count, COUNT_OF(slots));
    for (size_t row = 0; row < COUNT_OF(slots); row++)
        assert_int_equal(tag_at(rig, row), slots[row] + 1);
    rig_stop(rig);

    static const uint32_t bad_tables[][2] = {{6, 0}, {6, 4}, {4, 2}};
    for (size_t i = 0; i < COUNT_OF(bad_tables); i++) {
        rig = rig_start(*state, 1, FAULTS_NONE);
        assert_sqlstate(run_range_router(rig, bad_tables[i][0], bad_tables[i][1]),
                        SQLSTATE_PROTOCOL_VIOLATION);
        rig_stop(rig);
    }
}

/* FLOW-3 */
static void finished_flows_leave_no_memory(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    Toy *last = rig_add_shuffle(rig, (Toy){.count = 10, .fails_at_end = true}, false);
    size_t live_bytes[2] = {0};
    for (size_t run = 0; run < 40; run++) {
        EACH(toy, rig->toys)
            (*toy)->batches = 0;
        assert_sqlstate(rig_run(rig, last), SQLSTATE_DIVISION_BY_ZERO);
        assert_ok(simulator_settle(rig->simulator, *state));
        live_bytes[run >= 20] = heap_live_bytes(runtime_heap(rig->runtimes[2]));
    }
    assert_int_equal(live_bytes[0], live_bytes[1]);
    rig_stop(rig);
}

typedef void Spoiler(ProcessorSpec *spec);

static void spoil_types(ProcessorSpec *spec)
{
    spec->inputs[0]->types[0] = TYPE_TEXT;
}

static void spoil_local_stream(ProcessorSpec *spec)
{
    spec->inputs[0]->streams[1]->id = 1000;
}

static void spoil_router(ProcessorSpec *spec)
{
    spec->output->kind = ROUTER_SPEC__KIND__HASH;
}

static void send_to_no_node(ProcessorSpec *spec)
{
    spec->output->streams[0]->node = RIG_NODES + 1;
}

static void invent_a_kind_of_stream(ProcessorSpec *spec)
{
    spec->inputs[0]->streams[1]->kind = STREAM_SPEC__KIND__RESULT + 1;
}

static void leave_stream_unread(ProcessorSpec *spec)
{
    spec->inputs[0]->n_streams = 1;
}

/* FLOW-2, FLOW-3, FLOW-5, FLOW-15 */
static void a_refused_flow_fails_the_query(void **state)
{
    Spoiler *spoilers[] = {spoil_types,         spoil_local_stream, spoil_router,
                           leave_stream_unread, send_to_no_node,    invent_a_kind_of_stream};
    for (size_t i = 0; i < COUNT_OF(spoilers); i++) {
        Rig *rig = rig_start(*state, i + 1, FAULTS_NONE);
        Toy *last = rig_add_shuffle(rig, (Toy){.count = 50}, false);
        spoilers[i](rig->toys.items[RIG_NODES + 1]->spec);
        assert_sqlstate(rig_run(rig, last), SQLSTATE_PROTOCOL_VIOLATION);
        Nanoseconds failure = simulator_now(rig->simulator);
        rig_stop(rig);
        assert_null(rig_find(rig, "flow-started", RIG_GATEWAY));
        assert_true(rig_find(rig, "flow-finished", 3)->time < failure + 1 * SECONDS);
    }
}

/* FLOW-6: meanwhile the merge leaves the streams that did come full. */
static void a_stream_that_never_comes_is_an_error(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    Toy *last = rig_add_fan_in(rig, (Toy){.count = 50}, (Toy){.kind = TOY_PASS});
    rig_merge_by_number(rig, last);
    flow_of_node(rig->flows, 3)->n_processors = 0;
    assert_sqlstate(rig_run(rig, last), SQLSTATE_CONNECTION_FAILURE);
    assert_int_equal(rig->result.batch.row_count, 0);
    rig_stop(rig);
}

static Error *set_up(Runtime *runtime, Arena *arena, const SetupFlowRequest *request)
{
    void *response = NULL;
    RpcStream *call = rpc_stream_open(runtime, request->flow->node, &setup_flow_method, request);
    Error *error = rpc_stream_receive(call, arena, &response);
    if (error)
        rpc_stream_close(call);
    return error;
}

/* Plays the gateway and the producer of node 2's flow, and gets both wrong. */
static Error *misbehave(Runtime *runtime, void *argument)
{
    Rig *rig = argument;
    SetupFlowRequest request = SETUP_FLOW_REQUEST__INIT;
    request.gateway = RIG_GATEWAY;
    request.flow = flow_of_node(rig->flows, 2);
    request.context = context_to_spec(rig->arena, &default_context);
    request.transaction = NEW_MESSAGE(rig->arena, transaction_state);
    request.transaction->id =
        (ProtobufCBinaryData){sizeof(TransactionId), (uint8_t *)NEW(rig->arena, TransactionId)};
    request.version = FLOW_VERSION + 1;
    assert_sqlstate(set_up(runtime, rig->arena, &request), SQLSTATE_CONNECTION_REJECTED);
    request.version = FLOW_VERSION;
    assert_ok(set_up(runtime, rig->arena, &request));
    assert_sqlstate(set_up(runtime, rig->arena, &request), SQLSTATE_PROTOCOL_VIOLATION);

    ProducerMessage message = PRODUCER_MESSAGE__INIT;
    message.part_case = PRODUCER_MESSAGE__PART_HEADER;
    message.header = NEW_MESSAGE(rig->arena, stream_header);
    message.header->stream = 1;
    RpcStream *stream = rpc_stream_open(runtime, 2, &flow_stream_method, &message);
    rpc_stream_close(stream);
    fiber_sleep(runtime, 1 * SECONDS);
    return NULL;
}

/* FLOW-2, FLOW-6, FLOW-19 */
static void a_node_holds_its_peers_to_the_protocol(void **state)
{
    Rig *rig = rig_start(*state, 1, FAULTS_NONE);
    Toy *producer = rig_add(rig, 1, (Toy){.count = 5});
    Toy *middle = rig_add(rig, 2, (Toy){.kind = TOY_PASS});
    rig_connect(rig, producer, middle);
    rig_connect(rig, middle, rig_add(rig, 1, (Toy){.kind = TOY_PASS}));
    assert_runs(rig->simulator, 1, misbehave, rig);
    assert_true(middle->saw_error);
    rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_stream_delivers_its_rows_in_order),
        ARENA_TEST(the_seed_decides_which_stream_comes_first),
        ARENA_TEST(a_merge_breaks_ties_by_stream),
        ARENA_TEST(hashing_into_merges_does_not_deadlock),
        ARENA_TEST(a_slow_consumer_holds_producers_back),
        ARENA_TEST(draining_spreads_upstream),
        ARENA_TEST(an_error_behind_enough_rows_is_dropped),
        ARENA_TEST(an_error_reaches_every_consumer),
        ARENA_TEST(a_mirror_sends_every_row_everywhere),
        ARENA_TEST(a_range_router_follows_its_table),
        ARENA_TEST(finished_flows_leave_no_memory),
        ARENA_TEST(a_refused_flow_fails_the_query),
        ARENA_TEST(a_stream_that_never_comes_is_an_error),
        ARENA_TEST(a_node_holds_its_peers_to_the_protocol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
