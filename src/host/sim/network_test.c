#include "host/sim/fault_fixture.h"

#include <string.h>

#define N1 ONLY_NODE(1)
#define N2 ONLY_NODE(2)
#define N3 ONLY_NODE(3)

/* FAULT-10 */
static void delay_slows_a_method_and_what_is_behind_it(void **state)
{
    Lab *lab = lab_start(*state, 1);
    Injection *delay = lab_inject(lab, FAULT_DELAY, N2, N1, .name = "call", .amount = SECONDS);
    assert_ok(lab_await(lab, lab_call(lab, 3, 2, "call", 1)));
    assert_ok(lab_await(lab, lab_call(lab, 1, 2, "other-call", 2)));
    assert_false(injection_has_struck(delay));

    Job *slow = lab_call(lab, 1, 2, "call", 3);
    lab_wait(lab, MILLISECONDS);
    lab_post(lab, 1, 2, 4);
    lab_wait(lab, 990 * MILLISECONDS);
    assert_string_equal(lab_heard(lab, 2), "n3:1? n1:2? ");
    assert_ok(lab_await(lab, slow));
    assert_in_range(simulator_now(lab->simulator), SECONDS, SECONDS + 20 * MILLISECONDS);
    assert_non_null(strstr(lab_heard(lab, 2), "n1:4 "));
    assert_tally(lab, FAULT_DELAY, 1);
    simulator_destroy(lab->simulator);
}

/* FAULT-11, FAULT-4 */
static void held_call_waits_for_an_event_while_others_pass(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        Injection *hold = lab_inject(lab, FAULT_HOLD, N2, .name = "call");
        FieldPattern method = {"method", "post"};
        injection_end_when(hold, &(EventPattern){"message-received", 2, &method, .field_count = 1});
        Job *held = lab_call(lab, 1, 2, "call", 1);
        lab_wait(lab, 60 * SECONDS);
        assert_ok(lab_await(lab, lab_call(lab, 1, 2, "other-call", 2)));
        assert_ok(lab_await(lab, lab_call(lab, 1, 3, "call", 3)));
        lab_post(lab, 1, 2, 4);
        assert_ok(lab_await(lab, held));
        assert_string_equal(lab_heard(lab, 2), "n1:2? n1:4 n1:1? ");
        simulator_destroy(lab->simulator);
    }
}

/* FAULT-11, FAULT-6 */
static void nothing_overtakes_a_held_post(void **state)
{
    Lab *lab = lab_start(*state, 1);
    Injection *hold = lab_inject(lab, FAULT_HOLD, N2, .name = "post");
    lab_post(lab, 1, 2, 1);
    Job *behind = lab_call(lab, 1, 2, "call", 2);
    assert_string_equal(lab_await(lab, behind)->message, "the cluster stalled: nothing can run\n"
                                                         "  n1 task waits for call\n"
                                                         "  hold is in force on n2 for post");
    injection_end(hold);
    assert_ok(lab_await(lab, behind));
    assert_string_equal(lab_heard(lab, 2), "n1:1 n1:2? ");
    simulator_destroy(lab->simulator);
}

/* FAULT-12, FAULT-3 */
static void reset_at_sending_loses_that_frame(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        simulator_inject_when(lab->simulator, &(Fault){FAULT_RESET, .peers = N2},
                              &(EventPattern){.kind = "message-sent"});
        assert_sqlstate(lab_await(lab, lab_call(lab, 1, 2, "call", 1)), "08006");
        assert_ok(lab_await(lab, lab_call(lab, 1, 2, "call", 2)));
        lab_wait(lab, 60 * SECONDS);
        assert_string_equal(lab_heard(lab, 1), "n2! ");
        assert_string_equal(lab_heard(lab, 2), "n1! n1:2? ");
        assert_string_equal(lab_heard(lab, 3), "");
        simulator_destroy(lab->simulator);
    }
}

/* FAULT-13 */
static void lost_reply_follows_a_handler_that_ran(void **state)
{
    Lab *lab = lab_start(*state, 1);
    lab_inject(lab, FAULT_LOST_REPLY, N2, .name = "call");
    assert_ok(lab_await(lab, lab_call(lab, 2, 2, "call", 1)));
    assert_ok(lab_await(lab, lab_call(lab, 2, 3, "call", 2)));
    assert_ok(lab_await(lab, lab_call(lab, 1, 2, "other-call", 3)));
    assert_sqlstate(lab_await(lab, lab_call(lab, 1, 2, "call", 4)), "08006");
    assert_ok(lab_await(lab, lab_call(lab, 1, 2, "call", 5)));
    assert_string_equal(lab_heard(lab, 2), "n2:1? n1:3? n1:4? n1! n1:5? ");
    assert_tally(lab, FAULT_LOST_REPLY, 1);
    simulator_destroy(lab->simulator);
}

