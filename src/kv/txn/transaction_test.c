#include "base/base_fixture.h"

#include <string.h>

#include "kv/txn/kv_fixture.h"

enum {
    KEYS = 40
};

/* A transaction, and the model as it will be if that commits. */
typedef struct Draft {
    const Gateway *gateway;
    Transaction *transaction;
    Bytes model[KEYS];
} Draft;

/* Puts the rows into `model` too. `*repeat` is the first whose key was there, or SIZE_MAX. */
static KeyValueList random_rows(const Gateway *gateway, Bytes *model, size_t *repeat)
{
    KvRig *rig = gateway->rig;
    KeyValueList rows = {0};
    *repeat = SIZE_MAX;
    for (size_t count = kv_rig_below(rig, 5); count > 0; count--) {
        size_t number = kv_rig_below(rig, KEYS);
        if (model[number].data)
            *repeat = MIN(*repeat, rows.count);
        size_t mark = kv_rig_below(rig, 1000);
        model[number] = bytes_of_text(mark < 100 ? "" : arena_format(rig->arena, "%20zu", mark));
        APPEND(gateway->arena, &rows, {numbered_key(gateway->arena, number), model[number]});
    }
    return rows;
}

static void put_at_random(Draft *draft)
{
    size_t repeat = 0;
    KeyValueList rows = random_rows(draft->gateway, draft->model, &repeat);
    assert_ok(transaction_put(draft->transaction, draft->gateway->arena, rows));
}

static void insert_at_random(Draft *draft)
{
    Draft after = *draft;
    size_t repeat = 0;
    KeyValueList rows = random_rows(draft->gateway, after.model, &repeat);
    size_t conflict = SIZE_MAX;
    Error *error = transaction_insert(draft->transaction, draft->gateway->arena, rows, &conflict);
    assert_sqlstate(error, repeat == SIZE_MAX ? NULL : SQLSTATE_UNIQUE_VIOLATION);
    assert_int_equal(conflict, repeat);
    if (!error)
        *draft = after;
}

static void delete_at_random(Draft *draft)
{
    Arena *arena = draft->gateway->arena;
    size_t first = kv_rig_below(draft->gateway->rig, KEYS);
    size_t count = kv_rig_below(draft->gateway->rig, MIN(KEYS - first, 10) + 1);
    Span span = numbered_span(arena, first, first + count);
    assert_ok(transaction_delete_span(draft->transaction, arena, span));
    memset(&draft->model[first], 0, count * sizeof(Bytes));
}

static void read_at_random(Draft *draft)
{
    check_random_reads(draft->gateway, draft->transaction, draft->gateway->rig->model);
}

static void move_at_random(Draft *draft)
{
    const Gateway *gateway = draft->gateway;
    Bytes key = numbered_key(gateway->arena, kv_rig_below(gateway->rig, KEYS));
    if (kv_rig_below(gateway->rig, 3) == 0)
        assert_ok(kv_split(gateway->kv, gateway->arena, key));
    assert_ok(kv_move(gateway->kv, gateway->arena, key, kv_rig_any_node(gateway->rig)));
}

static void transact_at_random(const Gateway *gateway)
{
    static void (*const actions[])(Draft *) = {put_at_random,    insert_at_random, insert_at_random,
                                               delete_at_random, read_at_random,   move_at_random};
    KvRig *rig = gateway->rig;
    Draft draft = {gateway, .transaction = gateway_begin(gateway)};
    memcpy(draft.model, rig->model, sizeof draft.model);
    for (size_t count = kv_rig_below(rig, 8); count > 0; count--)
        actions[kv_rig_below(rig, COUNT_OF(actions))](&draft);

    if (kv_rig_below(rig, 4) == 0) {
        transaction_roll_back(draft.transaction);
        return;
    }
    assert_ok(transaction_commit(draft.transaction, gateway->arena));
    memcpy(rig->model, draft.model, sizeof draft.model);
}

/* TXN-1 TXN-4 TXN-6 TXN-7 RANGE-12 */
static void agrees_with_a_model_through_faults_and_restarts(void **state)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        KvRig *rig = kv_rig_start(*state, seed, (FaultLevel)(seed % 3), KEYS);
        for (size_t i = 0; i < 40; i++) {
            kv_rig_run(rig, kv_rig_any_node(rig), transact_at_random);
            if (kv_rig_below(rig, 10) == 0)
                kv_rig_restart(rig, kv_rig_any_node(rig));
        }
        kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        kv_rig_stop(rig);
    }
}

