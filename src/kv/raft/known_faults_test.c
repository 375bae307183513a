/* A script for each of ten faults that seeded partitions and crashes found in libraft 0.15. */
#include "kv/raft/script_fixture.h"

/* Fault 1. RAFT-8 */
static void a_follower_acknowledges_only_what_matched(void **state)
{
    Group *group = *state;
    group_strand_leader(group, 3);
    group_crash(group, 3);
    group_propose(group, 2, 2);
    group_settle(group);

    /* Both logs end at 5, but the probe shows only that they agree up to 2. */
    group_rejoin(group);
    group_hop(group);
    group_hop(group);
    group_work(group, 2);
    assert_int_equal(applied_at(group, 2), 3);
    assert_false(raft_is_caught_up(member(group, 2), 1));

    group_settle(group);
    assert_int_equal(applied_at(group, 2), 5);
}

/* Fault 2. RAFT-9 */
static void a_follower_does_not_commit_its_stale_suffix(void **state)
{
    Group *group = *state;
    group_strand_leader(group, 3);
    group_propose(group, 2, 2);
    group_settle(group);

    group_rejoin(group);
    group_hop(group);
    group_work(group, 1);
    assert_int_equal(raft_leader(member(group, 1)), 2);
    assert_int_equal(applied_at(group, 1), 2);

    group_settle(group);
    assert_int_equal(applied_at(group, 1), 5);
}

/* Fault 3, which is figure 8 of the Raft paper. RAFT-10 */
static void an_entry_of_an_older_term_does_not_commit_by_count(void **state)
{
    Group *group = *state;
    group->window_bytes = 1;
    group_start(group, "123", "");

    /* Members 1 and 2 each get an entry 3 of their own. */
    group_isolate(group, 1);
    group_propose(group, 1, 1);
    group_elect(group, 2);
    group_cut_off(group, 2);
    group_settle(group);
    group_crash(group, 1);
    group_crash(group, 2);

    group_restart(group, 1);
    group_rejoin(group);
    group_settle(group);
    raft_campaign(member(group, 1));
    group_settle(group);
    group_elect(group, 1);
    while (disk_last_index(&group->owners[3].disk) < 3)
        assert_true(group_hop(group));
    group_cut_off(group, 1);
    group_settle(group);
    assert_int_equal(disk_last_index(&group->owners[3].disk), 3);
    assert_int_equal(applied_at(group, 1), 2);

    /* A majority held that entry, and still it is overwritten. */
    group_crash(group, 1);
    group_restart(group, 2);
    group_rejoin(group);
    group_run(group, 60);
    assert_int_equal(group->commits.items[3].position.term, 3);
}

/* Fault 4. RAFT-11 */
static void commits_keep_up_with_a_steady_load(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    for (uint64_t last = 3; last < 100; last++) {
        group_propose(group, 1, 1);
        group_hop(group);
        assert_true(applied_at(group, 1) >= last - 2);
    }
}

/* Fault 5. RAFT-12 */
static void a_late_write_does_not_count_for_the_entries_that_replaced_it(void **state)
{
    Group *group = *state;
    group_strand_leader(group, 0);
    group_propose(group, 1, 3);
    group_take_work(group, 1);
    group->owners[1].is_stalled = true;
    group_settle(group);

    /* While member 1 writes its own entries 3 to 5, the new leader's entry 3 reaches it. */
    RaftEntry *entry = group->owners[2].disk.entries.items[1].entry;
    RaftMessage append = RAFT_MESSAGE__INIT;
    append.from = 2;
    append.to = 1;
    append.term = 3;
    append.index = 2;
    append.index_term = 2;
    append.entries = &entry;
    append.n_entries = 1;
    raft_step(member(group, 1), &append);
    group_finish_work(group, 1);
    assert_int_equal(group->in_flight.count, 0);

    group_take_work(group, 1);
    const RaftWork *work = &group->owners[1].work;
    assert_int_equal(work->entries.count, 1);
    assert_int_equal(work->entries.items[0]->term, 3);
    assert_int_equal(work->messages.items[0]->index, 3);
}

/* Fault 5. RAFT-12 */
static void a_late_write_does_not_count_for_a_later_vote(void **state)
{
    Group *group = *state;
    group_found(group, "1", "2");
    raft_campaign(member(group, 1));
    group_take_work(group, 1);
    raft_campaign(member(group, 1));
    assert_int_equal(raft_term(member(group, 1)), 3);
    group_finish_work(group, 1);
    assert_false(raft_is_leader(member(group, 1)));

    group_work(group, 1);
    assert_true(raft_is_serving(member(group, 1)));
}

