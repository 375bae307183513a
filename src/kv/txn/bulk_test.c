#include "kv/txn/collection.h"
#include "kv/txn/coordinator.h"
#include "kv/txn/kv_fixture.h"
#include "runtime/progress.h"

enum {
    MANY_KEYS = 5 * 2048
};

static void leave_many_intents(const KvSite *site)
{
    KeyValueList rows = {0};
    for (size_t i = 0; i < MANY_KEYS; i++)
        APPEND(site->arena, &rows, {numbered_key(site->arena, i), bytes_of_text("open")});
    assert_ok(transaction_put(site_begin(site), site->arena, rows));
}

/* BULK-6 BULK-7: five times 2,048 intents wait for twelve rounds. */
static void many_abandoned_intents_are_found_later(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 4, FAULTS_NONE, MANY_KEYS);
    kv_rig_run(rig, 4, leave_many_intents);
    injection_end(kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(4)));
    kv_rig_wait(rig, 9 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "intents-recovered"), 0);
    kv_rig_wait(rig, 6 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "intents-recovered"), 1);
    kv_rig_stop(rig);
}

static void cut_in_three(const KvSite *site)
{
    site_split(site, 3);
    site_split(site, 6);
}

static void collect_every_key(const KvSite *site)
{
    assert_ok(kv_collect(site->kv, site->arena, numbered_span(site->arena, 0, 9)));
}

static uint64_t bytes_on(KvRig *rig, NodeId node)
{
    uint64_t bytes = 0;
    ReplicaReportList replicas = kv_rig_replicas(rig, node);
    EACH(replica, replicas)
        bytes += replica->bytes;
    return bytes;
}

/* BULK-2 */
static void a_collection_can_be_asked_for(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 1, FAULTS_NONE, 9);
    kv_rig_run(rig, 1, cut_in_three);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_wait(rig, 3 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "range-collected"), 0);
    uint64_t before = bytes_on(rig, 1);
    kv_rig_run(rig, 1, collect_every_key);
    assert_int_equal(kv_rig_events(rig, "range-collected"), 3);
    assert_true(bytes_on(rig, 1) < before);
    kv_rig_run(rig, 1, check_every_key);
    kv_rig_stop(rig);
}

static void fill_three_ranges(const KvSite *site)
{
    enum {
        VALUE_BYTES = 400 * 1024
    };
    Bytes value = {arena_allocate(site->arena, VALUE_BYTES), VALUE_BYTES};
    KeyValueList rows = {0};
    for (size_t i = 0; i < 9; i++)
        APPEND(site->arena, &rows, {numbered_key(site->arena, i), value});
    Transaction *transaction = site_begin(site);
    assert_ok(transaction_put(transaction, site->arena, rows));
    assert_ok(transaction_commit(transaction, site->arena));
}

/* BULK-9: all three fall due in one round, but the node can be paused after the first. */
static void large_ranges_are_collected_one_after_another(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 1, FAULTS_NONE, 9);
    kv_rig_run(rig, 1, cut_in_three);
    kv_rig_run(rig, 1, fill_three_ranges);
    kv_rig_run(rig, 1, write_every_key);
    Injection *pause = simulator_inject_when(rig->simulator, &(Fault){.kind = FAULT_PAUSE},
                                             &(EventPattern){.kind = "range-collected"});
    kv_rig_wait(rig, 610 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "range-collected"), 1);
    injection_end(pause);
    kv_rig_wait(rig, 1 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "range-collected"), 3);
    kv_rig_stop(rig);
}

static void commit_unlisted_keys(const KvSite *site)
{
    KeyValueList rows = {0};
    for (size_t i = 0; i < MANY_KEYS; i++)
        APPEND(site->arena, &rows,
               {numbered_key(site->arena, i), site->rig->model[i] = bytes_of_text("new")});
    Transaction *transaction = site_begin(site);
    transaction->coordinator->room_for_keys = 100;
    assert_ok(transaction_put(transaction, site->arena, rows));
    assert_in_range(transaction->coordinator->written.count, 1, 3);
    assert_ok(transaction_commit(transaction, site->arena));
}

