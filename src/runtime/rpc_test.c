#include "host/sim/simulator_fixture.h"

#include "proto/rpc.pb-c.h"
#include "runtime/host.h"
#include "runtime/rpc.h"

/* Any message would do. These tests use its `position` as a number. */
typedef ErrorMessage Number;

#define NUMBERS &error_message__descriptor, &error_message__descriptor

static const RpcMethod halve = {"halve", NUMBERS};
static const RpcMethod echo = {"echo", NUMBERS};
static const RpcMethod hang = {"hang", NUMBERS};

typedef struct Cluster {
    Simulator *simulator;
    Arena *arena;
    uint32_t echoed;           /* the sum of what `echo` received */
    const Error *echo_outcome; /* how its stream ended */
    const Error *hang_outcome; /* how a call of `hang` ended */
} Cluster;

static Number number(uint32_t value)
{
    Number message = ERROR_MESSAGE__INIT;
    message.position = value;
    return message;
}

static Error *serve_halve(void *service, Arena *arena, const void *request, void *response)
{
    (void)service;
    uint32_t value = ((const Number *)request)->position;
    if (value % 2 != 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "%u is odd", value);
    *(Number *)response = number(value / 2);
    return NULL;
}

/* Sends back each number, until 0 ends the stream well or 13 ends it badly. */
static Error *serve_echo(void *service, Arena *arena, RpcStream *stream)
{
    Cluster *cluster = service;
    for (;;) {
        Number *received = NULL;
        Error *error = rpc_stream_receive(stream, arena, (void **)&received);
        cluster->echo_outcome = error_copy(cluster->arena, error);
        if (!received || received->position == 0)
            return error;
        if (received->position == 13)
            return error_new(arena, SQLSTATE_QUERY_CANCELED, "unlucky");
        cluster->echoed += received->position;
        rpc_stream_send(stream, received);
    }
}

static Error *serve_hang(void *service, Arena *arena, RpcStream *stream)
{
    (void)service, (void)arena, (void)stream;
    Condition never = {0};
    condition_wait(runtime_current(), &never, "nothing");
    UNREACHABLE();
}

static void serve(Cluster *cluster, NodeId node)
{
    Runtime *runtime = simulator_runtime(cluster->simulator, node);
    rpc_serve(runtime, &halve, serve_halve, cluster);
    rpc_serve_stream(runtime, &echo, serve_echo, cluster);
    rpc_serve_stream(runtime, &hang, serve_hang, cluster);
}

/* Nodes 1 and 2 serve; node 3 does not. */
static Cluster *start_cluster(Arena *arena, uint64_t seed)
{
    Cluster *cluster = NEW(arena, Cluster);
    cluster->simulator = simulator_for_test(seed, 3);
    cluster->arena = arena;
    serve(cluster, 1);
    serve(cluster, 2);
    return cluster;
}

static void run_under_seeds(Arena *arena, SimulatorTask *task)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Cluster *cluster = start_cluster(arena, seed);
        assert_runs(cluster->simulator, 1, task, cluster);
        assert_ok(simulator_settle(cluster->simulator, arena));
        simulator_destroy(cluster->simulator);
    }
}

static Error *call(Runtime *runtime, Arena *arena, NodeId to, const RpcMethod *method,
                   uint32_t *value)
{
    Number request = number(*value);
    Number *response = NULL;
    TRY(rpc_call(runtime, arena, to, method, &request, (void **)&response));
    *value = response->position;
    return NULL;
}

static void send_numbers(RpcStream *stream, uint32_t first, uint32_t last)
{
    for (uint32_t value = first; value <= last; value++) {
        Number message = number(value);
        rpc_stream_send(stream, &message);
    }
}

static RpcStream *open_echo(Runtime *runtime, NodeId to, uint32_t first, uint32_t last)
{
    Number message = number(first);
    RpcStream *stream = rpc_stream_open(runtime, to, &echo, &message);
    send_numbers(stream, first + 1, last);
    return stream;
}

static Error *receive_numbers(RpcStream *stream, Arena *arena, uint32_t first, uint32_t last)
{
    for (uint32_t value = first; value <= last; value++) {
        Number *message = NULL;
        TRY(rpc_stream_receive(stream, arena, (void **)&message));
        assert_non_null(message);
        assert_int_equal(message->position, value);
    }
    return NULL;
}

