#include "kv/txn/kv_fixture.h"

#include "kv/txn/coordinator.h"
#include "kv/txn/keyed_rows.h"

enum {
    KEYS = 6,
    STEPS = 150,
    OUTSIDER = 5, /* a node with no replica */
};

static Bytes *copy_model(Arena *arena, const Bytes *model)
{
    return arena_copy(arena, model, KEYS * sizeof(Bytes));
}

static void put(const KvSite *site, Transaction *transaction, size_t number, Bytes value)
{
    KeyValue row = {numbered_key(site->arena, number), value};
    assert_ok(
        value.data
            ? transaction_put(transaction, site->arena, (KeyValueList){&row, .count = 1})
            : transaction_delete(transaction, site->arena, (BytesList){&row.key, .count = 1}));
}

/* Savepoints are added more often than they end, and so nest deeper than a write can name. */
static void wander_in(const KvSite *site, Transaction *transaction)
{
    KvRig *rig = site->rig;
    Bytes *model = copy_model(site->arena, rig->model);
    LIST(Bytes *) saved = {0};
    for (size_t step = 0; step < STEPS; step++) {
        size_t choice = kv_rig_below(rig, 20);
        size_t reach = step % 16 == 0 ? saved.count : MIN(saved.count, 2);
        size_t target = saved.count > 0 ? saved.count - 1 - kv_rig_below(rig, reach) : 0;
        if (choice < 10) {
            size_t key = kv_rig_below(rig, KEYS);
            model[key] =
                choice < 2 ? (Bytes){0} : bytes_of_text(arena_format(rig->arena, "%zu", step));
            put(site, transaction, key, model[key]);
        } else if (choice < 16 || saved.count == 0) {
            transaction_add_savepoint(transaction);
            APPEND(site->arena, &saved, copy_model(site->arena, model));
        } else if (choice < 17) {
            transaction_release_savepoints(transaction, saved.count = target);
        } else {
            assert_ok(transaction_revert(transaction, site->arena, target));
            saved.count = target + 1;
            model = copy_model(site->arena, LAST(saved));
            transaction_next_statement(transaction);
            check_random_reads(site, transaction, model);
        }
    }
    assert_ok(transaction_commit(transaction, site->arena));
    rig->model = copy_model(rig->arena, model);
    check_every_key(site);
}

static void wander(const KvSite *site)
{
    wander_in(site, site_begin(site));
}

static void wander_with_little_room(const KvSite *site)
{
    Transaction *transaction = site_begin(site);
    transaction->coordinator->room_for_keys = kv_rig_below(site->rig, 300);
    wander_in(site, transaction);
}

static void spread(const KvSite *site)
{
    site_split(site, 2);
    site_split(site, 4);
    write_every_key(site);
}

/* TXN-20 TXN-30 */
static void a_revert_brings_back_what_the_savepoint_saw(void **state)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        KvRig *rig = kv_rig_start(*state, seed, 3, FAULTS_NONE, KEYS);
        kv_rig_run(rig, 1, spread);
        kv_rig_run(rig, kv_rig_any_node(rig), wander);
        kv_rig_run(rig, kv_rig_any_node(rig), wander_with_little_room);
        kv_rig_stop(rig);
    }
}

static void read_behind_writes(const KvSite *site)
{
    Transaction *transaction = site_begin(site);
    Bytes *model = copy_model(site->arena, site->rig->model);
    put(site, transaction, 0, model[0] = bytes_of_text("before"));
    transaction_next_statement(transaction);
    Transaction *leaf = transaction_untracked(transaction, site->arena);
    transaction_keep_view_of(transaction, leaf);
    for (size_t round = 0; round < 4; round++) {
        if (round == 2)
            transaction_add_savepoint(transaction);
        put(site, transaction, 0, bytes_of_text("after"));
        put(site, transaction, 1, bytes_of_text("after"));
        transaction_next_statement(transaction);
        check_random_reads(site, leaf, model);
    }
    assert_ok(transaction_revert(transaction, site->arena, 0));
    check_random_reads(site, leaf, model);
    transaction_roll_back(transaction);
}

/* TXN-23 */
static void an_older_leaf_sees_no_later_write(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 3, FAULTS_NONE, KEYS);
    kv_rig_run(rig, 1, spread);
    kv_rig_run(rig, 2, read_behind_writes);
    kv_rig_stop(rig);
}

static void begin_with_savepoint(const KvSite *site)
{
    Transaction *transaction = NULL;
    assert_ok(transaction_begin(site->kv, site->rig->arena, &transaction));
    put(site, transaction, 0, site->rig->model[0] = bytes_of_text("kept"));
    transaction_add_savepoint(transaction);
    site->rig->context = transaction;
}

static void deliver_copy_after_revert(const KvSite *site)
{
    Transaction *transaction = site->rig->context;
    put(site, transaction, 1, bytes_of_text("undone"));
    RangeRequest copy = RANGE_REQUEST__INIT;
    copy.operation = RANGE_OPERATION__RANGE_PUT;
    copy.view = transaction_view(transaction, site->arena, (IdList){0});
    copy.sequence = transaction_write_count(transaction);
    keyed_rows_add(&copy, site->arena, numbered_key(site->arena, 1), bytes_of_text("undone"));

    assert_ok(transaction_revert(transaction, site->arena, 0));
    site_split(site, 1);
    assert_ok(router_send(site->kv->router, site->arena, &copy, &(Findings *){NULL}));
    assert_ok(transaction_commit(transaction, site->arena));
    check_every_key(site);
}

static void take_away_room(const KvSite *site)
{
    ((Transaction *)site->rig->context)->coordinator->room_for_keys = 0;
}

/* TXN-22 TXN-30 */
static void a_late_copy_of_a_reverted_write_is_dropped(void **state)
{
    for (int has_room = 0; has_room <= 1; has_room++) {
        KvRig *rig = kv_rig_start(*state, 1, OUTSIDER, FAULTS_NONE, KEYS);
        kv_rig_run(rig, 1, write_every_key);
        kv_rig_settle(rig);
        kv_rig_run(rig, OUTSIDER, begin_with_savepoint);
        if (!has_room)
            kv_rig_run(rig, OUTSIDER, take_away_room);
        simulator_inject(rig->simulator,
                         &(Fault){FAULT_LOST_REPLY, .nodes = ONLY_NODE(OUTSIDER) - 1,
                                  .peers = ONLY_NODE(OUTSIDER), .name = "range-batch"});
        kv_rig_run(rig, OUTSIDER, deliver_copy_after_revert);
        kv_rig_stop(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_revert_brings_back_what_the_savepoint_saw),
        ARENA_TEST(an_older_leaf_sees_no_later_write),
        ARENA_TEST(a_late_copy_of_a_reverted_write_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
