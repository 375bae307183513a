#include "harness/script/script_fixture.h"

#include "fuzz/generate/scenario.h"
#include "harness/script/words.h"

/* FUZZ-1 */
static void fixing_what_the_seed_chose_changes_nothing(void **state)
{
    Arena *arena = *state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        Scenario free = scenario_generate(arena, &(ScenarioOptions){0}, seed);
        size_t workload =
            word_position(bytes_of_text(free.workload), scenario_workload_names(arena));
        ScenarioOptions same = {true, workload, free.node_count, free.faults != FAULTS_NONE,
                                free.faults};
        assert_bytes(scenario_generate(arena, &same, seed).text, bytes_to_text(arena, free.text));

        ScenarioOptions fixed = {true, 1, 11, true, FAULTS_LIGHT};
        Script script =
            script_of(arena, bytes_to_text(arena, scenario_generate(arena, &fixed, seed).text));
        assert_int_equal(script.node_count, 11);
        assert_int_equal(script.faults, FAULTS_LIGHT);
        assert_int_equal(script.seed, seed);
        assert_string_equal(LAST(script.records).subject, "append");
    }
}

/* FUZZ-24 */
static void asking_for_no_faults_leaves_out_the_directed_ones_too(void **state)
{
    Arena *arena = *state;
    static const char *const blows[] = {"crash", "pause",   "reset",      "partition", "one-way",
                                        "hold",  "suspend", "lost-reply", "delay",     "point"};
    ScenarioOptions faultless = {.has_faults = true, .faults = FAULTS_NONE};
    for (uint64_t seed = 0; seed < 100; seed++) {
        BytesList lines = split_lines(arena, scenario_generate(arena, &faultless, seed).text);
        EACH(line, lines)
            assert_int_equal(word_position(take_word(line), NAMES_OF(blows)), COUNT_OF(blows));
    }
}

/* GROWTH-1 */
static void a_growing_scenario_states_its_founders(void **state)
{
    Arena *arena = *state;
    size_t growth = word_position(bytes_of_text("growth"), scenario_workload_names(arena));
    ScenarioOptions options = {.has_workload = true, .workload = growth};
    for (uint64_t seed = 0; seed < 50; seed++) {
        Scenario scenario = scenario_generate(arena, &options, seed);
        Script script = script_of(arena, bytes_to_text(arena, scenario.text));
        assert_in_range(script.node_count, 1, 3);
        assert_in_range(script.added_node_count, 2, 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(fixing_what_the_seed_chose_changes_nothing),
        ARENA_TEST(asking_for_no_faults_leaves_out_the_directed_ones_too),
        ARENA_TEST(a_growing_scenario_states_its_founders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