/* TXN-30: sooner than the janitor would come. */
static void intents_that_were_not_listed_are_resolved(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 3, FAULTS_NONE, MANY_KEYS);
    kv_rig_run(rig, 1, cut_in_three);
    kv_rig_run(rig, 2, commit_unlisted_keys);
    kv_rig_wait(rig, 500 * MILLISECONDS);
    ReplicaReportList replicas = kv_rig_replicas(rig, 1);
    EACH(replica, replicas)
        assert_int_equal(replica->intent_count, 0);
    kv_rig_run(rig, 3, check_every_key);
    kv_rig_stop(rig);
}

static Error *put_one(const KvSite *site, Transaction *transaction, size_t number)
{
    KeyValue row = {numbered_key(site->arena, number), bytes_of_text("new")};
    assert_ok(transaction_put(transaction, site->arena, (KeyValueList){&row, .count = 1}));
    return transaction_commit(transaction, site->arena);
}

static void race_unlisted_reads(const KvSite *site)
{
    for (size_t written = 0; written < 8; written++) {
        Transaction *reader = site_begin(site);
        reader->room_for_reads = 0;
        Bytes keys[] = {numbered_key(site->arena, 4), numbered_key(site->arena, 2),
                        numbered_key(site->arena, 6)};
        Bytes values[COUNT_OF(keys)];
        assert_ok(transaction_get(reader, site->arena, keys, COUNT_OF(keys), values));
        assert_int_equal(reader->reads.count, 0);
        assert_ok(put_one(site, site_begin(site), written));
        assert_int_equal(error_is(put_one(site, reader, 8), SQLSTATE_SERIALIZATION_FAILURE),
                         written >= 2 && written <= 6);
    }
}

/* TXN-30 */
static void reads_that_were_not_listed_are_validated(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 1, FAULTS_NONE, 9);
    kv_rig_run(rig, 1, race_unlisted_reads);
    kv_rig_stop(rig);
}

static void expect_page(const KvSite *site, Scan *scan, size_t first_key, size_t count)
{
    KeyValueList page;
    assert_ok(scan_next_page(scan, site->arena, 100, &page));
    assert_int_equal(page.count, count);
    assert_true(bytes_equal(page.items[0].key, numbered_key(site->arena, first_key)));
}

static void scan_past_an_intent(const KvSite *site)
{
    Transaction *writer = site_begin(site);
    Bytes key = numbered_key(site->arena, 3);
    assert_ok(transaction_delete(writer, site->arena, (BytesList){&key, .count = 1}));
    assert_ok(put_one(site, site_begin(site), 0)); /* so that readers must ask about the writer */
    Span span = numbered_span(site->arena, 1, 9);
    SpanList spans = {&span, .count = 1};

    Transaction *reader = site_begin(site);
    Scan *scan = transaction_scan(reader, site->arena, spans);
    expect_page(site, scan, 1, 2);
    expect_page(site, scan, 3, 6);
    transaction_roll_back(reader);

    reader = site_begin(site);
    scan = transaction_scan_in_reverse(reader, site->arena, spans);
    expect_page(site, scan, 8, 5);
    expect_page(site, scan, 3, 3);
    transaction_roll_back(reader);
    transaction_roll_back(writer);
}

/* TXN-31 */
static void a_scan_keeps_the_rows_before_an_intent(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 1, FAULTS_NONE, 9);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_settle(rig);
    kv_rig_run(rig, 1, scan_past_an_intent);
    kv_rig_stop(rig);
}

