#include "host/sim/simulator_fixture.h"

#include "runtime/fiber.h"
#include "runtime/rpc.h"

/* Any message would do. These tests use its `position` as a number. */
typedef ErrorMessage Number;

static const RpcMethod count = {"count", &error_message__descriptor, NULL};
static const RpcMethod unheard = {"unheard", &error_message__descriptor, NULL};
static const RpcMethod nap = {"nap", &error_message__descriptor, &error_message__descriptor};

enum {
    SEEDS = 30,
    RELAYED = 1000000, /* a listener posts such a number back, less one */
    FATAL = 2000000,   /* and stops at this one */
};

typedef struct Peer {
    Arena *arena;
    IndexList heard; /* the numbers, with 0 for a lost connection */
} Peer;

typedef struct Pair {
    Simulator *simulator;
    Arena *arena;
    Peer peers[3]; /* from 1 */
    uint32_t posted;
} Pair;

static void post(Runtime *runtime, NodeId to, const RpcMethod *method, uint32_t value)
{
    Number message = ERROR_MESSAGE__INIT;
    message.position = value;
    rpc_post(runtime, to, method, &message);
}

static void hear(void *service, Arena *arena, NodeId from, const void *message)
{
    Peer *peer = service;
    const Number *number = message;
    if (number->position == FATAL)
        runtime_stop(runtime_current(), error_new(arena, SQLSTATE_IO_ERROR, "it is too much"));
    if (number->position == RELAYED)
        post(runtime_current(), from, &count, RELAYED - 1);
    APPEND(peer->arena, &peer->heard, number->position);
}

static void note_loss(void *context, NodeId lost)
{
    Peer *peer = context;
    assert_int_equal(lost, 3 - runtime_node(runtime_current()));
    APPEND(peer->arena, &peer->heard, 0);
}

static Error *serve_nap(void *service, Arena *arena, const void *request, void *response)
{
    (void)service, (void)arena, (void)request, (void)response;
    fiber_sleep(runtime_current(), SECONDS);
    return NULL;
}

static Pair *start_pair(Arena *arena, uint64_t seed)
{
    Pair *pair = NEW(arena, Pair);
    *pair = (Pair){simulator_for_test(seed, 2), .arena = arena};
    for (NodeId node = 1; node <= 2; node++) {
        Runtime *runtime = simulator_runtime(pair->simulator, node);
        pair->peers[node].arena = arena;
        rpc_listen(runtime, &count, hear, &pair->peers[node]);
        rpc_watch_losses(runtime, note_loss, &pair->peers[node]);
        rpc_serve(runtime, &nap, serve_nap, NULL);
    }
    return pair;
}

static void check_heard(const Pair *pair, NodeId node, size_t length, const uint32_t *expected)
{
    assert_int_equal(pair->peers[node].heard.count, length);
    assert_memory_equal(pair->peers[node].heard.items, expected, length * sizeof *expected);
}

/* RUN-14 */
static void posts_arrive_in_order_and_listeners_may_post(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Pair *pair = start_pair(*state, seed);
        const uint32_t numbers[] = {1, 2, RELAYED, 3};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            post(simulator_runtime(pair->simulator, 1), 2, &count, numbers[i]);
        assert_ok(simulator_run_for(pair->simulator, *state, SECONDS));
        check_heard(pair, 2, COUNT_OF(numbers), numbers);
        check_heard(pair, 1, 1, (uint32_t[]){RELAYED - 1});
        simulator_destroy(pair->simulator);
    }
}

/* RUN-15 */
static void post_that_nobody_takes_loses_the_connection(void **state)
{
    const RpcMethod *const methods[] = {&unheard, &nap};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        Pair *pair = start_pair(*state, 1);
        post(simulator_runtime(pair->simulator, 1), 2, methods[i], 1);
        assert_ok(simulator_run_for(pair->simulator, *state, SECONDS));
        check_heard(pair, 1, 1, (uint32_t[]){0});
        check_heard(pair, 2, 1, (uint32_t[]){0});
        simulator_destroy(pair->simulator);
    }
}

static Error *call_nap(Runtime *runtime, void *argument)
{
    const Pair *pair = argument;
    void *response = NULL;
    return rpc_call(runtime, pair->arena, 3 - runtime_node(runtime), &nap,
                    &(Number)ERROR_MESSAGE__INIT, &response);
}

