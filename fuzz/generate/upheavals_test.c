#include <string.h>

#include "fuzz/generate/scenario.h"
#include "harness/script/script_fixture.h"
#include "harness/script/words.h"

enum {
    SEEDS = 6
};

typedef struct Sightings {
    size_t blows;
    size_t later_elections;
    size_t snapshots;
} Sightings;

static const char *scenario_text(Arena *arena, FaultLevel faults, uint64_t seed)
{
    size_t workload = word_position(bytes_of_text("replication"), scenario_workload_names(arena));
    ScenarioOptions options = {true, workload, .has_faults = true, .faults = faults};
    return bytes_to_text(arena, scenario_generate(arena, &options, seed).text);
}

static void count(void *context, const Event *event)
{
    Sightings *seen = context;
    seen->blows += strcmp(event->kind, "fault-struck") == 0;
    seen->snapshots += strcmp(event->kind, "snapshot-installed") == 0;
    seen->later_elections += strcmp(event->kind, "leader-elected") == 0 &&
                             event_field(event, "term")->number > 2 &&
                             bytes_are_text(event_field(event, "by")->bytes, "election");
}

static Sightings run_seeds(Arena *arena, FaultLevel faults)
{
    Sightings seen = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Tally tally;
        DriverOptions options = {.seed = seed, .observer = count, .observer_context = &seen};
        assert_string_equal(
            script_findings(arena, scenario_text(arena, faults, seed), options, &tally), "");
    }
    return seen;
}

/* UPHEAVAL-1 */
static void leaders_keep_changing(void **state)
{
    Sightings seen = run_seeds(*state, FAULTS_LIGHT);
    assert_true(seen.later_elections >= 3 * SEEDS);
    assert_true(seen.snapshots > 0);
}

/* UPHEAVAL-1 */
static void a_run_without_faults_has_none(void **state)
{
    assert_int_equal(run_seeds(*state, FAULTS_NONE).blows, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(leaders_keep_changing),
        ARENA_TEST(a_run_without_faults_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
