#include "harness/script/script_fixture.h"

#include <string.h>

#include "fuzz/generate/scenario.h"
#include "harness/script/words.h"

enum {
    SEEDS = 200,
    MOST_LINES = 1000,
};

static const char *text_of(Arena *arena, const char *workload, ScenarioOptions options,
                           uint64_t seed)
{
    options.has_workload = true;
    options.workload = word_position(bytes_of_text(workload), scenario_workload_names(arena));
    Bytes text = scenario_generate(arena, &options, seed).text;
    assert_in_range(split_lines(arena, text).count, 1, MOST_LINES);
    return bytes_to_text(arena, text);
}

/* Every file is well formed, and each feature is in some files and not in others. */
static void assert_varied(Arena *parent, const char *workload, const char *const *features,
                          size_t count)
{
    size_t *counts = NEW_ARRAY(parent, size_t, count);
    Arena *arena = arena_create_child(parent);
    for (uint64_t seed = 0; seed < SEEDS; seed++, arena_reset(arena)) {
        const char *text = text_of(arena, workload, (ScenarioOptions){0}, seed);
        (void)script_of(arena, text);
        for (size_t i = 0; i < count; i++)
            counts[i] += strstr(text, features[i]) != NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (counts[i] < SEEDS / 50 || counts[i] > SEEDS * 19 / 20)
            fail_msg("%zu files have \"%s\"", counts[i], features[i]);
    }
}

/* FUZZ-2 */
static void bank_and_append_vary(void **state)
{
    static const char *const of_append[] = {
        "nodes=3 ",        "nodes=5 ",    "faults=none",      "faults=heavy", "\nlayout ",
        "CREATE INDEX i2", "READ ONLY",   "WHERE NOT EXISTS", "DROP INDEX",   "ADD COLUMN",
        "DROP COLUMN",     "pause=200ms", "pause=5000ms",
    };
    static const char *const of_bank[] = {"= :a - ", "DELETE FROM accounts", " JOIN "};
    assert_varied(*state, "append", of_append, COUNT_OF(of_append));
    assert_varied(*state, "bank", of_bank, COUNT_OF(of_bank));
}

/* ROUND-1 */
static void concurrent_drops_most_features(void **state)
{
    static const char *const features[] = {
        "DO UPDATE",       "TABLE notes", "u int UNIQUE",   "ON DELETE CASCADE",
        "EXECUTE bump",    "SET ROLE",    "REVOKE",         "statement_timeout",
        "CREATE INDEX j1", "TYPE bigint", "ADD CONSTRAINT",
    };
    assert_varied(*state, "concurrent", features, COUNT_OF(features));
}

/* ROUND-2 */
static void directives_vary_and_need_a_level_of_faults(void **state)
{
    static const char *const features[] = {
        "\nsuspend ",
        "\nlost-reply ",
        "\npoint ",
        "\ncancel ",
        "\npartition ",
        "\nhold ",
        "\ncrash ",
        "\nclock-jump ",
        "\nsplit ",
        "\nmerge ",
        "\nmove ",
        "at=(transaction-validated@",
        "at=(index-backfilled@",
    };
    assert_varied(*state, "append", features, COUNT_OF(features));
    ScenarioOptions faultless = {.has_faults = true, .faults = FAULTS_NONE};
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        assert_null(strstr(text_of(*state, "append", faultless, seed), " at="));
}

/* ROUND-3, ROUND-4, ROUND-5 */
static void some_rounds_keep_to_a_timetable(void **state)
{
    static const char *const features[] = {
        "\n60ms: CREATE INDEX",
        "\n4000ms: COMMIT",
        "ms at=transaction-began@",
        "\npause for=",
        "120ms at=index-write-only@",
        "\n210ms: BEGIN",
        "\nCREATE UNIQUE INDEX j",
        "300ms at=index-backfilled@",
        "\n120ms: UPDATE",
    };
    assert_varied(*state, "concurrent", features, COUNT_OF(features));
}

/* UPHEAVAL-2, STORY-13 */
static void some_runs_have_a_finale(void **state)
{
    static const char *const of_replication[] = {"\ncalm\n", "on survivor within=20s",
                                                 "step=promote) optional\nmove "};
    static const char *const of_writes[] = {"generate_series(1, 520)", "\nsleep 40s"};
    assert_varied(*state, "replication", of_replication, COUNT_OF(of_replication));
    assert_varied(*state, "writes", of_writes, COUNT_OF(of_writes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(bank_and_append_vary),
        ARENA_TEST(concurrent_drops_most_features),
        ARENA_TEST(directives_vary_and_need_a_level_of_faults),
        ARENA_TEST(some_rounds_keep_to_a_timetable),
        ARENA_TEST(some_runs_have_a_finale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
