/* What the leader sends, and what a log costs. */
#include <string.h>

#include "kv/raft/script_fixture.h"

static size_t count_entries_in_flight(const Group *group)
{
    size_t count = 0;
    EACH(message, group->in_flight)
        count += (*message)->n_entries;
    return count;
}

static size_t count_snapshots_until_settled(Group *group)
{
    size_t count = 0;
    do {
        group_work(group, 1);
        EACH(message, group->in_flight)
            count += (*message)->snapshot != NULL;
    } while (group_hop(group));
    return count;
}

/* Member 3 lacks entries 3 to 7, which the leader has compacted away. Both are back in reach. */
static void leave_member_behind(Group *group)
{
    group_start(group, "123", "");
    group_isolate(group, 3);
    group_propose(group, 1, 5);
    group_settle(group);
    group_compact(group, 1, 7);
    group_rejoin(group);
}

/* RAFT-11 */
static void followers_commit_without_the_leaders_disk(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_propose(group, 1, 1);
    group_take_work(group, 1);
    group->owners[1].is_stalled = true;
    group_settle(group);
    assert_true(raft_has_work(member(group, 1)));
    group_finish_work(group, 1);
    group_work(group, 1);
    assert_int_equal(applied_at(group, 1), 3);
}

/* RAFT-11 */
static void a_commit_is_announced_on_request(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_propose(group, 1, 1);
    group_settle(group);
    assert_int_equal(group->messages_sent, 4);
    assert_int_equal(applied_at(group, 2), 2);

    for (int i = 0; i < 2; i++) {
        raft_announce_commit(member(group, 1));
        group_settle(group);
        assert_int_equal(applied_at(group, 2), 3);
        assert_int_equal(group->messages_sent, 6);
    }
}

/* RAFT-13 */
static void appends_are_batched_and_pipelined(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    for (size_t batches = 1; batches <= 3; batches++) {
        group_propose(group, 1, 10);
        group_work(group, 1);
        assert_int_equal(group->in_flight.count, batches);
    }
    assert_int_equal(count_entries_in_flight(group), 30);
    group_settle(group);
    assert_int_equal(applied_at(group, 1), 32);
    assert_int_equal(group->messages_sent, 4);
}

/* RAFT-13 */
static void the_bytes_in_flight_are_bounded(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    enum {
        KIB = 1024
    };
    const uint8_t *data = arena_allocate(group->arena, 5 * KIB * KIB);
    RaftPosition position;
    for (int i = 0; i < 12; i++)
        assert_true(raft_propose(member(group, 1), (Bytes){data, 512 * KIB}, NULL, &position));
    assert_true(raft_propose(member(group, 1), (Bytes){data, 5 * KIB * KIB}, NULL, &position));

    group_work(group, 1);
    assert_int_equal(group->in_flight.count, 4);
    assert_int_equal(count_entries_in_flight(group), 8);

    group_deliver(group, group_intercept(group, 0));
    group_work(group, 2);
    group_deliver(group, group_intercept(group, 3));
    group_work(group, 1);
    assert_int_equal(count_entries_in_flight(group), 8);
    group_settle(group);
    assert_int_equal(applied_at(group, 1), position.index);
}

/* RAFT-14 */
static void a_long_mismatch_is_found_with_one_refusal(void **state)
{
    Group *group = *state;
    group_strand_leader(group, 500);
    group_propose(group, 2, 300);
    group_settle(group);
    raft_transfer(member(group, 2), 3);
    group_settle(group);

    group_rejoin(group);
    for (int hops = 0; hops < 4; hops++)
        group_hop(group);
    assert_true(raft_is_caught_up(member(group, 3), 1));
}

/* RAFT-14 */
static void a_gap_is_filled_once(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    for (int i = 0; i < 10; i++) {
        group_propose(group, 1, 1);
        group_work(group, 1);
    }
    group_intercept(group, 0);
    group_hop(group);
    group_work(group, 2);
    assert_int_equal(group->in_flight.count, 9);
    for (int i = 0; i < 9; i++) {
        group_deliver(group, group_intercept(group, 0));
        group_work(group, 1);
    }
    assert_int_equal(count_entries_in_flight(group), 10);
}

/* RAFT-14 */
static void losses_are_retried_at_once_but_not_without_end(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    group_cut_off(group, 2);
    for (int i = 0; i < 100; i++) {
        raft_note_loss(member(group, 1), 2);
        group_propose(group, 1, 1);
        group_work(group, 1);
    }
    assert_int_equal(group->in_flight.count, 4);
    assert_int_equal(count_entries_in_flight(group), 0);
}

/* How many messages the leader sends in so many ticks, if a notice of loss follows each. */
static uint64_t count_sent_to_dead_member(Group *group, int ticks)
{
    uint64_t count = 0;
    for (int tick = 0; tick < ticks; tick++) {
        raft_tick(member(group, 1));
        for (group_work(group, 1); group->in_flight.count > 0; group_work(group, 1)) {
            group_intercept(group, 0);
            raft_note_loss(member(group, 1), 2);
            count++;
        }
    }
    return count;
}

/* RAFT-31, RAFT-32 */
static void a_silent_member_gets_only_heartbeats(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    raft_note_loss(member(group, 1), 2);
    assert_int_equal(count_sent_to_dead_member(group, 1), 4);
    assert_int_equal(count_sent_to_dead_member(group, 9), 3);

    group_run(group, 3);
    group_propose(group, 1, 1);
    assert_int_equal(count_sent_to_dead_member(group, 1), 4 + 1);
}

