/* What a whole cluster seldom shows: news that comes late, and messages that are malformed. */
#include "base/base_fixture.h"

#include "base/random.h"
#include "host/sim/simulator_fixture.h"
#include "kv/range/operations.h"
#include "kv/range/replicas.h"
#include "kv/range/service.h"
#include "kv/store/mvcc.h"

enum {
    KEYS = 250
};

static Bytes key_of(Arena *arena, size_t number)
{
    return bytes_copy(arena, (Bytes){(const uint8_t[]){KV_FIRST_KEY[0], (uint8_t)number}, 2});
}

/* `owners` has the id of each key's range, or 0. */
static void remove_from_model(uint64_t *owners, size_t first, size_t end)
{
    for (size_t key = first; key < end; key++) {
        uint64_t removed = owners[key];
        for (size_t other = 0; other < KEYS; other++)
            owners[other] = owners[other] == removed ? 0 : owners[other];
    }
}

/* RANGE-2 */
static void a_range_map_agrees_with_an_array(void **state)
{
    Arena *arena = *state;
    RandomStream random = {.seed = 1};
    RangeMap map = {heap_create(), .item_size = sizeof(RangeDescriptor)};
    uint64_t owners[KEYS] = {0};
    for (uint64_t id = 1; id < 1000; id++) {
        size_t first = random_below(&random, KEYS - 5);
        size_t end = first + 1 + random_below(&random, 5);
        Span span = {key_of(arena, first), key_of(arena, end)};
        bool is_put = random_below(&random, 4) > 0;
        if (is_put)
            range_map_put(&map, range_new(arena, id, 1, span, 1));
        else
            range_map_remove(&map, span);
        remove_from_model(owners, first, end);
        for (size_t key = first; key < end && is_put; key++)
            owners[key] = id;

        for (size_t key = 0; key < KEYS; key++) {
            const RangeDescriptor *found = range_map_find(&map, key_of(arena, key));
            assert_int_equal(found ? found->id : 0, owners[key]);
        }
    }
    range_map_remove(&map, (Span){key_of(arena, 0), key_of(arena, KEYS)});
    assert_int_equal(heap_live_bytes(map.heap), 0);
    heap_destroy(map.heap);
}

static Error *start_router(Runtime *runtime, Arena *arena, Router **router)
{
    Store *store = NULL;
    TRY(store_open(runtime, arena, &store));
    return range_service_start(runtime, arena, store, 1, router);
}

static Error *publish_late(Runtime *runtime, void *argument)
{
    (void)argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    Router *router = NULL;
    RangeDescriptor *old = NULL;
    RangeDescriptor *found = NULL;
    TRY(start_router(runtime, arena, &router));
    TRY(router_locate(router, arena, key_of(arena, 9), &old));
    TRY(range_split(router, arena, key_of(arena, 5)));
    TRY(range_publish(router, arena, &old, 1));
    router_forget(router, range_span(old));
    TRY(router_locate(router, arena, key_of(arena, 9), &found));
    assert_int_equal(found->generation, old->generation + 1);
    return NULL;
}

/* RANGE-4 */
static void the_root_keeps_the_newer_address(void **state)
{
    (void)state;
    assert_runs_under_seeds(1, 1, publish_late, NULL);
}

/* Serves every request, and says that the range is `claimed`. */
static Error *claim(void *claimed, Arena *arena, const void *request, void *response)
{
    (void)request;
    RangeBatchResponse *reply = response;
    MESSAGE_APPEND(arena, reply, responses, NEW_MESSAGE(arena, range_response));
    reply->responses[0]->range = claimed;
    return NULL;
}

