/* Ranges, as the users of a Kv see them. */
#include "kv/txn/kv_fixture.h"

#include "kv/txn/kv_parts.h"
#include "runtime/fiber.h"

enum {
    NODES = 5,
    KEYS = 60,
    MIDDLE = KEYS / 2,
};

static KvRig *plain_rig(Arena *arena, uint64_t seed, size_t key_count)
{
    return kv_rig_start(arena, seed, NODES, FAULTS_NONE, key_count);
}

static void expect_one_range_on_node_1(const KvSite *site)
{
    RangeLocation location = site_locate(site, MIDDLE);
    assert_true(bytes_equal(location.span.start, bytes_of_text(RECORD_PREFIX)));
    assert_true(bytes_equal(location.span.end, bytes_of_text(KV_END_KEY)));
    assert_int_equal(location.leaseholder, 1);
}

static void put_upper_half_on_node_4(const KvSite *site)
{
    site_split(site, MIDDLE);
    site_move(site, MIDDLE, 4);
}

static void expect_upper_half_on_node_4(const KvSite *site)
{
    Bytes middle = numbered_key(site->arena, MIDDLE);
    RangeLocation lower = site_locate(site, MIDDLE - 1);
    RangeLocation upper = site_locate(site, MIDDLE);
    assert_true(bytes_equal(lower.span.end, middle) && bytes_equal(upper.span.start, middle));
    assert_int_equal(lower.leaseholder, 1);
    assert_int_equal(upper.leaseholder, 4);
}

static void forget_locations(const KvSite *site)
{
    kv_forget_locations(site->kv);
}

/* RANGE-1 RANGE-2 RANGE-3 RANGE-9 RANGE-10 RANGE-13 */
static void a_stale_cache_corrects_itself(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 3, write_every_key);
    kv_rig_run(rig, 2, put_upper_half_on_node_4);
    kv_rig_settle(rig);
    assert_int_equal(kv_rig_events(rig, "replica-seeded"), 1);
    assert_int_equal(kv_rig_replicas(rig, 4).count, 1);
    assert_int_equal(kv_rig_replicas(rig, 3).count, 3);
    kv_rig_run(rig, 3, expect_one_range_on_node_1);
    kv_rig_run(rig, 3, check_every_key);

    size_t lookups = kv_rig_events(rig, "range-looked-up");
    size_t refusals = kv_rig_events(rig, "range-refused");
    kv_rig_run(rig, 3, expect_upper_half_on_node_4);
    kv_rig_run(rig, 3, check_every_key);
    assert_int_equal(kv_rig_events(rig, "range-refused"), refusals);
    assert_int_equal(kv_rig_events(rig, "range-looked-up"), lookups);
    kv_rig_run(rig, 5, forget_locations);
    kv_rig_run(rig, 5, expect_upper_half_on_node_4);
    assert_int_equal(kv_rig_events(rig, "range-looked-up"), lookups + 1);

    kv_rig_run(rig, 1, put_upper_half_on_node_4);
    assert_int_equal(kv_rig_events(rig, "range-split"), 3);
    assert_int_equal(kv_rig_events(rig, "range-moved"), 1);
    kv_rig_stop(rig);
}

static void offer_an_old_address(const KvSite *site)
{
    Arena *arena = site->arena;
    RangeDescriptor *old = range_at_founding(arena, FOUNDING_RANGE_COUNT, NODES);
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_PUBLISH, range_address_key(arena, old));
    request->rows[0]->value = bytes_to_field(message_pack(arena, &old->base));
    request->amount = old->generation;
    assert_ok(router_ask(site->kv->router, arena, request, &(RangeResponse *){0}));
    kv_forget_locations(site->kv);
    expect_upper_half_on_node_4(site);
    router_remember(site->kv->router, old);
    expect_upper_half_on_node_4(site);
}

/* RANGE-4 */
static void old_news_changes_nothing(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 2, put_upper_half_on_node_4);
    kv_rig_settle(rig);
    kv_rig_run(rig, 5, offer_an_old_address);
    kv_rig_stop(rig);
}

