#include "kv/txn/kv_fixture.h"

#include "kv/txn/kv_parts.h"
#include "kv/txn/timing.h"
#include "runtime/fiber.h"

enum {
    NODES = 5,
    KEYS = 20,
    OUTSIDER = 5, /* a node with no replica */
};

/* What one step of a test leaves for the next. */
typedef struct Notes {
    Transaction *transaction;
    TransactionId id;
    TransactionState *state;
    LeafReads *reads;
    uint64_t number;
    size_t failures;
} Notes;

static void spread(const KvSite *site)
{
    for (size_t number = 1; number <= 3; number++) {
        site_split(site, number);
        site_move(site, number, number);
    }
    write_every_key(site);
}

static KvRig *spread_rig(Arena *arena, uint64_t seed)
{
    KvRig *rig = kv_rig_start(arena, seed, NODES, FAULTS_NONE, KEYS);
    rig->context = NEW(arena, Notes);
    kv_rig_run(rig, 1, spread);
    kv_rig_settle(rig);
    return rig;
}

static Notes *notes_of(const KvSite *site)
{
    return site->rig->context;
}

static void run_on_every_seed(Arena *arena, KvStep *step)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        KvRig *rig = spread_rig(arena, seed);
        kv_rig_run(rig, kv_rig_any_node(rig), step);
        kv_rig_stop(rig);
    }
}

static KeyValueList one_row(Arena *arena, size_t number, const char *value)
{
    KeyValueList rows = {0};
    APPEND(arena, &rows, {numbered_key(arena, number), bytes_of_text(value)});
    return rows;
}

static Error *put(const KvSite *site, Transaction *transaction, size_t number, const char *value)
{
    return transaction_put(transaction, site->arena, one_row(site->arena, number, value));
}

static Error *try_get(const KvSite *site, Transaction *transaction, size_t number, Bytes *value)
{
    Bytes key = numbered_key(site->arena, number);
    return transaction_get(transaction, site->arena, &key, 1, value);
}

static const char *get(const KvSite *site, Transaction *transaction, size_t number)
{
    Bytes value;
    assert_ok(try_get(site, transaction, number, &value));
    return value.data ? bytes_to_text(site->arena, value) : "(absent)";
}

static void commit_one(const KvSite *site, size_t number, const char *value)
{
    Transaction *transaction = site_begin(site);
    assert_ok(put(site, transaction, number, value));
    assert_ok(transaction_commit(transaction, site->arena));
    site->rig->model[number] = bytes_of_text(value);
}

static void scan_keys(const KvSite *site, Transaction *transaction, size_t first, size_t end)
{
    Span span = numbered_span(site->arena, first, end);
    Scan *scan = transaction_scan(transaction, site->arena, (SpanList){&span, .count = 1});
    KeyValueList page;
    do
        assert_ok(scan_next_page(scan, site->arena, 2, &page));
    while (page.count > 0);
}

static void see_snapshot_and_own_writes(const KvSite *site)
{
    commit_one(site, 1, "");
    Transaction *transaction = site_begin(site);
    Bytes *before = arena_copy(site->arena, site->rig->model, KEYS * sizeof(Bytes));
    commit_one(site, 2, "later");
    check_random_reads(site, transaction, before);

    assert_ok(put(site, transaction, 3, "own"));
    assert_ok(transaction_delete_span(transaction, site->arena, numbered_span(site->arena, 5, 7)));
    check_random_reads(site, transaction, before);
    transaction_next_statement(transaction);
    before[3] = bytes_of_text("own");
    before[5] = before[6] = (Bytes){0};
    assert_ok(put(site, transaction, 3, "again"));
    check_random_reads(site, transaction, before);
    check_every_key(site);
    transaction_roll_back(transaction);
    check_every_key(site);
}

/* TXN-4 TXN-5 TXN-7 */
static void sees_its_snapshot_and_its_earlier_statements(void **state)
{
    run_on_every_seed(*state, see_snapshot_and_own_writes);
}

