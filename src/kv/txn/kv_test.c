/* Ranges, as the users of a Kv see them. */
#include "base/base_fixture.h"

#include "kv/txn/kv_fixture.h"
#include "runtime/fiber.h"

enum {
    KEYS = 60,
    MIDDLE = KEYS / 2,
};

/* With the default knobs, whatever the seed. */
static KvRig *plain_rig(Arena *arena, uint64_t seed, size_t key_count)
{
    KvRig *rig = kv_rig_start(arena, seed, FAULTS_NONE, key_count);
    simulator_set_plain(rig->simulator, true);
    return rig;
}

static RangeLocation locate(const Gateway *gateway, size_t number)
{
    RangeLocation location;
    Bytes key = numbered_key(gateway->arena, number);
    assert_ok(kv_locate(gateway->kv, gateway->arena, key, &location));
    return location;
}

static void split_at(const Gateway *gateway, size_t number)
{
    assert_ok(kv_split(gateway->kv, gateway->arena, numbered_key(gateway->arena, number)));
}

static void move_to(const Gateway *gateway, size_t number, NodeId node)
{
    assert_ok(kv_move(gateway->kv, gateway->arena, numbered_key(gateway->arena, number), node));
}

static void expect_one_range_on_node_1(const Gateway *gateway)
{
    RangeLocation location = locate(gateway, MIDDLE);
    assert_true(bytes_equal(location.span.start, bytes_of_text(KV_FIRST_KEY)));
    assert_true(bytes_equal(location.span.end, bytes_of_text(KV_END_KEY)));
    assert_int_equal(location.leaseholder, 1);
}

static void put_upper_half_on_node_2(const Gateway *gateway)
{
    split_at(gateway, MIDDLE);
    move_to(gateway, MIDDLE, 2);
}

static void expect_upper_half_on_node_2(const Gateway *gateway)
{
    Bytes middle = numbered_key(gateway->arena, MIDDLE);
    RangeLocation lower = locate(gateway, MIDDLE - 1);
    RangeLocation upper = locate(gateway, MIDDLE);
    assert_true(bytes_equal(lower.span.end, middle) && bytes_equal(upper.span.start, middle));
    assert_int_equal(lower.leaseholder, 1);
    assert_int_equal(upper.leaseholder, 2);
}

/* RANGE-1 RANGE-2 RANGE-3 RANGE-8 RANGE-10 */
static void a_stale_cache_corrects_itself(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 3, write_every_key);
    kv_rig_run(rig, 4, put_upper_half_on_node_2);
    kv_rig_run(rig, 4, expect_upper_half_on_node_2);
    kv_rig_run(rig, 3, expect_one_range_on_node_1);
    kv_rig_run(rig, 3, check_every_key);

    size_t lookups = kv_rig_events(rig, "range-looked-up");
    assert_int_equal(kv_rig_events(rig, "range-refused"), 1);
    kv_rig_run(rig, 3, expect_upper_half_on_node_2);
    kv_rig_run(rig, 3, check_every_key);
    assert_int_equal(kv_rig_events(rig, "range-refused"), 1);
    assert_int_equal(kv_rig_events(rig, "range-looked-up"), lookups);

    kv_rig_run(rig, 1, put_upper_half_on_node_2);
    assert_int_equal(kv_rig_events(rig, "range-split"), 1);
    assert_int_equal(kv_rig_events(rig, "range-moved"), 1);
    kv_rig_stop(rig);
}

static void ask_the_impossible(const Gateway *gateway)
{
    Kv *kv = gateway->kv;
    Arena *arena = gateway->arena;
    RangeLocation location;
    assert_sqlstate(kv_split(kv, arena, bytes_of_text("\x03")), "22023");
    assert_sqlstate(kv_split(kv, arena, bytes_of_text(KV_END_KEY)), "22023");
    assert_sqlstate(kv_locate(kv, arena, (Bytes){0}, &location), "22023");
    assert_sqlstate(kv_move(kv, arena, bytes_of_text("\x03"), 2), "22023");
    assert_sqlstate(kv_move(kv, arena, numbered_key(arena, 0), 0), "22023");
    assert_sqlstate(kv_move(kv, arena, numbered_key(arena, 0), KV_RIG_NODES + 1), "22023");
}

/* RANGE-14 */
static void refuses_unknown_keys_and_nodes(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 2, ask_the_impossible);
    kv_rig_run(rig, 2, expect_one_range_on_node_1);
    kv_rig_stop(rig);
}