static void ask_the_impossible(const KvSite *site)
{
    Kv *kv = site->kv;
    Arena *arena = site->arena;
    RangeLocation location;
    assert_sqlstate(kv_split(kv, arena, bytes_of_text("\x03")), "22023");
    assert_sqlstate(kv_split(kv, arena, bytes_of_text(KV_END_KEY)), "22023");
    assert_sqlstate(kv_merge(kv, arena, bytes_of_text("\x04")), "22023");
    assert_sqlstate(kv_locate(kv, arena, (Bytes){0}, &location), "22023");
    assert_sqlstate(kv_move(kv, arena, bytes_of_text("\x03"), 2), "22023");
    assert_sqlstate(kv_move(kv, arena, numbered_key(arena, 0), 0), "22023");
    assert_sqlstate(kv_move(kv, arena, numbered_key(arena, 0), NODES + 1), "22023");
    assert_ok(kv_merge(kv, arena, numbered_key(arena, 0)));

    RangeBatch batch = RANGE_BATCH__INIT;
    MESSAGE_APPEND(arena, &batch, requests, NEW_MESSAGE(arena, range_request));
    assert_sqlstate(rpc_call(site->runtime, arena, 1, &range_batch_method, &batch, &(void *){0}),
                    "08P01");

    /* Only a scan goes in reverse. */
    batch.requests[0] = request_for_key(arena, RANGE_OPERATION__RANGE_GET, numbered_key(arena, 0));
    batch.requests[0]->is_reverse = true;
    batch.requests[0]->anchor = batch.requests[0]->rows[0]->key;
    assert_sqlstate(rpc_call(site->runtime, arena, 1, &range_batch_method, &batch, &(void *){0}),
                    "08P01");

    /* A request to describe a range must come alone. */
    batch.requests[0] =
        request_for_key(arena, RANGE_OPERATION__RANGE_DESCRIBE, numbered_key(arena, 0));
    MESSAGE_APPEND(arena, &batch, requests, batch.requests[0]);
    assert_sqlstate(rpc_call(site->runtime, arena, 1, &range_batch_method, &batch, &(void *){0}),
                    "08P01");
}

/* RANGE-1 RANGE-17 */
static void refuses_unknown_keys_and_nodes(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 2, ask_the_impossible);
    kv_rig_run(rig, 2, expect_one_range_on_node_1);
    kv_rig_stop(rig);
}

static void rearrange(const KvSite *site)
{
    KvRig *rig = site->rig;
    for (size_t i = 0; i < 5; i++) {
        size_t number = kv_rig_below(rig, rig->key_count);
        site_split(site, number);
        site_move(site, number, kv_rig_any_node(rig));
        Bytes key = numbered_key(site->arena, kv_rig_below(rig, rig->key_count));
        if (i % 2)
            assert_ok(kv_merge(site->kv, site->arena, key));
    }
}

static void read_and_write_for_a_while(const KvSite *site)
{
    for (size_t i = 0; i < 3; i++) {
        Transaction *transaction = site_begin(site);
        check_random_reads(site, transaction, site->rig->model);
        transaction_roll_back(transaction);
        write_every_key(site);
        check_every_key(site);
    }
}

/* Each address starts where the one before it ends. */
static void check_addresses(const KvSite *site)
{
    kv_forget_locations(site->kv);
    Bytes key = site_locate(site, 0).span.end;
    while (!bytes_equal(key, bytes_of_text(KV_END_KEY))) {
        RangeLocation location;
        assert_ok(kv_locate(site->kv, site->arena, key, &location));
        assert_true(bytes_equal(location.span.start, key));
        key = location.span.end;
    }
}