static void insert(const KvSite *site, const size_t *numbers, size_t count,
                   size_t expected_conflict)
{
    Transaction *transaction = site_begin(site);
    Bytes deleted = numbered_key(site->arena, 2);
    assert_ok(transaction_delete(transaction, site->arena, (BytesList){&deleted, .count = 1}));
    assert_ok(put(site, transaction, KEYS + 9, "own"));
    KeyValueList rows = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(site->arena, &rows, one_row(site->arena, numbers[i], "new").items[0]);
    size_t conflict = count;
    assert_sqlstate(transaction_insert(transaction, site->arena, rows, &conflict),
                    expected_conflict < count ? "23505" : NULL);
    assert_int_equal(conflict, expected_conflict);
    transaction_roll_back(transaction);
}

static void insert_and_overstep(const KvSite *site)
{
    Arena *arena = site->arena;
    insert(site, (size_t[]){KEYS, 2, KEYS + 1}, 3, 3);
    insert(site, (size_t[]){KEYS, 7, 1}, 3, 1);
    insert(site, (size_t[]){KEYS + 1, KEYS, KEYS + 1, 1}, 4, 2);
    insert(site, (size_t[]){KEYS, KEYS + 9}, 2, 1);

    Transaction *transaction = site_begin(site);
    KeyValueList rows = one_row(arena, 1, "first");
    APPEND(arena, &rows, one_row(arena, 1, "second").items[0]);
    assert_ok(transaction_put(transaction, arena, rows));
    transaction_next_statement(transaction);
    assert_string_equal(get(site, transaction, 1), "second");
    rows.items[1].value.size = KV_MAX_VALUE_BYTES + 1;
    assert_sqlstate(transaction_put(transaction, arena, rows), "54000");
    rows.items[0].key.size = KV_MAX_KEY_BYTES + 1;
    assert_sqlstate(transaction_put(transaction, arena, rows), "54000");
    Bytes counter = numbered_key(arena, 99);
    assert_ok(transaction_take_numbers(transaction, arena, counter, INT64_MAX, &(uint64_t){0}));
    assert_sqlstate(transaction_take_numbers(transaction, arena, counter, 1, &(uint64_t){0}),
                    "54000");
    transaction_roll_back(transaction);
}

/* TXN-15 TXN-16 */
static void inserts_only_new_keys_within_the_limits(void **state)
{
    run_on_every_seed(*state, insert_and_overstep);
}

static void write_too_much(const KvSite *site)
{
    Arena *arena = site->arena;
    Transaction *transaction = site_begin(site);
    assert_ok(put(site, transaction, 1, "first"));

    /* These alone are exactly at the limit. Their values are never read. */
    KeyValueList rows = {0};
    for (size_t i = 0; i < 8; i++) {
        APPEND(arena, &rows, one_row(arena, KEYS + i, "").items[0]);
        LAST(rows).value.size = (64 << 20) - LAST(rows).key.size - 128;
    }
    assert_sqlstate(transaction_put(transaction, arena, rows), "54000");
    assert_sqlstate(transaction_insert(transaction, arena, rows, &(size_t){0}), "54000");
    assert_ok(transaction_check_room(transaction, arena, 1 << 20, 383 << 20));
    assert_sqlstate(transaction_check_room(transaction, arena, 1 << 20, 384 << 20), "54000");
    assert_ok(put(site, transaction, 2, "what was refused does not count"));
    transaction_roll_back(transaction);
}

/* TXN-19 */
static void limits_the_sum_of_its_writes(void **state)
{
    run_on_every_seed(*state, write_too_much);
}

static void skew_writes(const KvSite *site)
{
    for (size_t changed = 0; changed <= KEYS + 1; changed++) {
        Transaction *transaction = site_begin(site);
        get(site, transaction, 1);
        scan_keys(site, transaction, 3, 6);
        scan_keys(site, transaction, KEYS, KEYS + 1);
        assert_ok(put(site, transaction, 50, "decided"));
        Transaction *other = site_begin(site);
        assert_ok(put(site, other, changed, "changed"));
        assert_ok(transaction_commit(other, site->arena));
        bool was_read = changed == 1 || (changed >= 3 && changed < 6) || changed == KEYS;
        assert_sqlstate(transaction_commit(transaction, site->arena), was_read ? "40001" : NULL);
    }
}

/* TXN-10 */
static void fails_exactly_if_what_it_read_has_changed(void **state)
{
    run_on_every_seed(*state, skew_writes);
}