/* RAFT-32 */
static void a_member_that_returns_catches_up_without_a_tick(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    uint64_t applied = applied_at(group, 1);
    group_propose(group, 1, 1);
    count_sent_to_dead_member(group, 1);
    raft_note_return(member(group, 1), 2);
    group_settle(group);
    assert_int_equal(applied_at(group, 1), applied + 1);
}

/* RAFT-15 */
static void a_member_that_was_paused_gets_one_snapshot(void **state)
{
    Group *group = *state;
    leave_member_behind(group);
    group->owners[3].is_stalled = true;
    group_run(group, 30);
    group_work(group, 3);

    for (size_t replies = group->in_flight.count; replies > 0; replies--) {
        group_deliver(group, group_intercept(group, 0));
        group_work(group, 1);
    }
    group->owners[3].is_stalled = false;
    assert_int_equal(count_snapshots_until_settled(group), 1);
    assert_int_equal(applied_at(group, 3), 7);
}

/* RAFT-15 */
static void a_lost_snapshot_is_sent_again(void **state)
{
    Group *group = *state;
    leave_member_behind(group);
    group_hop(group);
    group_hop(group);
    group_work(group, 1);
    assert_non_null(group_intercept(group, group->in_flight.count - 1)->snapshot);
    assert_int_equal(count_snapshots_until_settled(group), 0);

    for (int tick = 0; tick < 3; tick++)
        raft_tick(member(group, 1));
    assert_int_equal(count_snapshots_until_settled(group), 1);
    assert_int_equal(applied_at(group, 3), 7);
}

/* RAFT-16 */
static void a_snapshot_does_not_replace_a_log_that_leads_up_to_it(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_propose(group, 1, 1);
    group_settle(group);
    RaftMessage late = RAFT_MESSAGE__INIT;
    late.snapshot = raft_applied_snapshot(member(group, 1), group->arena);
    late.from = 1;
    late.to = 3;
    late.term = late.index_term = 2;
    late.index = late.commit = 3;
    group_propose(group, 1, 2);
    group_settle(group);

    group->owners[3].disk.applied = 2;
    group_crash(group, 3);
    group_restart(group, 3);
    group_deliver(group, &late);
    group_settle(group);
    assert_int_equal(applied_at(group, 3), 3);
    assert_int_equal(disk_last_index(&group->owners[3].disk), 5);
}

/* RAFT-30 */
static void compaction_frees_the_entries(void **state)
{
    Group *group = *state;
    group_start(group, "1", "");
    size_t idle_bytes = heap_live_bytes(group->heap);
    group_propose(group, 1, 10000);
    group_settle(group);
    assert_true(heap_live_bytes(group->heap) > idle_bytes + 10000 * strlen("command"));
    group_compact(group, 1, raft_shared_index(member(group, 1)));
    assert_true(heap_live_bytes(group->heap) <= idle_bytes);
}

/* RAFT-30 */
static void the_shared_index_waits_only_for_reachable_members(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_cut_off(group, 3);
    group_propose(group, 1, 5);
    group_settle(group);
    assert_int_equal(raft_shared_index(member(group, 1)), 2);
    group_inform_all(group);
    assert_int_equal(raft_shared_index(member(group, 1)), 7);
}

/* RAFT-30 */
static void compaction_does_not_move_the_base_to_a_snapshot_that_is_not_installed(void **state)
{
    Group *group = *state;
    leave_member_behind(group);
    for (int hops = 0; hops < 3; hops++)
        group_hop(group);
    assert_int_equal(raft_compact(member(group, 3), 2).index, 1);
    group_work(group, 3);
    assert_int_equal(raft_compact(member(group, 3), 2).index, 7);
}

/* RAFT-8 */
static void an_acknowledgement_does_not_pass_to_the_next_leader(void **state)
{
    Group *group = *state;
    group_start(group, "12345", "");
    group->owners[5].is_stalled = true;
    group_cut(group, "1", "234");
    group_propose(group, 1, 3);
    group_settle(group);

    /* Member 5 still owes the old leader word of entries 3 to 5 when the new one's 3 arrives. */
    group_isolate(group, 1);
    group_elect(group, 2);
    group_settle(group);
    group_take_work(group, 5);
    const RaftMessage *reply = LAST(group->owners[5].work.messages);
    assert_int_equal(reply->to, 2);
    assert_int_equal(reply->index, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(followers_commit_without_the_leaders_disk),
        GROUP_TEST(a_commit_is_announced_on_request),
        GROUP_TEST(appends_are_batched_and_pipelined),
        GROUP_TEST(the_bytes_in_flight_are_bounded),
        GROUP_TEST(a_long_mismatch_is_found_with_one_refusal),
        GROUP_TEST(a_gap_is_filled_once),
        GROUP_TEST(losses_are_retried_at_once_but_not_without_end),
        GROUP_TEST(a_silent_member_gets_only_heartbeats),
        GROUP_TEST(a_member_that_returns_catches_up_without_a_tick),
        GROUP_TEST(a_member_that_was_paused_gets_one_snapshot),
        GROUP_TEST(a_lost_snapshot_is_sent_again),
        GROUP_TEST(a_snapshot_does_not_replace_a_log_that_leads_up_to_it),
        GROUP_TEST(compaction_frees_the_entries),
        GROUP_TEST(the_shared_index_waits_only_for_reachable_members),
        GROUP_TEST(compaction_does_not_move_the_base_to_a_snapshot_that_is_not_installed),
        GROUP_TEST(an_acknowledgement_does_not_pass_to_the_next_leader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
