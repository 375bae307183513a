/* What it takes to tell that a node is at rest. */
#include "kv/txn/kv_fixture.h"

#include "kv/range/replica.h"
#include "kv/txn/kv_parts.h"

enum {
    KEYS = 200,
    NODES = 3,
};

static void split_before_even_keys(const KvSite *site)
{
    for (size_t number = 0; number < KEYS; number += 2)
        site_split(site, number);
}

static void split_once(const KvSite *site)
{
    site_split(site, 1);
}

/* At rest, early in a round. */
static KvRig *rig_of_many_ranges(Arena *arena)
{
    KvRig *rig = kv_rig_start(arena, 1, NODES, FAULTS_NONE, KEYS);
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_run(rig, 1, split_before_even_keys);
    kv_rig_settle(rig);
    const Liveness *liveness = rig->kvs[1]->liveness;
    for (uint64_t round = liveness_round(liveness); round == liveness_round(liveness);)
        kv_rig_wait(rig, 10 * MILLISECONDS);
    kv_rig_settle(rig);
    return rig;
}

/* REPLICA-10 */
static void a_split_has_only_the_ranges_that_it_touched_tested(void **state)
{
    KvRig *rig = rig_of_many_ranges(*state);
    const Ranges *ranges = rig->kvs[1]->ranges;
    assert_true(ranges->by_id.entries.count > KEYS / 2);
    uint64_t before = ranges->rest_test_count;
    kv_rig_run(rig, 1, split_once);
    kv_rig_settle(rig);
    assert_in_range(ranges->rest_test_count - before, 2, 10);
    kv_rig_stop(rig);
}

/* REPLICA-10: a mistake of this kind must not go unseen. */
static void a_replica_that_is_woken_and_given_no_turn_is_not_at_rest(void **state)
{
    KvRig *rig = rig_of_many_ranges(*state);
    Replica *replica = replica_holding(rig->kvs[1]->ranges, numbered_key(*state, KEYS / 2));
    raft_wake(replica_raft(replica));
    assert_false(kv_is_at_rest(rig->kvs[1]));
    kv_rig_run(rig, 1, write_every_key);
    kv_rig_stop(rig);
}

/* REPLICA-10 */
static void a_range_that_the_knob_makes_too_big_is_not_at_rest(void **state)
{
    KvRig *rig = rig_of_many_ranges(*state);
    simulator_set_knob(rig->simulator, KNOB_RANGE_BYTES, 1);
    assert_false(kv_is_at_rest(rig->kvs[1]));
    simulator_set_knob(rig->simulator, KNOB_RANGE_BYTES, 1 << 20);
    assert_true(kv_is_at_rest(rig->kvs[1]));
    kv_rig_stop(rig);
}

/* REPLICA-10 */
static void each_round_has_every_replica_tested(void **state)
{
    KvRig *rig = rig_of_many_ranges(*state);
    const Ranges *ranges = rig->kvs[1]->ranges;
    uint64_t before = ranges->rest_test_count;
    kv_rig_wait(rig, 1 * SECONDS);
    kv_rig_settle(rig);
    assert_true(ranges->rest_test_count - before >= ranges->by_id.entries.count);
    kv_rig_stop(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_split_has_only_the_ranges_that_it_touched_tested),
        ARENA_TEST(a_replica_that_is_woken_and_given_no_turn_is_not_at_rest),
        ARENA_TEST(a_range_that_the_knob_makes_too_big_is_not_at_rest),
        ARENA_TEST(each_round_has_every_replica_tested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