/* What one step leaves for a later one. */
static TransactionState exported;
static Bytes *exported_model;

static void export_snapshot(const Gateway *gateway)
{
    exported = *transaction_export(gateway_begin(gateway), gateway->arena);
    exported_model = arena_copy(gateway->rig->arena, gateway->rig->model, KEYS * sizeof(Bytes));
}

static void read_as_leaf(const Gateway *gateway)
{
    Transaction *leaf = transaction_join(gateway->kv, gateway->arena, &exported);
    check_random_reads(gateway, leaf, exported_model);
}

/* TXN-4 TXN-5 */
static void a_leaf_reads_its_snapshot_whatever_comes_later(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, FAULTS_NONE, KEYS);
    for (size_t round = 0; round < 10; round++) {
        kv_rig_run(rig, 2, export_snapshot);
        for (size_t i = 0; i < 10; i++) {
            kv_rig_run(rig, kv_rig_any_node(rig), transact_at_random);
            kv_rig_run(rig, kv_rig_any_node(rig), read_as_leaf);
        }
    }
    kv_rig_stop(rig);
}

static void expect_later_timestamp(const Gateway *gateway)
{
    uint64_t before = exported.read_timestamp;
    exported = *transaction_export(gateway_begin(gateway), gateway->arena);
    assert_true(exported.read_timestamp > before);
}

static void use_up_a_window(const Gateway *gateway)
{
    size_t windows = kv_rig_events(gateway->rig, "timestamps-reserved");
    while (kv_rig_events(gateway->rig, "timestamps-reserved") == windows)
        expect_later_timestamp(gateway);
}

/* TXN-1 TXN-2 */
static void timestamps_only_grow_and_seldom_touch_the_disk(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, FAULTS_NONE, KEYS);
    exported.read_timestamp = 0;
    for (size_t life = 0; life < 3; life++) {
        for (NodeId node = 1; node <= KV_RIG_NODES; node++)
            kv_rig_spawn(rig, node, check_every_key);
        kv_rig_settle(rig);
        size_t writes = kv_rig_events(rig, "disk-write");
        for (size_t i = 0; i < 20; i++)
            kv_rig_run(rig, kv_rig_any_node(rig), expect_later_timestamp);
        assert_int_equal(kv_rig_events(rig, "disk-write"), writes);
        kv_rig_run(rig, 1, use_up_a_window);
        kv_rig_restart(rig, 1);
    }
    kv_rig_stop(rig);
}

static void change_catalog(const Gateway *gateway)
{
    Transaction *abandoned = gateway_begin(gateway);
    transaction_change_catalog(abandoned);
    transaction_roll_back(abandoned);

    Transaction *change = gateway_begin(gateway);
    uint64_t old_version = transaction_catalog_version(change);
    assert_int_equal(old_version, transaction_catalog_version(abandoned));
    transaction_change_catalog(change);
    assert_ok(transaction_commit(change, gateway->arena));
    export_snapshot(gateway);
    assert_in_range(exported.catalog_version, old_version + 1, exported.read_timestamp - 1);
}

static void expect_same_catalog(const Gateway *gateway)
{
    assert_int_equal(transaction_catalog_version(gateway_begin(gateway)), exported.catalog_version);
}

/* TXN-3 */
static void the_catalog_version_moves_only_with_the_catalog(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, FAULTS_NONE, KEYS);
    for (NodeId node = 1; node <= KV_RIG_NODES; node++) {
        kv_rig_run(rig, node, change_catalog);
        kv_rig_run(rig, 2, write_every_key);
        kv_rig_run(rig, 3, expect_same_catalog);
        kv_rig_restart(rig, 1);
        kv_rig_run(rig, 4, expect_same_catalog);
    }
    kv_rig_stop(rig);
}