static void rearrange(const Gateway *gateway)
{
    KvRig *rig = gateway->rig;
    for (size_t i = 0; i < 6; i++) {
        size_t number = kv_rig_below(rig, rig->key_count);
        split_at(gateway, number);
        move_to(gateway, number, kv_rig_any_node(rig));
        number = kv_rig_below(rig, rig->key_count);
        move_to(gateway, number, kv_rig_any_node(rig));
    }
}

static void read_and_write_for_a_while(const Gateway *gateway)
{
    for (size_t i = 0; i < 3; i++) {
        check_random_reads(gateway, gateway_begin(gateway), gateway->rig->model);
        write_every_key(gateway);
        check_every_key(gateway);
    }
}

/* Each range starts where the one before it ends. */
static void check_tiling(const Gateway *gateway)
{
    kv_forget_locations(gateway->kv);
    Bytes key = bytes_of_text(KV_FIRST_KEY);
    while (!bytes_equal(key, bytes_of_text(KV_END_KEY))) {
        RangeLocation location;
        assert_ok(kv_locate(gateway->kv, gateway->arena, key, &location));
        assert_true(bytes_equal(location.span.start, key));
        key = location.span.end;
    }
}

/* RANGE-6 RANGE-7 RANGE-10 RANGE-12 */
static void requests_survive_splits_moves_and_faults(void **state)
{
    static const char *const points[] = {"range/cache-miss", "range/delay", "range/refuse",
                                         "range/short-page", "range/split"};
    size_t fired[COUNT_OF(points)] = {0};
    for (uint64_t seed = 1; seed <= 40; seed++) {
        KvRig *rig = kv_rig_start(*state, seed, seed % 2 ? FAULTS_HEAVY : FAULTS_NONE, KEYS);
        kv_rig_run(rig, 1, write_every_key);
        kv_rig_spawn(rig, 2, rearrange);
        kv_rig_spawn(rig, 3, rearrange);
        kv_rig_run(rig, kv_rig_any_node(rig), read_and_write_for_a_while);
        kv_rig_settle(rig);
        kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        kv_rig_run(rig, kv_rig_any_node(rig), check_tiling);
        for (size_t i = 0; i < COUNT_OF(points); i++)
            fired[i] += kv_rig_events(rig, points[i]);
        kv_rig_stop(rig);
    }
    for (size_t i = 0; i < COUNT_OF(points); i++)
        assert_true(fired[i] > 0);
}

/* Between any two rows, the range under the scan splits and its rest goes to another node. */
static void scan_over_shifting_ground(const Gateway *gateway)
{
    Arena *arena = gateway->arena;
    Span span = numbered_span(arena, 0, KEYS);
    Scan *scan = transaction_scan(gateway_begin(gateway), arena, (SpanList){&span, .count = 1});
    KeyValueList page;
    for (size_t i = 0; i < KEYS; i++) {
        assert_ok(scan_next_page(scan, arena, 1, &page));
        assert_int_equal(page.count, 1);
        assert_true(bytes_equal(page.items[0].value, gateway->rig->model[i]));
        split_at(gateway, i + i % 4);
        move_to(gateway, i + 1, 1 + i % KV_RIG_NODES);
    }
    assert_ok(scan_next_page(scan, arena, 1, &page));
    assert_int_equal(page.count, 0);
}

/* RANGE-7 */
static void a_scan_goes_on_from_its_own_position(void **state)
{
    KvRig *rig = plain_rig(*state, 1, KEYS);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 2, scan_over_shifting_ground);
    kv_rig_stop(rig);
}

static void try_to_rearrange(const Gateway *gateway)
{
    for (size_t i = 0; i < 3; i++) {
        Bytes key = numbered_key(gateway->arena, MIDDLE + i);
        Error *error = kv_split(gateway->kv, gateway->arena, key);
        if (!error)
            error = kv_move(gateway->kv, gateway->arena, key, 3 - i % 2);
        assert_true(!error || error_is(error, SQLSTATE_CONNECTION_FAILURE));
    }
}

static void wait_for_a_change(const Gateway *gateway)
{
    KvRig *rig = gateway->rig;
    const char *kind = kv_rig_below(rig, 2) ? "range-split" : "range-moved";
    size_t awaited = kv_rig_events(rig, kind) + 1 + kv_rig_below(rig, 2);
    while (kv_rig_events(rig, kind) < awaited)
        fiber_sleep(gateway->runtime, 20 * MICROSECONDS);
    fiber_sleep(gateway->runtime, (Nanoseconds)kv_rig_below(rig, 4) * 500 * MICROSECONDS);
}