/* Fault 6. RAFT-16 */
static void a_snapshot_is_installed_before_it_is_acknowledged(void **state)
{
    Group *group = *state;
    group_strand_leader(group, 10);
    group_propose(group, 2, 2);
    group_settle(group);
    group_compact(group, 2, 5);

    /* The snapshot finds a longer log, and an owner that is busy. */
    group_rejoin(group);
    group_hop(group);
    group_hop(group);
    group_take_work(group, 1);
    group->owners[1].is_stalled = true;
    group_settle(group);
    group_finish_work(group, 1);
    group_settle(group);
    assert_false(raft_is_caught_up(member(group, 2), 1));

    group_take_work(group, 1);
    assert_non_null(group->owners[1].work.snapshot);
    group_crash_in_work(group, 1, 0);
    group_restart(group, 1);
    group->owners[1].is_stalled = false;
    group_inform_all(group);
    group_settle(group);
    assert_true(raft_is_caught_up(member(group, 2), 1));
    assert_int_equal(group->owners[1].snapshots_installed, 1);
    assert_int_equal(disk_last_index(&group->owners[1].disk), 5);
}

/* Fault 7. RAFT-18 */
static void a_change_is_rolled_back_to_members_that_were_compacted(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_change(group, 1, "123", "4");
    group_settle(group);
    group_add(group, 4, 1);
    group_compact(group, 1, 3);

    group_isolate(group, 1);
    group_change(group, 1, "12", "");
    group_elect(group, 2);
    group_settle(group);
    group_rejoin(group);
    group_settle(group);

    /* Member 1 can lead only if 3 is a voter again, and 4 follows only if it is still a learner. */
    group_isolate(group, 2);
    group_elect(group, 1);
    group_settle(group);
    group_run(group, 1);
    assert_int_equal(applied_at(group, 4), 5);
}

/* Fault 8. RAFT-17 */
static void a_probe_below_a_followers_snapshot_is_answered(void **state)
{
    Group *group = *state;
    group_start(group, "1", "");
    group_isolate(group, 2);
    group_change(group, 1, "1", "2");
    group_propose(group, 1, 10);
    group_settle(group);

    group_add(group, 2, 1);
    group_rejoin(group);
    group_hop(group);
    group_hop(group);
    assert_true(raft_is_caught_up(member(group, 1), 2));
    group_settle(group);
    assert_int_equal(group->owners[2].snapshots_installed, 0);
}

/* Fault 9. RAFT-19 */
static void a_learner_that_missed_its_promotion_votes(void **state)
{
    Group *group = *state;
    group_start(group, "12", "3");
    group_isolate(group, 3);
    group_change(group, 1, "123", "");
    group_settle(group);
    assert_int_equal(applied_at(group, 1), 3);

    group_crash(group, 1);
    group_rejoin(group);
    group_run(group, 20);
    assert_true(raft_is_serving(member(group, 2)));
}

/* Fault 9. RAFT-20 */
static void a_leader_that_removed_itself_does_not_block_elections(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    group_isolate(group, 1);
    group_change(group, 1, "2", "");
    group_run(group, 30);
    assert_false(raft_is_leader(member(group, 1)));

    /* Member 2 needs the vote of 1, whose log is longer. */
    group_rejoin(group);
    group_run(group, 40);
    assert_true(raft_is_serving(member(group, 2)));
    assert_int_equal(group->members->n_voters, 1);
}

/* Fault 10. RAFT-3 */
static void a_refused_pre_vote_reveals_the_higher_term(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_crash(group, 3);
    group_propose(group, 1, 1);
    group_settle(group);
    group_crash(group, 1);

    /* Member 2 has the better log, and member 3 the later term. */
    group->owners[3].disk.vote = (RaftVote){.term = 50, .candidate = 3};
    group_restart(group, 3);
    group_inform_all(group);
    group_run(group, 40);
    assert_true(raft_is_serving(member(group, 2)));
    assert_int_equal(raft_term(member(group, 2)), 51);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_follower_acknowledges_only_what_matched),
        GROUP_TEST(a_follower_does_not_commit_its_stale_suffix),
        GROUP_TEST(an_entry_of_an_older_term_does_not_commit_by_count),
        GROUP_TEST(commits_keep_up_with_a_steady_load),
        GROUP_TEST(a_late_write_does_not_count_for_the_entries_that_replaced_it),
        GROUP_TEST(a_late_write_does_not_count_for_a_later_vote),
        GROUP_TEST(a_snapshot_is_installed_before_it_is_acknowledged),
        GROUP_TEST(a_change_is_rolled_back_to_members_that_were_compacted),
        GROUP_TEST(a_probe_below_a_followers_snapshot_is_answered),
        GROUP_TEST(a_learner_that_missed_its_promotion_votes),
        GROUP_TEST(a_leader_that_removed_itself_does_not_block_elections),
        GROUP_TEST(a_refused_pre_vote_reveals_the_higher_term),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
