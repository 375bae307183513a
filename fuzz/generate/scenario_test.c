#include "harness/script/script_fixture.h"

#include <string.h>

#include "fuzz/generate/scenario.h"
#include "harness/script/words.h"

enum {
    SEEDS = 1000,
    MOST_LINES = 320,
};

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

/* FUZZ-2 */
static void scenarios_are_well_formed_and_varied(void **state)
{
    static const char *const features[] = {
        "check bank",   "check append",     "nodes=3 ",        "nodes=7 ",
        "faults=none",  "\nlayout ",        "CREATE INDEX i2", "READ ONLY",
        "ROLLBACK",     "WHERE NOT EXISTS", "size >= ",        "twin BETWEEN",
        "RETURNING id", "= :a - ",          "balance - ",      "DELETE FROM accounts",
        " JOIN ",       "DROP INDEX",       "ADD COLUMN",      "DROP COLUMN",
    };
    size_t counts[COUNT_OF(features)] = {0};
    size_t heavy_count = 0;
    Arena *arena = arena_create_child(*state);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        arena_reset(arena);
        Scenario scenario = scenario_generate(arena, &(ScenarioOptions){0}, seed);
        const char *text = bytes_to_text(arena, scenario.text);
        (void)script_of(arena, text);
        assert_in_range(split_lines(arena, scenario.text).count, 1, MOST_LINES);
        heavy_count += scenario.faults == FAULTS_HEAVY;
        for (size_t i = 0; i < COUNT_OF(features); i++)
            counts[i] += strstr(text, features[i]) != NULL;
    }
    assert_in_range(heavy_count, SEEDS * 6 / 10, SEEDS * 8 / 10);
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (counts[i] < SEEDS / 50 || counts[i] > SEEDS * 9 / 10)
            fail_msg("%zu files have \"%s\"", counts[i], features[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(fixing_what_the_seed_chose_changes_nothing),
        ARENA_TEST(scenarios_are_well_formed_and_varied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