/* RANGE-11 */
static void a_crash_in_a_split_or_move_loses_nothing(void **state)
{
    for (uint64_t seed = 1; seed <= 90; seed++) {
        KvRig *rig = plain_rig(*state, seed, KEYS);
        kv_rig_run(rig, 1, write_every_key);
        kv_rig_run(rig, 1, put_upper_half_on_node_2);
        kv_rig_spawn(rig, 4, try_to_rearrange);
        kv_rig_run(rig, 4, wait_for_a_change);
        kv_rig_restart(rig, 1 + seed % 3);
        kv_rig_settle(rig);

        kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        kv_rig_run(rig, kv_rig_any_node(rig), rearrange);
        kv_rig_run(rig, kv_rig_any_node(rig), write_every_key);
        kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        kv_rig_run(rig, kv_rig_any_node(rig), check_tiling);
        kv_rig_stop(rig);
    }
}

static void expect_small_ranges(const Gateway *gateway)
{
    kv_forget_locations(gateway->kv);
    for (size_t i = 0; i + 20 < gateway->rig->key_count; i += 10)
        assert_false(span_contains(locate(gateway, i).span, numbered_key(gateway->arena, i + 20)));
}

/* RANGE-9 */
static void grows_into_thousands_of_ranges(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 20000);
    simulator_set_knob(rig->simulator, KNOB_RANGE_BYTES, 256);
    kv_rig_run(rig, 2, write_every_key);
    kv_rig_run(rig, 3, expect_small_ranges);
    kv_rig_restart(rig, 1);
    kv_rig_run(rig, 4, write_every_key);
    kv_rig_run(rig, 2, check_every_key);
    kv_rig_run(rig, 2, check_tiling);
    kv_rig_stop(rig);
}

/* RANGE-9 */
static void the_versions_of_a_key_stay_together(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 1);
    simulator_set_knob(rig->simulator, KNOB_RANGE_BYTES, 256);
    for (size_t i = 0; i < 50; i++)
        kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 2, expect_one_range_on_node_1);
    kv_rig_stop(rig);
}

/* RANGE-10 */
static void moves_a_range_that_needs_many_messages(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 30000);
    for (size_t i = 0; i < 3; i++)
        kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 3, put_upper_half_on_node_2);
    kv_rig_restart(rig, 1);
    kv_rig_restart(rig, 2);
    kv_rig_run(rig, 3, check_every_key);
    kv_rig_stop(rig);
}

static Nanoseconds time_to_get(const Gateway *gateway, size_t first, size_t end)
{
    Arena *arena = gateway->arena;
    Transaction *transaction = gateway_begin(gateway);
    BytesList keys = {0};
    for (size_t i = first; i < end; i++)
        APPEND(arena, &keys, numbered_key(arena, i));
    Nanoseconds start = runtime_now(gateway->runtime);
    Bytes *values = NEW_ARRAY(arena, Bytes, keys.count);
    assert_ok(transaction_get(transaction, arena, keys.items, keys.count, values));
    return runtime_now(gateway->runtime) - start;
}

static void compare_times(const Gateway *gateway)
{
    size_t half = gateway->rig->key_count / 2;
    split_at(gateway, half);
    move_to(gateway, half, 2);
    check_every_key(gateway);
    Nanoseconds lower = time_to_get(gateway, 0, half);
    Nanoseconds upper = time_to_get(gateway, half, 2 * half);
    assert_true(lower > 10 * time_to_get(gateway, 0, 1));
    assert_true(time_to_get(gateway, 0, 2 * half) < upper + lower / 2);
}

/* RANGE-5 RANGE-13 */
static void nodes_work_side_by_side_in_virtual_time(void **state)
{
    KvRig *rig = plain_rig(*state, 1, 60000);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 1, compare_times);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_stale_cache_corrects_itself),
        ARENA_TEST(refuses_unknown_keys_and_nodes),
        ARENA_TEST(requests_survive_splits_moves_and_faults),
        ARENA_TEST(a_scan_goes_on_from_its_own_position),
        ARENA_TEST(a_crash_in_a_split_or_move_loses_nothing),
        ARENA_TEST(grows_into_thousands_of_ranges),
        ARENA_TEST(the_versions_of_a_key_stay_together),
        ARENA_TEST(moves_a_range_that_needs_many_messages),
        ARENA_TEST(nodes_work_side_by_side_in_virtual_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