static void post_all_ways(Lab *lab, uint32_t number)
{
    lab_post(lab, 1, 2, number);
    lab_post(lab, 2, 1, number);
    lab_post(lab, 2, 3, number);
}

/* FAULT-14 */
static void short_partition_only_delays(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        post_all_ways(lab, 1);
        lab_inject(lab, FAULT_PARTITION, N1, .duration = 900 * MILLISECONDS);
        post_all_ways(lab, 2);
        lab_wait(lab, 899 * MILLISECONDS);
        assert_string_equal(lab_heard(lab, 1), "");
        assert_string_equal(lab_heard(lab, 2), "");
        assert_string_equal(lab_heard(lab, 3), "n2:1 n2:2 ");
        lab_wait(lab, 60 * SECONDS);
        assert_string_equal(lab_heard(lab, 1), "n2:1 n2:2 ");
        assert_string_equal(lab_heard(lab, 2), "n1:1 n1:2 ");
        simulator_destroy(lab->simulator);
    }
}

/* FAULT-14 */
static void long_partition_loses_the_connection_at_both_ends(void **state)
{
    for (uint64_t seed = 1; seed <= LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        lab_inject(lab, FAULT_PARTITION, N2, .peers = N1);
        assert_sqlstate(lab_await(lab, lab_call(lab, 1, 2, "call", 1)), "08006");
        assert_in_range(simulator_now(lab->simulator), SECONDS, 31 * SECONDS);
        lab_wait(lab, 31 * SECONDS);
        assert_string_equal(lab_heard(lab, 2), "n1! ");

        assert_int_equal(simulator_end_faults(lab->simulator, FAULT_PARTITION, EVERY_NODE), 1);
        assert_ok(lab_await(lab, lab_call(lab, 1, 2, "call", 2)));
        assert_string_equal(lab_heard(lab, 2), "n1! n1:2? ");
        simulator_destroy(lab->simulator);
    }
}

/* FAULT-14, FAULT-5 */
static void one_way_partitions_can_overlap(void **state)
{
    Lab *lab = lab_start(*state, 1);
    lab_inject(lab, FAULT_ONE_WAY, N1, .duration = 100 * MILLISECONDS);
    lab_inject(lab, FAULT_ONE_WAY, N1 | N3, N2, .duration = 300 * MILLISECONDS);
    post_all_ways(lab, 1);
    lab_wait(lab, 200 * MILLISECONDS);
    assert_string_equal(lab_heard(lab, 1), "n2:1 ");
    assert_string_equal(lab_heard(lab, 2), "");
    lab_wait(lab, 200 * MILLISECONDS);
    assert_string_equal(lab_heard(lab, 2), "n1:1 ");
    simulator_destroy(lab->simulator);
}

/* FAULT-7 */
static void peers_learn_of_a_crash_late_or_by_sending(void **state)
{
    int silent_count = 0;
    int posthumous_count = 0;
    for (uint64_t seed = 1; seed <= 2 * LAB_SEEDS; seed++) {
        Lab *lab = lab_start(*state, seed);
        lab_post(lab, 2, 1, 1);
        lab_inject(lab, FAULT_CRASH, .nodes = N2);
        lab_wait(lab, SECONDS);
        silent_count += !strstr(lab_heard(lab, 1), "n2!");
        posthumous_count += strstr(lab_heard(lab, 1), "n2:1") != NULL;

        assert_sqlstate(lab_await(lab, lab_call(lab, 1, 2, "call", 2)), "08006");
        assert_in_range(simulator_now(lab->simulator), SECONDS, SECONDS + 5 * MILLISECONDS);
        lab_wait(lab, 15 * SECONDS);
        assert_string_equal(lab_heard(lab, 3), "n2! ");
        simulator_destroy(lab->simulator);
    }
    assert_in_range(silent_count, 10, 40);
    assert_in_range(posthumous_count, 5, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(delay_slows_a_method_and_what_is_behind_it),
        ARENA_TEST(held_call_waits_for_an_event_while_others_pass),
        ARENA_TEST(nothing_overtakes_a_held_post),
        ARENA_TEST(reset_at_sending_loses_that_frame),
        ARENA_TEST(lost_reply_follows_a_handler_that_ran),
        ARENA_TEST(short_partition_only_delays),
        ARENA_TEST(long_partition_loses_the_connection_at_both_ends),
        ARENA_TEST(one_way_partitions_can_overlap),
        ARENA_TEST(peers_learn_of_a_crash_late_or_by_sending),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