/* RANGE-6 RANGE-7 RANGE-12 RANGE-15 */
static void requests_survive_splits_merges_moves_and_faults(void **state)
{
    static const char *const points[] = {"range/cache-miss", "range/delay",      "range/repeat",
                                         "range/short-page", "range/split",      "range/merge",
                                         "range/move",       "replica/slow-sync"};
    size_t fired[COUNT_OF(points)] = {0};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        KvRig *rig = kv_rig_start(*state, seed, 1 + seed % NODES,
                                  seed % 3 ? FAULTS_HEAVY : FAULTS_NONE, KEYS);
        kv_rig_run(rig, 1, write_every_key);
        Job *first = kv_rig_spawn(rig, kv_rig_any_node(rig), rearrange);
        Job *second = kv_rig_spawn(rig, kv_rig_any_node(rig), rearrange);
        kv_rig_run(rig, kv_rig_any_node(rig), read_and_write_for_a_while);
        kv_rig_await(rig, first);
        kv_rig_await(rig, second);
        kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        kv_rig_settle(rig);
        kv_rig_run(rig, kv_rig_any_node(rig), check_addresses);
        for (size_t i = 0; i < COUNT_OF(points); i++)
            fired[i] += kv_rig_events(rig, points[i]);
        kv_rig_stop(rig);
    }
    for (size_t i = 0; i < COUNT_OF(points); i++)
        assert_true(fired[i] > 0);
}

static void pull_range_here(const KvSite *site)
{
    Error *error =
        kv_move(site->kv, site->arena, numbered_key(site->arena, 0), runtime_node(site->runtime));
    assert_true(!error || error_is(error, SQLSTATE_CONNECTION_FAILURE));
}

/* RANGE-13: each new home brings a new member before any old one has gone. */
static void rival_moves_do_not_pile_up_members(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, KV_RIG_MOST_NODES, FAULTS_NONE, KEYS);
    kv_rig_run(rig, 1, write_every_key);
    Job *moves[KV_RIG_MOST_NODES];
    for (NodeId node = 1; node <= KV_RIG_MOST_NODES; node++) {
        size_t seeded = kv_rig_events(rig, "replica-seeded");
        moves[node - 1] = kv_rig_spawn(rig, node, pull_range_here);
        for (size_t i = 0; i < 500 && kv_rig_events(rig, "replica-seeded") == seeded; i++)
            kv_rig_wait(rig, 100 * MICROSECONDS);
    }
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        kv_rig_await(rig, moves[i]);
    kv_rig_run(rig, 1, check_every_key);
    kv_rig_stop(rig);
}

/* Between any two rows, the range under the scan splits, moves, and merges with what was read. */
static void scan_over_shifting_ground(const KvSite *site)
{
    Arena *arena = site->arena;
    Span span = numbered_span(arena, 0, KEYS);
    Transaction *transaction = site_begin(site);
    Scan *scan = transaction_scan(transaction, arena, (SpanList){&span, .count = 1});
    KeyValueList page;
    for (size_t i = 0; i < KEYS; i++) {
        assert_ok(scan_next_page(scan, arena, 1, &page));
        assert_int_equal(page.count, 1);
        assert_true(bytes_equal(page.items[0].value, site->rig->model[i]));
        site_split(site, i + i % 4);
        site_move(site, i + 1, 1 + i % NODES);
        if (i % 3 == 0)
            assert_ok(kv_merge(site->kv, arena, numbered_key(arena, i + 1)));
    }
    assert_ok(scan_next_page(scan, arena, 1, &page));
    assert_int_equal(page.count, 0);
    transaction_roll_back(transaction);
}

/* RANGE-7 RANGE-12 */
static void a_scan_goes_on_from_its_own_position(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 2, scan_over_shifting_ground);
    assert_true(kv_rig_events(rig, "range-merged") >= 3 * 10);
    kv_rig_stop(rig);
}

static void expect_small_ranges(const KvSite *site)
{
    kv_forget_locations(site->kv);
    for (size_t i = 0; i + 20 < site->rig->key_count; i += 10)
        assert_false(span_contains(site_locate(site, i).span, numbered_key(site->arena, i + 20)));
}

static void delete_every_key(const KvSite *site)
{
    Transaction *transaction = site_begin(site);
    assert_ok(transaction_delete_span(transaction, site->arena,
                                      numbered_span(site->arena, 0, site->rig->key_count)));
    assert_ok(transaction_commit(transaction, site->arena));
    for (size_t i = 0; i < site->rig->key_count; i++)
        site->rig->model[i] = (Bytes){0};
}