static void stop_a_reverse_scan_early(const KvSite *site)
{
    for (size_t changed = 0; changed < 10; changed++) {
        Transaction *transaction = site_begin(site);
        Span span = numbered_span(site->arena, 2, 8);
        Scan *scan =
            transaction_scan_in_reverse(transaction, site->arena, (SpanList){&span, .count = 1});
        for (size_t number = 7; number >= 5; number--) {
            KeyValueList page;
            assert_ok(scan_next_page(scan, site->arena, 1, &page));
            assert_true(bytes_equal(page.items[0].key, numbered_key(site->arena, number)));
        }
        assert_ok(put(site, transaction, 50, "decided"));
        commit_one(site, changed, "changed");
        bool was_read = changed >= 5 && changed < 8;
        assert_sqlstate(transaction_commit(transaction, site->arena), was_read ? "40001" : NULL);
    }
}

/* RANGE-19 */
static void a_reverse_scan_has_read_only_what_it_passed(void **state)
{
    run_on_every_seed(*state, stop_a_reverse_scan_early);
}

/* The transaction outlives the step. */
static void begin_and_write(const KvSite *site)
{
    Notes *notes = notes_of(site);
    assert_ok(transaction_begin(site->kv, site->rig->arena, &notes->transaction));
    assert_ok(put(site, notes->transaction, 1, "open"));
    assert_ok(put(site, notes->transaction, 2, "open"));
    transaction_next_statement(notes->transaction);
    notes->id = transaction_id(notes->transaction);
    notes->state = transaction_export(notes->transaction, site->rig->arena);
}

static void read_as_leaf(const KvSite *site)
{
    Transaction *leaf = transaction_join(site->kv, site->rig->arena, notes_of(site)->state);
    assert_string_equal(get(site, leaf, 1), "open");
    scan_keys(site, leaf, 5, 9);
    notes_of(site)->reads = transaction_export_reads(leaf, site->rig->arena);
    commit_one(site, 7, "changed");
}

static void import_and_fail(const KvSite *site)
{
    transaction_import_reads(notes_of(site)->transaction, notes_of(site)->reads);
    assert_sqlstate(transaction_commit(notes_of(site)->transaction, site->arena), "40001");
}

/* TXN-6 */
static void a_leaf_reads_for_its_transaction(void **state)
{
    KvRig *rig = spread_rig(*state, 1);
    kv_rig_run(rig, 1, begin_and_write);
    kv_rig_run(rig, 4, read_as_leaf);
    kv_rig_run(rig, 1, import_and_fail);
    kv_rig_stop(rig);
}

static void write_in_a_ring(const KvSite *site)
{
    size_t own = runtime_node(site->runtime);
    Transaction *transaction = site_begin(site);
    assert_ok(put(site, transaction, own, "mine"));
    fiber_sleep(site->runtime, 100 * MILLISECONDS);
    Error *error = put(site, transaction, own % 3 + 1, "next");
    assert_true(!error || error_is(error, SQLSTATE_SERIALIZATION_FAILURE));
    notes_of(site)->failures += error != NULL;
    transaction_roll_back(transaction);
}

/* TXN-8 */
static void a_deadlock_has_one_victim(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        KvRig *rig = spread_rig(*state, seed);
        Nanoseconds start = simulator_now(rig->simulator);
        Job *first = kv_rig_spawn(rig, 1, write_in_a_ring);
        Job *second = kv_rig_spawn(rig, 2, write_in_a_ring);
        kv_rig_run(rig, 3, write_in_a_ring);
        kv_rig_await(rig, first);
        kv_rig_await(rig, second);
        assert_int_equal(((Notes *)rig->context)->failures, 1);
        assert_true(simulator_now(rig->simulator) - start < 500 * MILLISECONDS);
        kv_rig_stop(rig);
    }
}

static void write_too_late(const KvSite *site)
{
    Transaction *transaction = site_begin(site);
    assert_sqlstate(put(site, transaction, 1, "late"), "40001");
    transaction_roll_back(transaction);
}

static void try_to_commit(const KvSite *site)
{
    Error *error = transaction_commit(notes_of(site)->transaction, site->arena);
    assert_true(!error || error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN));
    notes_of(site)->failures += error != NULL;
}

/* TXN-8 */
static void a_writer_waits_for_an_open_transaction(void **state)
{
    KvRig *rig = spread_rig(*state, 1);
    kv_rig_run(rig, 1, begin_and_write);
    Job *waiter = kv_rig_spawn(rig, 2, write_too_late);
    kv_rig_wait(rig, 60 * SECONDS);
    assert_false(job_has_ended(waiter));
    kv_rig_run(rig, 1, try_to_commit);
    kv_rig_await(rig, waiter);
    assert_int_equal(((Notes *)rig->context)->failures, 0);
    kv_rig_stop(rig);
}

