/* Who leads: elections, transfers, changes of members, and confirmations. */
#include "kv/raft/script_fixture.h"

/* RAFT-5 */
static void a_newborn_group_elects_in_one_round_trip(void **state)
{
    Group *group = *state;
    group_found(group, "123", "");
    raft_campaign(member(group, 2));
    group_hop(group);
    group_hop(group);
    assert_true(raft_is_leader(member(group, 2)));
    assert_false(raft_is_serving(member(group, 2)));
    group_settle(group);
    assert_true(raft_is_serving(member(group, 2)));
}

/* RAFT-5 */
static void a_candidate_asks_again_when_a_voter_comes_to_exist(void **state)
{
    Group *group = *state;
    group_found(group, "123", "");
    group_destroy_member(group, 2);
    group_destroy_member(group, 3);
    raft_campaign(member(group, 1));
    group_settle(group);

    group_add(group, 2, 1);
    raft_note_loss(member(group, 1), 2);
    group_settle(group);
    assert_true(raft_is_serving(member(group, 1)));
}

/* RAFT-5 */
static void a_lone_voter_needs_no_tick(void **state)
{
    Group *group = *state;
    group_found(group, "1", "");
    for (int life = 0; life < 2; life++) {
        raft_campaign(member(group, 1));
        group_work(group, 1);
        group_propose(group, 1, 1);
        uint64_t round = group_read(group, 1);
        group_work(group, 1);
        assert_int_equal(applied_at(group, 1), 3 + 2 * life);
        assert_int_equal(raft_confirmed_round(member(group, 1)), round);
        group_crash(group, 1);
        group_restart(group, 1);
    }
}

/* RAFT-12 */
static void a_slow_disk_does_not_restart_an_election(void **state)
{
    Group *group = *state;
    group_found(group, "1", "");
    raft_campaign(member(group, 1));
    group_take_work(group, 1);
    for (int i = 0; i < 100; i++)
        raft_tick(member(group, 1));
    group_finish_work(group, 1);
    assert_true(raft_is_leader(member(group, 1)));
}

/* RAFT-1 */
static void a_vote_outlasts_a_crash(void **state)
{
    Group *group = *state;
    group_found(group, "123", "");
    group_cut(group, "1", "2");
    group_elect(group, 1);
    group_crash(group, 1);
    group_crash(group, 3);
    group_restart(group, 3);
    raft_campaign(member(group, 2));
    group_settle(group);
    assert_int_equal(raft_term(member(group, 2)), 2);
    assert_false(raft_is_leader(member(group, 2)));
}

/* RAFT-2 */
static void a_member_that_misses_the_leader_deposes_nobody(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_cut(group, "1", "3");
    group_inform_all(group);
    group_run(group, 200);
    assert_true(group_is_quiet(group));

    group_rejoin(group);
    raft_campaign(member(group, 3));
    group_run(group, 2);
    assert_true(raft_is_serving(member(group, 1)));
    assert_int_equal(raft_leader(member(group, 3)), 1);
    assert_int_equal(raft_term(member(group, 3)), 2);
}

/* RAFT-4, RAFT-22 */
static void a_leader_that_is_cut_off_confirms_nothing_and_steps_down(void **state)
{
    Group *group = *state;
    group_start(group, "12345", "");
    group_cut(group, "12", "345");
    for (RaftId id = 3; id <= 5; id++)
        group_inform(group, id, 1);
    group_elect(group, 3);
    group_settle(group);
    group_propose(group, 3, 1);
    group_settle(group);

    assert_true(raft_is_serving(member(group, 1)));
    group_read(group, 1);
    group_run(group, 20);
    assert_true(raft_is_leader(member(group, 1)));
    group_run(group, 1);
    assert_false(raft_is_leader(member(group, 1)));
    assert_int_equal(raft_confirmed_round(member(group, 1)), 0);
}

/* RAFT-22 */
static void a_round_waits_until_its_read_index_is_applied(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_propose(group, 1, 1);
    group_hop(group);
    group_hop(group);

    uint64_t round = group_read(group, 1);
    group_take_work(group, 1);
    group->owners[1].is_stalled = true;
    group_settle(group);
    assert_int_equal(applied_at(group, 1), 2);
    assert_int_equal(raft_confirmed_round(member(group, 1)), 0);
    group_finish_work(group, 1);
    assert_int_equal(raft_confirmed_round(member(group, 1)), round);
}

/* RAFT-23 */
static void requests_share_a_round_until_it_begins(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    uint64_t first = group_read(group, 1);
    assert_int_equal(group_read(group, 1), first);
    group_hop(group);
    uint64_t second = group_read(group, 1);
    assert_true(second > first);
    group_hop(group);
    assert_int_equal(raft_confirmed_round(member(group, 1)), first);
    group_hop(group);
    assert_int_equal(raft_confirmed_round(member(group, 1)), second);
}

/* RAFT-24 */
static void a_later_term_does_not_confirm_an_earlier_round(void **state)
{
    Group *group = *state;
    group_strand_leader(group, 0);
    group_read(group, 1);
    group_settle(group);
    group_rejoin(group);
    group_settle(group);
    raft_transfer(member(group, 2), 1);
    group_settle(group);
    group_run(group, 5);
    assert_true(raft_is_serving(member(group, 1)));
    assert_int_equal(raft_confirmed_round(member(group, 1)), 0);
}