static Error *mark_down(Runtime *runtime, void *argument)
{
    Pair *pair = argument;
    fiber_sleep(runtime, 100 * MILLISECONDS);
    rpc_set_peer_down(runtime, 2, true);
    rpc_set_peer_down(runtime, 2, true);
    check_heard(pair, 1, 1, (uint32_t[]){0});

    Nanoseconds start = runtime_now(runtime);
    assert_sqlstate(call_nap(runtime, pair), SQLSTATE_CONNECTION_FAILURE);
    assert_in_range(runtime_now(runtime) - start, 1, 20 * MICROSECONDS);
    post(runtime, 2, &count, RELAYED);
    return NULL;
}

/* RUN-16 */
static void peer_that_is_marked_down_gets_only_posts(void **state)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Pair *pair = start_pair(*state, seed);
        Simulator *simulator = pair->simulator;
        Job *outward = simulator_start(simulator, 1, 1, call_nap, pair);
        Job *inward = simulator_start(simulator, 2, 2, call_nap, pair);
        assert_runs(simulator, 1, mark_down, pair);
        assert_sqlstate(simulator_await(simulator, *state, outward), SQLSTATE_CONNECTION_FAILURE);
        assert_sqlstate(simulator_await(simulator, *state, inward), SQLSTATE_CONNECTION_FAILURE);

        assert_runs(simulator, 2, call_nap, pair);
        check_heard(pair, 1, 2, (uint32_t[]){0, RELAYED - 1});
        check_heard(pair, 2, 2, (uint32_t[]){0, RELAYED});
        rpc_set_peer_down(simulator_runtime(simulator, 1), 2, false);
        assert_runs(simulator, 1, call_nap, pair);
        simulator_destroy(simulator);
    }
}

/* RUN-17 */
static void listener_can_stop_its_node(void **state)
{
    Pair *pair = start_pair(*state, 1);
    post(simulator_runtime(pair->simulator, 1), 2, &count, FATAL);
    post(simulator_runtime(pair->simulator, 1), 2, &count, 1);
    assert_sqlstate(simulator_run(pair->simulator, *state, 1, 0, call_nap, pair),
                    SQLSTATE_CONNECTION_FAILURE);
    assert_sqlstate(simulator_stop_reason(pair->simulator, 2), SQLSTATE_IO_ERROR);
    assert_int_equal(pair->peers[2].heard.count, 0);
    assert_null(runtime_current());
    simulator_destroy(pair->simulator);
}

static Error *post_numbers(Runtime *runtime, void *argument)
{
    Pair *pair = argument;
    while (pair->posted < 2000) {
        post(runtime, 2, &count, ++pair->posted);
        fiber_sleep(runtime, 30 * MICROSECONDS);
    }
    return NULL;
}

static Error *reset_now_and_then(Runtime *runtime, void *argument)
{
    (void)argument;
    for (int i = 0; i < 10; i++) {
        fiber_sleep(runtime, (Nanoseconds)runtime_choose(runtime, "gap", 4 * MILLISECONDS));
        rpc_set_peer_down(runtime, 3 - runtime_node(runtime), true);
        rpc_set_peer_down(runtime, 3 - runtime_node(runtime), false);
    }
    return NULL;
}

/* RUN-18 */
static void every_gap_in_the_posts_is_a_lost_connection(void **state)
{
    size_t gap_count = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Pair *pair = start_pair(*state, seed);
        simulator_start(pair->simulator, 1, 1, reset_now_and_then, pair);
        simulator_start(pair->simulator, 2, 2, reset_now_and_then, pair);
        assert_runs(pair->simulator, 1, post_numbers, pair);
        assert_ok(simulator_run_for(pair->simulator, *state, SECONDS));

        uint32_t latest = 0;
        bool was_lost = false;
        EACH(number, pair->peers[2].heard) {
            assert_true(*number == 0 || *number == latest + 1 || (was_lost && *number > latest));
            gap_count += *number > latest + 1;
            was_lost = *number == 0;
            latest = MAX(latest, *number);
        }
        assert_int_equal(latest, pair->posted);
        simulator_destroy(pair->simulator);
    }
    assert_true(gap_count > SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(posts_arrive_in_order_and_listeners_may_post),
        ARENA_TEST(post_that_nobody_takes_loses_the_connection),
        ARENA_TEST(peer_that_is_marked_down_gets_only_posts),
        ARENA_TEST(listener_can_stop_its_node),
        ARENA_TEST(every_gap_in_the_posts_is_a_lost_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