static void learn_the_outcome(const KvSite *site)
{
    uint64_t timestamp = 0;
    assert_ok(kv_commit_timestamp(site->kv, site->arena, notes_of(site)->id, &timestamp));
    bool has_committed = timestamp != 0;
    if (has_committed)
        site->rig->model[1] = site->rig->model[2] = bytes_of_text("open");
    notes_of(site)->number = has_committed;
    check_every_key(site);
}

/* TXN-9 TXN-11 */
static void a_gateway_that_dies_in_a_commit_leaves_all_or_nothing(void **state)
{
    static const char *const events[] = {"transaction-validated", "transaction-committed"};
    for (uint64_t seed = 0; seed < 8; seed++) {
        KvRig *rig = spread_rig(*state, seed);
        kv_rig_run(rig, OUTSIDER, begin_and_write);
        simulator_inject_when(rig->simulator, &(Fault){.kind = FAULT_CRASH},
                              &(EventPattern){.kind = events[seed % 2]});
        kv_rig_await(rig, kv_rig_spawn(rig, OUTSIDER, try_to_commit));
        if (seed >= 4)
            kv_rig_settle(rig);
        kv_rig_run(rig, 2, learn_the_outcome);
        assert_int_equal(((Notes *)rig->context)->number, seed % 2);
        kv_rig_stop(rig);
    }
}

/* TXN-9 */
static void a_commit_with_no_answer_is_unknown_until_asked_about(void **state)
{
    KvRig *rig = spread_rig(*state, 1);
    kv_rig_run(rig, OUTSIDER, write_every_key);
    kv_rig_run(rig, OUTSIDER, begin_and_write);
    Fault fault = {FAULT_ONE_WAY, .nodes = ~ONLY_NODE(OUTSIDER), .peers = ONLY_NODE(OUTSIDER)};
    simulator_inject_when(rig->simulator, &fault, &(EventPattern){.kind = "transaction-validated"});
    kv_rig_run(rig, OUTSIDER, try_to_commit);
    kv_rig_run(rig, 2, learn_the_outcome);
    assert_int_equal(((Notes *)rig->context)->failures, 1);
    assert_int_equal(((Notes *)rig->context)->number, true);
    kv_rig_stop(rig);
}

static void expect_to_be_outdated(const KvSite *site)
{
    Transaction *transaction = notes_of(site)->transaction;
    assert_sqlstate(try_get(site, transaction, notes_of(site)->number, &(Bytes){0}), "40001");
    assert_sqlstate(transaction_commit(transaction, site->arena), "40001");
}

/* TXN-12 TXN-14: key 1 has lost its intent, and key 9 the version that the snapshot needs. */
static void a_transaction_that_was_given_up_reads_nothing_wrong(void **state)
{
    for (size_t number = 1; number <= 9; number += 8) {
        KvRig *rig = spread_rig(*state, 1);
        kv_rig_run(rig, OUTSIDER, begin_and_write);
        Injection *pause = kv_rig_inject(rig, FAULT_PAUSE, ONLY_NODE(OUTSIDER));
        kv_rig_run(rig, 1, write_every_key);
        kv_rig_wait(rig, (number == 1 ? 15 : 45) * SECONDS);
        assert_int_equal(kv_rig_events(rig, "range-collected") > 0, number == 9);
        injection_end(pause);
        ((Notes *)rig->context)->number = number;
        kv_rig_run(rig, OUTSIDER, expect_to_be_outdated);
        kv_rig_stop(rig);
    }
}

static void expect_to_be_forgotten(const KvSite *site)
{
    assert_sqlstate(kv_commit_timestamp(site->kv, site->arena, notes_of(site)->id, &(uint64_t){0}),
                    "40003");
}

static uint64_t stored_bytes(KvRig *rig)
{
    uint64_t bytes = 0;
    ReplicaReportList reports = kv_rig_replicas(rig, 1);
    EACH(report, reports)
        bytes += report->bytes;
    return bytes;
}