/* RAFT-22: rounds are numbered afresh after a restart. */
static void an_append_from_an_earlier_life_confirms_nothing(void **state)
{
    Group *group = *state;
    group_start(group, "12", "");
    group_read(group, 1);
    group_work(group, 1);
    RaftMessage *old_round = group_intercept(group, 0);
    group_crash(group, 1);
    group_restart(group, 1);
    group_elect(group, 1);
    group_settle(group);

    group_deliver(group, old_round);
    group_work(group, 2);
    RaftMessage *old_reply = group_intercept(group, 0);
    assert_int_equal(group_read(group, 1), old_round->round);
    group_work(group, 1);
    group_deliver(group, old_reply);
    assert_int_equal(raft_confirmed_round(member(group, 1)), 0);
}

/* RAFT-6 */
static void a_transfer_brings_the_successor_up_to_date_with_no_tick(void **state)
{
    Group *group = *state;
    group_start(group, "12345", "6");
    raft_transfer(member(group, 1), 6);
    group_propose(group, 1, 3);
    raft_transfer(member(group, 1), 3);
    assert_false(raft_is_serving(member(group, 1)));

    /* Without the old leader's vote, it takes those of two members that still uphold it. */
    while (raft_term(member(group, 3)) == 2)
        assert_true(group_hop(group));
    group_cut_off(group, 1);
    group_settle(group);
    assert_true(raft_is_serving(member(group, 3)));
    assert_int_equal(applied_at(group, 3), 6);
}

/* RAFT-6 */
static void a_transfer_to_a_dead_voter_is_given_up(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_crash(group, 3);
    raft_transfer(member(group, 1), 3);
    group_run(group, 9);
    assert_false(raft_is_serving(member(group, 1)));
    group_run(group, 1);
    assert_true(raft_is_serving(member(group, 1)));
}

/* RAFT-18 */
static void a_change_counts_at_once_and_holds_up_the_next(void **state)
{
    Group *group = *state;
    group_start(group, "1", "2");
    group_cut_off(group, 2);
    group_propose(group, 1, 1);
    group_settle(group);
    assert_int_equal(applied_at(group, 1), 3);

    group_change(group, 1, "12", "");
    group_settle(group);
    assert_int_equal(applied_at(group, 1), 3);
    RaftPosition position;
    const RaftMembers *next = members_of(group->arena, "12", "3");
    assert_false(raft_propose(member(group, 1), (Bytes){0}, next, &position));

    group_rejoin(group);
    group_settle(group);
    assert_true(raft_propose(member(group, 1), (Bytes){0}, next, &position));
}

/* RAFT-20 */
static void a_leader_that_removes_itself_hands_over(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_change(group, 1, "23", "");
    assert_false(raft_is_serving(member(group, 1)));
    while (applied_at(group, 1) < 3)
        assert_true(group_hop(group));
    group_destroy_member(group, 1);
    group_settle(group);
    assert_true(raft_is_serving(member(group, 2)));
}

/* RAFT-21 */
static void a_member_hears_of_its_removal(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_change(group, 1, "12", "");
    group_settle(group);
    assert_int_equal(group->owners[3].disk.members->n_voters, 2);
    group_propose(group, 1, 1);
    group_run(group, 20);
    assert_int_equal(disk_last_index(&group->owners[3].disk), 3);
    assert_true(group_is_quiet(group));
}

/* RAFT-21 */
static void a_member_that_missed_its_removal_disturbs_nobody(void **state)
{
    Group *group = *state;
    group_start(group, "123", "");
    group_isolate(group, 3);
    group_change(group, 1, "12", "");
    group_run(group, 2);
    group_rejoin(group);

    uint64_t messages_before = group->messages_sent;
    for (int i = 0; i < 80; i++) {
        group_run(group, 1);
        assert_true(raft_is_quiet(member(group, 1)) && raft_is_quiet(member(group, 2)));
    }
    assert_true(group->messages_sent > messages_before);
    assert_true(group_is_quiet(group));
    assert_int_equal(raft_term(member(group, 1)), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(a_newborn_group_elects_in_one_round_trip),
        GROUP_TEST(a_candidate_asks_again_when_a_voter_comes_to_exist),
        GROUP_TEST(a_lone_voter_needs_no_tick),
        GROUP_TEST(a_slow_disk_does_not_restart_an_election),
        GROUP_TEST(a_vote_outlasts_a_crash),
        GROUP_TEST(a_member_that_misses_the_leader_deposes_nobody),
        GROUP_TEST(a_leader_that_is_cut_off_confirms_nothing_and_steps_down),
        GROUP_TEST(a_round_waits_until_its_read_index_is_applied),
        GROUP_TEST(requests_share_a_round_until_it_begins),
        GROUP_TEST(a_later_term_does_not_confirm_an_earlier_round),
        GROUP_TEST(an_append_from_an_earlier_life_confirms_nothing),
        GROUP_TEST(a_transfer_brings_the_successor_up_to_date_with_no_tick),
        GROUP_TEST(a_transfer_to_a_dead_voter_is_given_up),
        GROUP_TEST(a_change_counts_at_once_and_holds_up_the_next),
        GROUP_TEST(a_leader_that_removes_itself_hands_over),
        GROUP_TEST(a_member_hears_of_its_removal),
        GROUP_TEST(a_member_that_missed_its_removal_disturbs_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
