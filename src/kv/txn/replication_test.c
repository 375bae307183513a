/* Ranges while nodes fail. */
#include "kv/txn/kv_fixture.h"

#include "kv/txn/kv_parts.h"
#include "runtime/fiber.h"

enum {
    KEYS = 40,
    MIDDLE = KEYS / 2,
};

static KvRig *written_rig(Arena *arena, uint64_t seed, uint32_t node_count)
{
    KvRig *rig = kv_rig_start(arena, seed, node_count, FAULTS_NONE, KEYS);
    kv_rig_run(rig, 1, write_every_key);
    return rig;
}

/* REPLICA-1 */
static void what_was_acknowledged_survives_a_crash_of_every_node(void **state)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        KvRig *rig = written_rig(*state, seed, 3);
        for (size_t i = 0; i < 3; i++) {
            kv_rig_run(rig, kv_rig_any_node(rig), write_every_key);
            injection_end(kv_rig_inject(rig, FAULT_CRASH, EVERY_NODE));
            kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        }
        kv_rig_stop(rig);
    }
}

static void expect_no_answer_in_time(const KvSite *site)
{
    Nanoseconds start = runtime_now(site->runtime);
    assert_sqlstate(transaction_begin(site->kv, site->arena, &(Transaction *){0}), "08006");
    assert_in_range(runtime_now(site->runtime) - start, 10 * SECONDS, 15 * SECONDS);
    assert_false(kv_is_live(site->kv, 1));
}

/* RANGE-8 LIVE-1 */
static void a_majority_is_needed_and_is_enough(void **state)
{
    KvRig *rig = written_rig(*state, 1, 3);
    Injection *first = kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(1));
    kv_rig_run(rig, 2, write_every_key);
    kv_rig_run(rig, 3, check_every_key);
    kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(2));
    kv_rig_run(rig, 3, expect_no_answer_in_time);
    injection_end(first);
    kv_rig_run(rig, 1, check_every_key);
    kv_rig_stop(rig);
}

/* LIVE-1 */
static void a_one_way_partition_is_down_on_both_sides(void **state)
{
    KvRig *rig = written_rig(*state, 1, 3);
    Fault fault = {FAULT_ONE_WAY, .nodes = ONLY_NODE(1), .peers = ONLY_NODE(2)};
    Injection *cut = simulator_inject(rig->simulator, &fault);
    kv_rig_wait(rig, 6 * SECONDS);
    assert_false(kv_is_live(rig->kvs[1], 2) || kv_is_live(rig->kvs[2], 1));
    assert_true(kv_is_live(rig->kvs[1], 3) && kv_is_live(rig->kvs[2], 3));
    injection_end(cut);
    kv_rig_wait(rig, 2 * SECONDS);
    assert_true(kv_is_live(rig->kvs[1], 2) && kv_is_live(rig->kvs[2], 1));
    kv_rig_stop(rig);
}

/* RANGE-5 RANGE-14 LIVE-2 REPLICA-2 REPLICA-3 REPLICA-7 */
static void dead_nodes_are_replaced_one_by_one(void **state)
{
    KvRig *rig = written_rig(*state, 1, 5);
    kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(2));
    kv_rig_wait(rig, 25 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "replica-seeded"), 0);
    kv_rig_wait(rig, 10 * SECONDS);
    assert_int_equal(kv_rig_replicas(rig, 4).count, FOUNDING_RANGE_COUNT);
    kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(1));
    kv_rig_wait(rig, 35 * SECONDS);
    kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(3));
    simulator_restart(rig->simulator, 5);
    kv_rig_run(rig, 5, check_every_key);

    simulator_repair(rig->simulator, 2);
    kv_rig_wait(rig, 10 * SECONDS);
    assert_int_equal(kv_rig_events(rig, "replica-removed"), FOUNDING_RANGE_COUNT);
    kv_rig_stop(rig);
}

/* RANGE-14 REPLICA-3 */
static void every_disk_can_be_lost_in_turn(void **state)
{
    KvRig *rig = written_rig(*state, 1, 3);
    for (NodeId node = 1; node <= 3; node++) {
        injection_end(kv_rig_inject(rig, FAULT_WIPE, ONLY_NODE(node)));
        kv_rig_run(rig, node, check_every_key);
        kv_rig_wait(rig, 2 * SECONDS);
        kv_rig_settle(rig);
    }
    assert_int_equal(kv_rig_events(rig, "replica-seeded"), 3 * FOUNDING_RANGE_COUNT);
    kv_rig_stop(rig);
}

static void split_and_write(const KvSite *site)
{
    site_split(site, MIDDLE);
    for (size_t i = 0; i < 10; i++)
        write_every_key(site);
}

/* REPLICA-3 REPLICA-4 REPLICA-5 */
static void a_follower_that_missed_a_split_catches_up(void **state)
{
    for (size_t log_entries = 4; log_entries <= 256; log_entries *= 64) {
        KvRig *rig = written_rig(*state, 1, 3);
        simulator_set_knob(rig->simulator, KNOB_LOG_ENTRIES, log_entries);
        Injection *crash = kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(3));
        kv_rig_run(rig, 1, split_and_write);
        injection_end(crash);
        kv_rig_wait(rig, 2 * SECONDS);
        assert_int_equal(kv_rig_events(rig, "snapshot-installed") > 0, log_entries == 4);
        kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(1));
        kv_rig_run(rig, 3, check_every_key);
        kv_rig_stop(rig);
    }
}