static Error *hear_news_out_of_order(Runtime *runtime, void *argument)
{
    (void)argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    RangeDescriptor *claimed =
        range_new(arena, 2, 5, (Span){key_of(arena, 4), key_of(arena, 6)}, 1);
    Router *router = router_create(runtime, arena, claim, claimed);
    Bytes key = bytes_of_text(CLUSTER_PREFIX);
    TRY(range_split(router, arena, key));
    *claimed = *range_new(arena, 2, 4, (Span){key_of(arena, 0), key_of(arena, 9)}, 1);
    TRY(range_split(router, arena, key));

    RangeDescriptor *found = NULL;
    TRY(router_locate(router, arena, key_of(arena, 5), &found));
    assert_int_equal(found->generation, 5);
    return NULL;
}

/* RANGE-4 */
static void a_cache_keeps_the_newer_address(void **state)
{
    (void)state;
    assert_runs_under_seeds(1, 1, hear_news_out_of_order, NULL);
}

static Error *send_nonsense(Runtime *runtime, void *argument)
{
    (void)argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    Router *router = NULL;
    RangeResponse *response = NULL;
    TRY(start_router(runtime, arena, &router));
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    assert_sqlstate(router_try(router, arena, range_root(arena), request, &response), "08P01");
    MESSAGE_APPEND(arena, request, rows, kv_row_new(arena, (Version){.key = key_of(arena, 0)}));
    request->operation = (RangeOperation)99;
    assert_sqlstate(router_try(router, arena, range_root(arena), request, &response), "08P01");
    return NULL;
}

/* RANGE-14 */
static void a_malformed_request_is_an_error(void **state)
{
    (void)state;
    assert_runs_under_seeds(1, 1, send_nonsense, NULL);
}

static RangeCommand *copy_of_one_row(Arena *arena, const RangeDescriptor *range, size_t number)
{
    RangeCommand *command = command_new(arena, RANGE_COMMAND_KIND__COMMAND_BEGIN_COPY, range);
    Version version = {.key = key_of(arena, number), .timestamp = 1};
    MESSAGE_APPEND(arena, command, rows, kv_row_new(arena, version));
    return command;
}

static Error *receive_two_copies(Runtime *runtime, void *argument)
{
    (void)argument;
    Arena *arena = arena_create(runtime_heap(runtime));
    Replicas *replicas = NULL;
    Store *store = NULL;
    TRY(store_open(runtime, arena, &store));
    TRY(replicas_open(runtime, arena, store, &replicas));

    Span span = {key_of(arena, 0), key_of(arena, 9)};
    RangeDescriptor *earlier = range_new(arena, 7, 2, span, 2);
    RangeDescriptor *later = range_new(arena, 7, 4, span, 2);
    RangeCommandKind take_over = RANGE_COMMAND_KIND__COMMAND_TAKE_OVER;
    TRY(replicas_propose(replicas, arena, copy_of_one_row(arena, earlier, 1)));
    TRY(replicas_propose(replicas, arena, copy_of_one_row(arena, later, 2)));
    TRY(replicas_propose(replicas, arena, command_new(arena, take_over, earlier)));
    assert_null(replicas_find(replicas, span.start));
    TRY(replicas_propose(replicas, arena, command_new(arena, take_over, later)));
    assert_non_null(replicas_find(replicas, span.start));
    assert_sqlstate(replicas_propose(replicas, arena, copy_of_one_row(arena, earlier, 1)), "08P01");

    Page page = {.max_rows = KEYS, .max_bytes = SIZE_MAX};
    TRY(mvcc_scan(store, arena, span, 1, &page));
    assert_int_equal(page.rows.count, 1);
    assert_true(bytes_equal(page.rows.items[0].key, key_of(arena, 2)));
    return NULL;
}

/* RANGE-11 */
static void an_earlier_move_does_not_disturb_a_later_one(void **state)
{
    (void)state;
    Simulator *simulator = simulator_for_test(1, 2);
    assert_runs(simulator, 2, receive_two_copies, NULL);
    simulator_destroy(simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_range_map_agrees_with_an_array),
        cmocka_unit_test(the_root_keeps_the_newer_address),
        cmocka_unit_test(a_cache_keeps_the_newer_address),
        cmocka_unit_test(a_malformed_request_is_an_error),
        cmocka_unit_test(an_earlier_move_does_not_disturb_a_later_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
