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
        ScenarioOptions same = {true, workload, free.node_count, true, free.faults};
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(fixing_what_the_seed_chose_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