static Error *halve_until_odd(Runtime *runtime, void *argument)
{
    Arena *arena = ((Cluster *)argument)->arena;
    uint32_t value = 12;
    TRY(call(runtime, arena, 1, &halve, &value));
    TRY(call(runtime, arena, 2, &halve, &value));
    Error *error = call(runtime, arena, 2, &halve, &value);
    assert_sqlstate(error, SQLSTATE_INVALID_PARAMETER_VALUE);
    assert_string_equal(error->message, "3 is odd");

    value = 0; /* packs to no bytes at all */
    return call(runtime, arena, 2, &halve, &value);
}

/* RUN-8 */
static void call_returns_response_or_error(void **state)
{
    run_under_seeds(*state, halve_until_odd);
}

static Error *echo_until_unlucky(Runtime *runtime, void *argument)
{
    Cluster *cluster = argument;
    RpcStream *stream = open_echo(runtime, 2, 1, 20);
    assert_false(rpc_stream_is_ready(stream));
    TRY(receive_numbers(stream, cluster->arena, 1, 12));
    assert_sqlstate(receive_numbers(stream, cluster->arena, 13, 13), SQLSTATE_QUERY_CANCELED);
    assert_true(rpc_stream_is_ready(stream));

    uint64_t hash = simulator_trace_hash(cluster->simulator);
    send_numbers(stream, 1, 1);
    rpc_stream_close(stream);
    assert_int_equal(simulator_trace_hash(cluster->simulator), hash);
    return NULL;
}

static Error *echo_until_zero(Runtime *runtime, void *argument)
{
    Arena *arena = ((Cluster *)argument)->arena;
    RpcStream *stream = open_echo(runtime, 1, 5, 6);
    send_numbers(stream, 0, 1);
    TRY(receive_numbers(stream, arena, 5, 6));
    void *message = arena;
    TRY(rpc_stream_receive(stream, arena, &message));
    assert_null(message);
    rpc_stream_close(stream);
    return NULL;
}

static Error *close_without_listening(Runtime *runtime, void *argument)
{
    Cluster *cluster = argument;
    RpcStream *stream = open_echo(runtime, 2, 1, 4);
    rpc_stream_close(stream);
    fiber_sleep(runtime, SECONDS);
    assert_int_equal(cluster->echoed, 1 + 2 + 3 + 4);
    assert_ok(cluster->echo_outcome);
    return NULL;
}

/* More streams than the endpoint has buckets. */
static Error *echo_on_many_streams(Runtime *runtime, void *argument)
{
    Arena *arena = ((Cluster *)argument)->arena;
    RpcStream *streams[300];
    for (uint32_t i = 0; i < COUNT_OF(streams); i++)
        streams[i] = open_echo(runtime, 1 + i % 2, 100 + i, 100 + i);
    for (uint32_t i = 0; i < COUNT_OF(streams); i++)
        send_numbers(streams[i], 101 + i, 101 + i);
    for (uint32_t i = 0; i < COUNT_OF(streams); i++) {
        TRY(receive_numbers(streams[i], arena, 100 + i, 101 + i));
        rpc_stream_close(streams[i]);
    }
    return NULL;
}

/* RUN-9 */
static void stream_delivers_in_order_then_ends(void **state)
{
    run_under_seeds(*state, echo_until_unlucky);
    run_under_seeds(*state, echo_until_zero);
    run_under_seeds(*state, close_without_listening);
    run_under_seeds(*state, echo_on_many_streams);
}

static Error *ask_node_three(Runtime *runtime, void *argument)
{
    Arena *arena = ((Cluster *)argument)->arena;
    Error *error = call(runtime, arena, 3, &halve, &(uint32_t){2});
    assert_sqlstate(error, SQLSTATE_CONNECTION_FAILURE);
    assert_string_equal(error->message, "n3 does not serve halve");

    RpcStream *stream = open_echo(runtime, 3, 1, 3);
    assert_sqlstate(receive_numbers(stream, arena, 1, 1), SQLSTATE_CONNECTION_FAILURE);
    rpc_stream_close(stream);
    return NULL;
}

/* RUN-10 */
static void unserved_method_fails(void **state)
{
    run_under_seeds(*state, ask_node_three);
}

static void call_hang(void *argument)
{
    Cluster *cluster = argument;
    cluster->hang_outcome = call(runtime_current(), cluster->arena, 2, &hang, &(uint32_t){1});
}

/* Returns when, depending on the seed, the frames have arrived or are still in flight. */
static Error *start_hanging_call(Runtime *runtime, void *argument)
{
    fiber_spawn(runtime, "caller", call_hang, argument);
    fiber_sleep(runtime, 200 * MICROSECONDS);
    return NULL;
}

static Error *leave_echo_open(Runtime *runtime, void *argument)
{
    RpcStream *stream = open_echo(runtime, 1, 1, 1);
    return receive_numbers(stream, ((Cluster *)argument)->arena, 1, 1);
}