/* TXN-13 TXN-14 */
static void old_versions_and_records_go(void **state)
{
    KvRig *rig = spread_rig(*state, 1);
    uint64_t before = stored_bytes(rig);
    kv_rig_run(rig, 2, begin_and_write);
    kv_rig_run(rig, 2, try_to_commit);
    kv_rig_wait(rig, 299 * SECONDS);
    kv_rig_run(rig, 3, learn_the_outcome);
    for (size_t i = 0; i < 20; i++)
        kv_rig_run(rig, 1, write_every_key);
    assert_true(stored_bytes(rig) > 10 * before);
    kv_rig_wait(rig, 620 * SECONDS);
    assert_true(stored_bytes(rig) <= before);
    kv_rig_run(rig, 3, expect_to_be_forgotten);
    kv_rig_run(rig, 3, check_every_key);
    kv_rig_stop(rig);
}

static void expect_later_numbers(const KvSite *site)
{
    Notes *notes = notes_of(site);
    commit_one(site, 1, "again");
    Transaction *transaction = site_begin(site);
    TransactionId id = transaction_id(transaction);
    assert_true(transaction_snapshot_of(id_bytes(&id)) >
                transaction_snapshot_of(id_bytes(&notes->id)));
    notes->id = id;
    uint64_t first = 0;
    assert_ok(transaction_take_numbers(transaction, site->arena, numbered_key(site->arena, 99), 3,
                                       &first));
    assert_true(notes->number == 0 ? first == 1 : first > notes->number);
    notes->number = first + 2;
    transaction_roll_back(transaction);
}

/* TXN-1 TXN-2 TXN-17 */
static void timestamps_and_counters_only_grow(void **state)
{
    KvRig *rig = spread_rig(*state, 1);
    for (size_t i = 0; i < 20; i++)
        kv_rig_run(rig, kv_rig_any_node(rig), expect_later_numbers);
    assert_int_equal(kv_rig_events(rig, "timestamps-reserved"), 1);
    for (size_t i = 0; i < 10; i++) {
        Injection *crash = kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(1 + i % 3));
        kv_rig_run(rig, OUTSIDER, expect_later_numbers);
        injection_end(crash);
        kv_rig_settle(rig);
    }
    assert_true(kv_rig_events(rig, "timestamps-reserved") > 3);
    kv_rig_stop(rig);
}

static void change_catalog_under_writers(const KvSite *site)
{
    Transaction *writers[2];
    for (size_t i = 0; i < 2; i++) {
        writers[i] = site_begin(site);
        transaction_rely_on_catalog(writers[i], numbered_key(site->arena, i));
        assert_ok(put(site, writers[i], 10 + i, "written"));
        commit_one(site, 5, "no change of the catalog");
    }
    uint64_t version = transaction_catalog_version(writers[0]);
    assert_int_equal(transaction_catalog_version(writers[1]), version);

    Transaction *change = site_begin(site);
    transaction_change_catalog(change);
    assert_ok(put(site, change, 0, "descriptor"));
    assert_ok(transaction_commit(change, site->arena));
    assert_sqlstate(transaction_commit(writers[0], site->arena), "40001");
    assert_ok(transaction_commit(writers[1], site->arena));
    Transaction *later = site_begin(site);
    assert_true(transaction_catalog_version(later) > version);
    transaction_roll_back(later);
}

/* TXN-3 */
static void a_writer_validates_the_descriptors_it_used(void **state)
{
    run_on_every_seed(*state, change_catalog_under_writers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sees_its_snapshot_and_its_earlier_statements),
        ARENA_TEST(inserts_only_new_keys_within_the_limits),
        ARENA_TEST(limits_the_sum_of_its_writes),
        ARENA_TEST(fails_exactly_if_what_it_read_has_changed),
        ARENA_TEST(a_reverse_scan_has_read_only_what_it_passed),
        ARENA_TEST(a_leaf_reads_for_its_transaction),
        ARENA_TEST(a_deadlock_has_one_victim),
        ARENA_TEST(a_writer_waits_for_an_open_transaction),
        ARENA_TEST(a_gateway_that_dies_in_a_commit_leaves_all_or_nothing),
        ARENA_TEST(a_commit_with_no_answer_is_unknown_until_asked_about),
        ARENA_TEST(a_transaction_that_was_given_up_reads_nothing_wrong),
        ARENA_TEST(old_versions_and_records_go),
        ARENA_TEST(timestamps_and_counters_only_grow),
        ARENA_TEST(a_writer_validates_the_descriptors_it_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
