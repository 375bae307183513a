#include "host/sim/simulator_fixture.h"

#include "host/sim/scheduling.h"

enum {
    SEEDS = 200,
    TURNS = 60,
};

typedef struct Race {
    Runtime *runtime;
    int turns[2];
    int first_lead; /* how far behind the other was when one finished */
    bool was_overtaken;
} Race;

static void take_turns(Race *race, int own)
{
    bool has_led = false;
    while (race->turns[own] < TURNS) {
        race->turns[own]++;
        int lead = race->turns[own] - race->turns[!own];
        has_led |= lead > TURNS / 3;
        race->was_overtaken |= has_led && race->turns[!own] == TURNS && lead < 0;
        fiber_yield(race->runtime);
    }
    if (race->first_lead == 0)
        race->first_lead = TURNS - race->turns[!own];
}

static void run_second(void *race)
{
    take_turns(race, 1);
}

static void run_first(void *race)
{
    take_turns(race, 0);
}

static Error *run_race(Runtime *runtime, void *argument)
{
    Race *race = argument;
    FiberGroup group = {0};
    race->runtime = runtime;
    fiber_group_spawn(runtime, &group, "first", run_first, race);
    fiber_group_spawn(runtime, &group, "second", run_second, race);
    fiber_group_wait(runtime, &group, "the race");
    return NULL;
}

static Race race_under(Schedule schedule, uint64_t seed)
{
    Race race = {0};
    Simulator *simulator =
        simulator_create(&(SimulatorOptions){.seed = seed, .node_count = 1, .schedule = schedule});
    assert_runs(simulator, 1, run_race, &race);
    simulator_destroy(simulator);
    return race;
}

/* SCHEDULE-1 */
static void only_priorities_let_a_fiber_run_far_ahead(void **state)
{
    (void)state;
    int runaways[] = {[SCHEDULE_UNIFORM] = 0, [SCHEDULE_PRIORITY] = 0};
    for (Schedule schedule = 0; schedule < COUNT_OF(runaways); schedule++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++)
            runaways[schedule] += race_under(schedule, seed).first_lead >= TURNS - 5;
    }
    assert_int_equal(runaways[SCHEDULE_UNIFORM], 0);
    assert_in_range(runaways[SCHEDULE_PRIORITY], SEEDS / 4, SEEDS - 1);
}

/* SCHEDULE-2 */
static void a_change_point_lets_the_leader_be_overtaken(void **state)
{
    (void)state;
    int overtakings = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        overtakings += race_under(SCHEDULE_PRIORITY, seed).was_overtaken;
    assert_in_range(overtakings, 1, SEEDS / 2);
}

static int count_jitter_changes(Schedule schedule)
{
    Simulator *simulator =
        simulator_create(&(SimulatorOptions){.seed = 1, .node_count = 1, .schedule = schedule});
    Nanoseconds pace = 0;
    Nanoseconds last = 0;
    int changes = 0;
    for (uint64_t key = 0; key < 20000; key++) {
        Nanoseconds jitter = scheduling_jitter(machine_numbered(simulator, 1), &pace, key);
        changes += jitter != last;
        last = jitter;
    }
    simulator_destroy(simulator);
    return changes;
}

/* SCHEDULE-3 */
static void a_link_keeps_its_priority_between_change_points(void **state)
{
    (void)state;
    assert_in_range(count_jitter_changes(SCHEDULE_UNIFORM), 19900, 20000);
    assert_in_range(count_jitter_changes(SCHEDULE_PRIORITY), 2, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_priorities_let_a_fiber_run_far_ahead),
        cmocka_unit_test(a_change_point_lets_the_leader_be_overtaken),
        cmocka_unit_test(a_link_keeps_its_priority_between_change_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