/* RUN-11 */
static void restart_fails_calls_in_both_directions(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Cluster *cluster = start_cluster(*state, seed);
        Simulator *simulator = cluster->simulator;
        assert_runs(simulator, 2, leave_echo_open, cluster);
        assert_runs(simulator, 1, start_hanging_call, cluster);
        simulator_restart(simulator, 2);
        serve(cluster, 2);

        assert_runs(simulator, 1, halve_until_odd, cluster);
        assert_ok(simulator_settle(simulator, *state));
        assert_sqlstate(cluster->hang_outcome, SQLSTATE_CONNECTION_FAILURE);
        assert_sqlstate(cluster->echo_outcome, SQLSTATE_CONNECTION_FAILURE);
        assert_runs(simulator, 2, echo_until_zero, cluster);
        simulator_destroy(simulator);
    }
}

static Error *send_the_wrong_type(Runtime *runtime, void *argument)
{
    Arena *arena = ((Cluster *)argument)->arena;
    RpcFrame request = RPC_FRAME__INIT;
    request.stream = 7; /* a number in field 2, where a Number has text */
    void *response = NULL;
    assert_sqlstate(rpc_call(runtime, arena, 2, &halve, &request, &response),
                    SQLSTATE_PROTOCOL_VIOLATION);

    /* Given 0, `echo` ends without a response. */
    assert_sqlstate(call(runtime, arena, 2, &echo, &(uint32_t){0}), SQLSTATE_PROTOCOL_VIOLATION);
    return NULL;
}

/* RUN-12 */
static void malformed_input_is_refused(void **state)
{
    run_under_seeds(*state, send_the_wrong_type);

    Cluster *cluster = start_cluster(*state, 1);
    Runtime *runtime = simulator_runtime(cluster->simulator, 1);
    RpcFrame unknown_kind = RPC_FRAME__INIT;
    unknown_kind.kind = 99;
    assert_false(runtime_receive(runtime, 2, message_pack(*state, &unknown_kind.base)));
    assert_false(runtime_receive(runtime, 2, bytes_of_text("\xff\xff\xff")));
    assert_false(runtime_has_work(runtime));
    simulator_destroy(cluster->simulator);
}

static size_t memory_after_traffic(Cluster *cluster)
{
    SimulatorTask *const tasks[] = {halve_until_odd, echo_until_unlucky, echo_until_zero,
                                    ask_node_three};
    Simulator *simulator = cluster->simulator;
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_runs(simulator, 1, tasks[i], cluster);
    assert_ok(simulator_settle(simulator, cluster->arena));

    size_t bytes = 0;
    for (NodeId node = 1; node <= 3; node++)
        bytes += heap_live_bytes(runtime_heap(simulator_runtime(simulator, node)));
    return bytes;
}

static Error *abort_after_an_echo(Runtime *runtime, void *argument)
{
    Cluster *cluster = argument;
    Condition changed = {0};
    RpcStream *stream = open_echo(runtime, 2, 1, 1);
    rpc_stream_watch(stream, &changed);
    condition_wait(runtime, &changed, "the echo");
    assert_true(rpc_stream_is_ready(stream) && !rpc_stream_has_failed(stream));

    rpc_stream_abort(stream, error_new(cluster->arena, SQLSTATE_QUERY_CANCELED, "enough"));
    assert_true(rpc_stream_has_failed(stream));
    assert_sqlstate(receive_numbers(stream, cluster->arena, 1, 1), SQLSTATE_QUERY_CANCELED);
    rpc_stream_close(stream);
    fiber_sleep(runtime, 1 * SECONDS);
    assert_sqlstate(cluster->echo_outcome, SQLSTATE_QUERY_CANCELED);
    return NULL;
}

/* FLOW-14 */
static void an_abort_fails_both_ends(void **state)
{
    run_under_seeds(*state, abort_after_an_echo);
}

/* RUN-13 */
static void traffic_leaves_no_memory_behind(void **state)
{
    Cluster *cluster = start_cluster(*state, 1);
    size_t warmed_up = memory_after_traffic(cluster);
    for (int round = 0; round < 20; round++)
        assert_int_equal(memory_after_traffic(cluster), warmed_up);
    simulator_destroy(cluster->simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(call_returns_response_or_error),
        ARENA_TEST(stream_delivers_in_order_then_ends),
        ARENA_TEST(unserved_method_fails),
        ARENA_TEST(restart_fails_calls_in_both_directions),
        ARENA_TEST(malformed_input_is_refused),
        ARENA_TEST(an_abort_fails_both_ends),
        ARENA_TEST(traffic_leaves_no_memory_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