static void start_at_an_intent(const KvSite *site)
{
    Transaction *writer = site_begin(site);
    Bytes key = numbered_key(site->arena, 3);
    assert_ok(transaction_delete(writer, site->arena, (BytesList){&key, .count = 1}));
    assert_ok(put_one(site, site_begin(site), 0));
    fiber_sleep(site->runtime, 100 * MILLISECONDS); /* until that has been resolved */
    Span span = numbered_span(site->arena, 3, 9);

    Transaction *reader = site_begin(site);
    uint64_t before = runtime_effort(site->runtime).progress;
    size_t reads = kv_rig_events(site->rig, "read-served");
    expect_page(site, transaction_scan(reader, site->arena, (SpanList){&span, .count = 1}), 3, 6);
    assert_int_equal(kv_rig_events(site->rig, "read-served") - reads, 2);
    assert_int_equal(runtime_effort(site->runtime).progress - before, 1);
    transaction_roll_back(reader);
    transaction_roll_back(writer);
}

/* SIM-40: or else a scan that met one intent for ever would not count as spinning. */
static void a_scan_that_stays_at_an_intent_makes_no_progress(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 1, FAULTS_NONE, 9);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_settle(rig);
    kv_rig_run(rig, 1, start_at_an_intent);
    kv_rig_stop(rig);
}

static void touch(const KvSite *site, Transaction *transaction, size_t number)
{
    Bytes key = numbered_key(site->arena, number);
    assert_ok(transaction_touch(transaction, site->arena, (BytesList){&key, .count = 1}));
}

/* Of the keys 0 to 5 and then 0 again, a bit for each that is left out. It changes nothing. */
static unsigned left_out_since(const KvSite *site, const Transaction *since)
{
    static const size_t numbers[] = {0, 1, 2, 3, 4, 5, 0};
    KeyValueList rows = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        APPEND(site->arena, &rows,
               {numbered_key(site->arena, numbers[i]), {(uint8_t *)"123456", i}});
    Transaction *transaction = site_begin(site);
    KeyValueList left_out;
    assert_ok(transaction_put_untouched(transaction, site->arena, rows, since, &left_out));
    transaction_roll_back(transaction);
    unsigned bits = 0;
    EACH(row, left_out)
        bits |= 1U << row->value.size;
    return bits;
}

static void put_around_touched_keys(const KvSite *site)
{
    Transaction *early = site_begin(site);
    touch(site, early, 1);
    assert_ok(put_one(site, early, 2));
    Transaction *since = site_begin(site);
    assert_int_equal(left_out_since(site, since), 1 << 2 | 1 << 6);

    Transaction *late = site_begin(site);
    KeyValue own = {numbered_key(site->arena, 4), bytes_of_text("new")};
    assert_ok(transaction_put(late, site->arena, (KeyValueList){&own, .count = 1}));
    for (size_t number = 2; number <= 4; number++)
        touch(site, late, number);
    assert_ok(transaction_commit(late, site->arena));
    site->rig->model[2] = site->rig->model[4] = own.value;
    check_every_key(site);

    fiber_sleep(site->runtime, 3 * SECONDS);
    collect_every_key(site);
    assert_int_equal(left_out_since(site, since), 1 << 2 | 1 << 3 | 1 << 4 | 1 << 6);
    transaction_roll_back(since);
    fiber_sleep(site->runtime, 3 * SECONDS);
    collect_every_key(site);
    assert_int_equal(left_out_since(site, since), (1 << 7) - 1);
}

/* TXN-32 */
static void only_keys_known_to_be_untouched_are_put(void **state)
{
    KvRig *rig = kv_rig_start(*state, 1, 3, FAULTS_NONE, 9);
    kv_rig_run(rig, 1, cut_in_three);
    kv_rig_run(rig, 2, put_around_touched_keys);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(many_abandoned_intents_are_found_later),
        ARENA_TEST(a_collection_can_be_asked_for),
        ARENA_TEST(large_ranges_are_collected_one_after_another),
        ARENA_TEST(intents_that_were_not_listed_are_resolved),
        ARENA_TEST(reads_that_were_not_listed_are_validated),
        ARENA_TEST(a_scan_keeps_the_rows_before_an_intent),
        ARENA_TEST(a_scan_that_stays_at_an_intent_makes_no_progress),
        ARENA_TEST(only_keys_known_to_be_untouched_are_put),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