/* REPLICA-9: the follower needs a snapshot only if the leader's log is gone. */
static void an_idle_range_keeps_only_a_short_log(void **state)
{
    for (size_t key_count = KEYS; key_count <= 25 * KEYS; key_count *= 25) {
        KvRig *rig = kv_rig_start(*state, 1, 3, FAULTS_NONE, key_count);
        kv_rig_settle(rig);
        Injection *crash = kv_rig_inject(rig, FAULT_CRASH, ONLY_NODE(3));
        kv_rig_run(rig, 1, write_every_key);
        kv_rig_wait(rig, 5 * SECONDS);
        injection_end(crash);
        kv_rig_wait(rig, 2 * SECONDS);
        assert_int_equal(kv_rig_events(rig, "snapshot-installed"), key_count > KEYS);
        kv_rig_run(rig, 3, check_every_key);
        kv_rig_stop(rig);
    }
}

static void try_to_rearrange(const KvSite *site)
{
    Bytes key = numbered_key(site->arena, MIDDLE);
    Error *error = kv_split(site->kv, site->arena, key);
    error = error ? error : kv_move(site->kv, site->arena, key, 4);
    error = error ? error : kv_merge(site->kv, site->arena, key);
    assert_true(!error || error_is(error, SQLSTATE_CONNECTION_FAILURE));
}

/* RANGE-12 RANGE-13 REPLICA-7 */
static void a_fault_at_any_step_of_a_change_loses_nothing(void **state)
{
    static const char *const events[] = {"range-split",      "range-moved",    "replica-seeded",
                                         "members-changing", "range-freezing", "range-merged",
                                         "replica-removed",  "leader-elected"};
    static const FaultKind kinds[] = {FAULT_CRASH, FAULT_PARTITION, FAULT_PAUSE, FAULT_WIPE};
    for (uint64_t seed = 0; seed < 4 * COUNT_OF(events) * COUNT_OF(kinds); seed++) {
        KvRig *rig = written_rig(*state, seed, 5);
        Fault fault = {kinds[seed % COUNT_OF(kinds)],
                       .duration = (Nanoseconds)(1 + kv_rig_below(rig, 8)) * SECONDS};
        EventPattern pattern = {.kind = events[seed / COUNT_OF(kinds) % COUNT_OF(events)]};
        Injection *injection = simulator_inject_when(rig->simulator, &fault, &pattern);
        kv_rig_await(rig, kv_rig_spawn(rig, 5, try_to_rearrange));
        kv_rig_wait(rig, 10 * SECONDS);
        assert_true(injection_has_begun(injection));
        kv_rig_run(rig, kv_rig_any_node(rig), check_every_key);
        kv_rig_run(rig, kv_rig_any_node(rig), write_every_key);
        kv_rig_stop(rig);
    }
}

static void split_and_move(const KvSite *site)
{
    site_split(site, 0);
    site_move(site, 0, 2);
}

static void read_afresh_from_node_2(const KvSite *site)
{
    Arena *arena = site->arena;
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_GET, numbered_key(arena, 0));
    request->view = NEW_MESSAGE(arena, view);
    request->view->timestamp = *(const Timestamp *)site->rig->context;
    RangeBatch batch = RANGE_BATCH__INIT;
    MESSAGE_APPEND(arena, &batch, requests, request);
    RangeBatchResponse *reply = NULL;
    assert_ok(rpc_call(site->runtime, arena, 2, &range_batch_method, &batch, (void **)&reply));
    assert_true(reply->responses[0]->is_refused);
}

/* REPLICA-8 */
static void a_leader_that_was_replaced_serves_no_new_read(void **state)
{
    KvRig *rig = written_rig(*state, 1, 3);
    kv_rig_run(rig, 1, split_and_move);
    kv_rig_run(rig, 2, check_every_key);
    kv_rig_settle(rig);
    Injection *pause = kv_rig_inject(rig, FAULT_PAUSE, ONLY_NODE(2));
    kv_rig_inject(rig, FAULT_PARTITION, ONLY_NODE(2));
    kv_rig_run(rig, 1, write_every_key);
    rig->context = &(Timestamp){liveness_newest(rig->kvs[1]->liveness)};
    injection_end(pause);
    kv_rig_run(rig, 2, read_afresh_from_node_2);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(what_was_acknowledged_survives_a_crash_of_every_node),
        ARENA_TEST(a_majority_is_needed_and_is_enough),
        ARENA_TEST(a_one_way_partition_is_down_on_both_sides),
        ARENA_TEST(dead_nodes_are_replaced_one_by_one),
        ARENA_TEST(every_disk_can_be_lost_in_turn),
        ARENA_TEST(a_follower_that_missed_a_split_catches_up),
        ARENA_TEST(an_idle_range_keeps_only_a_short_log),
        ARENA_TEST(a_fault_at_any_step_of_a_change_loses_nothing),
        ARENA_TEST(a_leader_that_was_replaced_serves_no_new_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