/* The model's keys stand for the numbers, and each must be taken once. */
static void take_four_numbers(const Gateway *gateway)
{
    Arena *arena = gateway->arena;
    Bytes counter = numbered_key(arena, KEYS);
    Transaction *transaction = gateway_begin(gateway);
    uint64_t first = 0;
    assert_ok(kv_move(gateway->kv, arena, counter, kv_rig_any_node(gateway->rig)));
    assert_ok(transaction_take_numbers(transaction, arena, counter, 4, &first));
    for (uint64_t number = first; number < first + 4; number++) {
        assert_in_range(number, 1, KEYS);
        assert_null(gateway->rig->model[number - 1].data);
        gateway->rig->model[number - 1] = bytes_of_text("taken");
    }
    assert_sqlstate(transaction_take_numbers(transaction, arena, counter, INT64_MAX, &first),
                    "54000");
    transaction_roll_back(transaction);
}

/* TXN-8 */
static void counters_give_each_number_once(void **state)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        KvRig *rig = kv_rig_start(*state, seed, FAULTS_HEAVY, KEYS);
        for (size_t round = 0; round < 2; round++) {
            for (size_t i = 0; i < KEYS / 8; i++)
                kv_rig_spawn(rig, kv_rig_any_node(rig), take_four_numbers);
            kv_rig_settle(rig);
            for (NodeId node = 1; node <= KV_RIG_NODES; node++)
                kv_rig_restart(rig, node);
        }
        kv_rig_stop(rig);
    }
}

static Bytes filled(Arena *arena, size_t size)
{
    return (Bytes){memset(arena_allocate_uninitialized(arena, size), 'x', size), size};
}

static void write_at_the_limits(const Gateway *gateway)
{
    Arena *arena = gateway->arena;
    Bytes too_long = filled(arena, KV_MAX_VALUE_BYTES + 1);
    KeyValue row = {{too_long.data, KV_MAX_KEY_BYTES + 1}, {too_long.data, KV_MAX_VALUE_BYTES}};
    KeyValueList rows = {&row, .count = 1};
    Transaction *transaction = gateway_begin(gateway);
    size_t conflict = 0;
    assert_sqlstate(transaction_put(transaction, arena, rows), "54000");
    assert_sqlstate(kv_split(gateway->kv, arena, row.key), "54000");
    row.key.size--;
    row.value.size++;
    assert_sqlstate(transaction_insert(transaction, arena, rows, &conflict), "54000");
    row.value.size--;
    assert_ok(transaction_insert(transaction, arena, rows, &conflict));
    assert_ok(transaction_commit(transaction, arena));

    Bytes value;
    assert_ok(kv_split(gateway->kv, arena, row.key));
    assert_ok(transaction_get(gateway_begin(gateway), arena, &row.key, 1, &value));
    assert_true(bytes_equal(value, row.value));
}

/* TXN-9 */
static void keys_and_values_reach_their_limits(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, FAULTS_NONE, KEYS);
    kv_rig_run(rig, 1, write_at_the_limits);
    kv_rig_stop(rig);
}

static void move_everything_to_node_2(const Gateway *gateway)
{
    assert_ok(kv_move(gateway->kv, gateway->arena, numbered_key(gateway->arena, 0), 2));
}

static void commit_into_a_crash(const Gateway *gateway)
{
    Transaction *transaction = gateway_begin(gateway);
    KeyValue row = {numbered_key(gateway->arena, 0), bytes_of_text("perhaps")};
    assert_ok(transaction_put(transaction, gateway->arena, (KeyValueList){&row, .count = 1}));
    assert_sqlstate(transaction_commit(transaction, gateway->arena), "40003");
}

/* TXN-10 */
static void a_commit_that_loses_a_node_is_unknown(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, FAULTS_NONE, KEYS);
    kv_rig_run(rig, 1, move_everything_to_node_2);
    simulator_restart(rig->simulator, 2);
    kv_rig_run(rig, 3, commit_into_a_crash);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(agrees_with_a_model_through_faults_and_restarts),
        ARENA_TEST(a_leaf_reads_its_snapshot_whatever_comes_later),
        ARENA_TEST(timestamps_only_grow_and_seldom_touch_the_disk),
        ARENA_TEST(the_catalog_version_moves_only_with_the_catalog),
        ARENA_TEST(counters_give_each_number_once),
        ARENA_TEST(keys_and_values_reach_their_limits),
        ARENA_TEST(a_commit_that_loses_a_node_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
