#include "kv/raft/script_fixture.h"

/* RAFT-25 */
static void one_message_to_each_member_quietens_a_group(void **state)
{
    Group *group = *state;
    group_start(group, "123", "4");
    group_propose(group, 1, 1);
    group_settle(group);
    EACH_OWNER(owner, group)
        assert_true(!owner->raft || !raft_is_quiet(owner->raft));

    group->messages_sent = 0;
    group_run(group, 1);
    assert_true(group_is_quiet(group));
    assert_int_equal(group->messages_sent, 3);
    assert_int_equal(applied_at(group, 4), 3);
}

/* RAFT-25, RAFT-27 */
static void a_member_that_is_behind_keeps_the_leader_awake_while_in_reach(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_crash(group, 3);
    group_propose(group, 1, 1);
    group_run(group, 50);
    assert_false(raft_is_quiet(member(group, 1)));

    group_inform_all(group);
    group_run(group, 1);
    raft_note_loss(member(group, 1), 3);
    assert_true(group_is_quiet(group));

    group_restart(group, 3);
    group_inform_all(group);
    group_settle(group);
    assert_int_equal(applied_at(group, 3), 3);
    group_run(group, 1);
    assert_true(group_is_quiet(group));
}

/* RAFT-26 */
static void a_round_leaves_a_group_quiet(void **state)
{
    Group *group = *state;
    group_start(group, "123", "4");
    for (int i = 0; i < 10; i++) {
        uint64_t round = group_read(group, 1);
        assert_false(raft_is_quiet(member(group, 1)));
        group_run(group, 1);
        assert_int_equal(raft_confirmed_round(member(group, 1)), round);
        assert_true(group_is_quiet(group));
    }
    assert_int_equal(group->messages_sent, 10 * 4);
}

/* RAFT-26 */
static void a_round_that_is_lost_without_notice_is_repeated(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    uint64_t round = group_read(group, 1);
    group_work(group, 1);
    group->in_flight.count = 0;
    group_run(group, 3);
    assert_int_equal(raft_confirmed_round(member(group, 1)), round);
    assert_true(group_is_quiet(group));
}

/* RAFT-27 */
static void a_follower_that_wakes_is_quietened_with_no_election(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    raft_note_loss(member(group, 2), 3);
    assert_true(group_is_quiet(group));
    raft_note_loss(member(group, 2), 1);
    raft_wake(member(group, 3));
    assert_false(raft_is_quiet(member(group, 2)) || raft_is_quiet(member(group, 3)));
    group_settle(group);
    group_run(group, 1);
    assert_true(group_is_quiet(group));
    assert_int_equal(raft_term(member(group, 2)), 2);
}

/* RAFT-27 */
static void a_quiet_group_replaces_a_dead_leader(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_crash(group, 1);
    raft_set_reachable(member(group, 2), 1, false);
    group_run(group, 60);
    assert_true(raft_is_serving(member(group, 2)) || raft_is_serving(member(group, 3)));
}

/* RAFT-27 */
static void followers_do_not_uphold_a_leader_that_has_restarted(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_crash(group, 1);
    group_restart(group, 1);
    group_elect(group, 1);
}

/* RAFT-27 */
static void a_follower_stays_awake_under_a_leader_that_seems_unreachable(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    raft_set_reachable(member(group, 2), 1, false);
    group_run(group, 3);
    assert_true(raft_is_quiet(member(group, 1)));
    assert_false(raft_is_quiet(member(group, 2)));
    group_run(group, 100);
    assert_true(group_is_quiet(group));
    assert_true(raft_is_serving(member(group, 1)));
}

/* RAFT-28 */
static void a_minority_goes_quiet_until_the_others_return(void **state)
{
    Group *group = *state;
    group_start(group, "12345", "6");
    for (RaftId id = 3; id <= 5; id++)
        group_crash(group, id);
    group_inform_all(group);
    group_run(group, 150);
    assert_true(group_is_quiet(group));
    assert_false(raft_is_leader(member(group, 1)));
    assert_int_equal(raft_term(member(group, 1)), 2);

    group_restart(group, 3);
    group_inform_all(group);
    group_run(group, 60);
    assert_true(group_is_quiet(group));
    assert_int_equal(applied_at(group, 6), 3);
}

/* RAFT-28 */
static void a_learner_that_loses_its_leader_rouses_the_voters(void **state)
{
    Group *group = *state;
    group_start(group, "12", "3");
    group_cut(group, "1", "3");
    group_change(group, 1, "123", "");
    group_settle(group);

    /* Member 3 has missed its promotion, and upholds the leader for as long as 2 keeps trying. */
    group_crash(group, 1);
    group_inform(group, 2, 1);
    group->owners[3].is_stalled = true;
    for (int i = 0; i < 80; i++) {
        raft_tick(member(group, 2));
        group_settle(group);
    }
    assert_true(raft_is_quiet(member(group, 2)));

    group->owners[3].is_stalled = false;
    group_run(group, 40);
    assert_true(raft_is_serving(member(group, 2)));
}

/* RAFT-27 */
static void a_candidate_with_a_worse_log_wakes_one_that_has_given_up(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_cut(group, "1", "3");
    group_propose(group, 1, 1);
    group_settle(group);
    group_crash(group, 1);
    group_inform(group, 2, 1);
    for (int i = 0; i < 80; i++) {
        raft_tick(member(group, 2));
        group_settle(group);
    }
    assert_true(raft_is_quiet(member(group, 2)));

    group_run(group, 40);
    assert_true(raft_is_serving(member(group, 2)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(one_message_to_each_member_quietens_a_group),
        GROUP_TEST(a_member_that_is_behind_keeps_the_leader_awake_while_in_reach),
        GROUP_TEST(a_round_leaves_a_group_quiet),
        GROUP_TEST(a_round_that_is_lost_without_notice_is_repeated),
        GROUP_TEST(a_follower_that_wakes_is_quietened_with_no_election),
        GROUP_TEST(a_quiet_group_replaces_a_dead_leader),
        GROUP_TEST(followers_do_not_uphold_a_leader_that_has_restarted),
        GROUP_TEST(a_follower_stays_awake_under_a_leader_that_seems_unreachable),
        GROUP_TEST(a_minority_goes_quiet_until_the_others_return),
        GROUP_TEST(a_learner_that_loses_its_leader_rouses_the_voters),
        GROUP_TEST(a_candidate_with_a_worse_log_wakes_one_that_has_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