/* RANGE-2 RANGE-11 */
static void grows_into_many_ranges_and_shrinks_again(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 1500);
    simulator_set_knob(rig->simulator, KNOB_RANGE_BYTES, 512);
    kv_rig_run(rig, 2, write_every_key);
    kv_rig_settle(rig);
    kv_rig_run(rig, 3, expect_small_ranges);
    size_t many = kv_rig_replicas(rig, 1).count;
    simulator_restart(rig->simulator, 1);
    kv_rig_run(rig, 1, check_every_key);

    kv_rig_run(rig, 4, delete_every_key);
    kv_rig_wait(rig, 30 * SECONDS);
    kv_rig_settle(rig);
    assert_true(kv_rig_replicas(rig, 1).count < many / 5);
    kv_rig_run(rig, 2, check_every_key);
    kv_rig_run(rig, 2, check_addresses);
    kv_rig_stop(rig);
}

static void expect_one_key_in_range(const KvSite *site)
{
    kv_forget_locations(site->kv);
    assert_true(bytes_equal(site_locate(site, 0).span.end, bytes_of_text(KV_END_KEY)));
}

/* RANGE-11 */
static void the_versions_of_a_key_stay_together(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 1);
    simulator_set_knob(rig->simulator, KNOB_RANGE_BYTES, 256);
    for (size_t i = 0; i < 50; i++)
        kv_rig_run(rig, 1, write_every_key);
    kv_rig_settle(rig);
    kv_rig_run(rig, 2, expect_one_key_in_range);
    kv_rig_stop(rig);
}

static Nanoseconds time_to_get(const KvSite *site, size_t first, size_t end)
{
    Arena *arena = site->arena;
    Transaction *transaction = site_begin(site);
    BytesList keys = {0};
    for (size_t i = first; i < end; i++)
        APPEND(arena, &keys, numbered_key(arena, i));
    Nanoseconds start = runtime_now(site->runtime);
    Bytes *values = NEW_ARRAY(arena, Bytes, keys.count);
    assert_ok(transaction_get(transaction, arena, keys.items, keys.count, values));
    transaction_roll_back(transaction);
    return runtime_now(site->runtime) - start;
}

static void compare_times(const KvSite *site)
{
    size_t half = site->rig->key_count / 2;
    site_split(site, half);
    site_move(site, half, 2);
    check_every_key(site);
    Nanoseconds lower = time_to_get(site, 0, half);
    Nanoseconds upper = time_to_get(site, half, 2 * half);
    assert_true(lower > 10 * time_to_get(site, 0, 1));
    assert_true(time_to_get(site, 0, 2 * half) < upper + lower / 2);
}

/* RANGE-6 RANGE-16 */
static void nodes_work_side_by_side_in_virtual_time(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 40000);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_settle(rig);
    kv_rig_run(rig, 1, compare_times);
    kv_rig_stop(rig);
}

static void spread_over_a_hundred_ranges(const KvSite *site)
{
    for (size_t i = 0; i < 100; i++) {
        site_split(site, i);
        site_move(site, i, 1 + i % NODES);
    }
}

/* REPLICA-6 */
static void idle_ranges_cost_nothing(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 100);
    kv_rig_run(rig, 1, spread_over_a_hundred_ranges);
    kv_rig_settle(rig);
    size_t messages = kv_rig_events(rig, "message-sent");
    kv_rig_wait(rig, 100 * SECONDS);
    size_t heartbeats = 100 * NODES * (NODES - 1);
    assert_true(kv_rig_events(rig, "message-sent") - messages <= heartbeats);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_stale_cache_corrects_itself),
        ARENA_TEST(old_news_changes_nothing),
        ARENA_TEST(refuses_unknown_keys_and_nodes),
        ARENA_TEST(requests_survive_splits_merges_moves_and_faults),
        ARENA_TEST(rival_moves_do_not_pile_up_members),
        ARENA_TEST(a_scan_goes_on_from_its_own_position),
        ARENA_TEST(grows_into_many_ranges_and_shrinks_again),
        ARENA_TEST(the_versions_of_a_key_stay_together),
        ARENA_TEST(nodes_work_side_by_side_in_virtual_time),
        ARENA_TEST(idle_ranges_cost_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
