/* What the seed varies besides timing: knobs and faults. */
#include "host/sim/simulator_fixture.h"

#include <fiu-control.h>
#include <string.h>

#include "host/sim/fault_points.h"
#include "runtime/fault.h"

enum {
    SEEDS = 400,
    TRIES = 2000
};

typedef struct KnobSurvey {
    size_t least;
    size_t most;
    int default_count;
} KnobSurvey;

static KnobSurvey survey_knob(Knob knob, size_t data_bytes)
{
    KnobSurvey survey = {.least = SIZE_MAX};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        SimulatorOptions options = {.seed = seed, .node_count = 1, .data_bytes = data_bytes};
        Simulator *simulator = simulator_create(&options);
        size_t value = knob_value(simulator_runtime(simulator, 1), knob);
        survey.least = MIN(survey.least, value);
        survey.most = MAX(survey.most, value);
        survey.default_count += value == knob_definition(knob)->default_value;
        simulator_destroy(simulator);
    }
    return survey;
}

/* SIM-8 */
static void seeds_cover_the_range_of_each_knob(void **state)
{
    (void)state;
    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        const KnobDefinition *definition = knob_definition(knob);
        KnobSurvey survey = survey_knob(knob, 0);
        assert_in_range(survey.least, definition->least, 2 * definition->least - 1);
        assert_in_range(survey.most, definition->most / 2, definition->most);
        assert_in_range(survey.default_count, SEEDS * 4 / 10, SEEDS * 7 / 10);
    }
}

/* SIM-8 */
static void smallest_knobs_grow_with_the_data(void **state)
{
    (void)state;
    const size_t ten_mebibytes = (size_t)10 << 20;
    assert_in_range(survey_knob(KNOB_BATCH_ROWS, ten_mebibytes).least, 80, 160);
    assert_true(survey_knob(KNOB_RANGE_BYTES, ten_mebibytes).least >= ten_mebibytes / 16);
    assert_int_equal(survey_knob(KNOB_BATCH_ROWS, SIZE_MAX).least, 1024);
}

static Simulator *simulator_with_faults(uint64_t seed, FaultLevel faults)
{
    return simulator_create(&(SimulatorOptions){.seed = seed, .node_count = 1, .faults = faults});
}

static Error *try_point(Runtime *runtime, void *fired)
{
    for (int i = 0; i < TRIES; i++)
        *(uint64_t *)fired += fault_fires(runtime, "test/point");
    return NULL;
}

static uint64_t count_firings(Simulator *simulator)
{
    uint64_t fired = 0;
    assert_runs(simulator, 1, try_point, &fired);
    return fired;
}

/* SIM-9 */
static void plain_run_has_defaults_and_no_faults(void **state)
{
    (void)state;
    Knob depth = KNOB_COUNT;
    assert_false(knob_find("depth", &depth));
    assert_true(knob_find("channel-depth", &depth));
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Simulator *simulator = simulator_with_faults(seed, FAULTS_HEAVY);
        Runtime *runtime = simulator_runtime(simulator, 1);
        size_t seeded_rows = knob_value(runtime, KNOB_BATCH_ROWS);
        simulator_set_knob(simulator, depth, 77);

        simulator_set_plain(simulator, true);
        assert_int_equal(knob_value(runtime, KNOB_BATCH_ROWS), 1024);
        assert_int_equal(knob_value(runtime, KNOB_CHANNEL_DEPTH), 77);
        assert_int_equal(count_firings(simulator), 0);

        simulator_set_plain(simulator, false);
        assert_int_equal(knob_value(runtime, KNOB_BATCH_ROWS), seeded_rows);
        assert_int_equal(knob_value(runtime, KNOB_CHANNEL_DEPTH), 77);
        simulator_destroy(simulator);
    }
}

static uint64_t firings_of_seed(uint64_t seed, FaultLevel faults)
{
    Simulator *simulator = simulator_with_faults(seed, faults);
    uint64_t fired = count_firings(simulator);
    assert_int_equal(simulator_fault_count(simulator), fired);
    simulator_destroy(simulator);
    return fired;
}

/* Returns under how many of 50 seeds the point is on. */
static int check_rates(FaultLevel faults, uint64_t shortest_period, uint64_t longest_period)
{
    int on_count = 0;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t fired = firings_of_seed(seed, faults);
        assert_int_equal(firings_of_seed(seed, FAULTS_NONE), 0);
        assert_int_equal(firings_of_seed(seed, faults), fired);
        if (fired > 0)
            assert_in_range(fired, TRIES / longest_period / 3, TRIES / shortest_period * 5 / 4);
        on_count += fired > 0;
    }
    return on_count;
}

/* SIM-10 */
static void seed_decides_which_points_fire_and_how_often(void **state)
{
    (void)state;
    assert_in_range(check_rates(FAULTS_LIGHT, 8, 127), 15, 33);
    assert_in_range(check_rates(FAULTS_HEAVY, 2, 15), 34, 48);
}

static void count_fault_events(void *count, const Event *event)
{
    if (strcmp(event->kind, "fault-fired") == 0)
        *(int *)count += bytes_equal(event->fields[0].bytes, bytes_of_text("test/delay"));
}

static Error *pass_delay_points(Runtime *runtime, void *argument)
{
    (void)argument;
    for (int i = 0; i < 50; i++)
        fault_delay(runtime, "test/other-delay");
    assert_in_range(runtime_now(runtime), 1, MILLISECONDS);
    for (int i = 0; i < 50; i++)
        fault_delay(runtime, "test/delay");
    assert_in_range(runtime_now(runtime), 50 * MILLISECONDS, 2500 * MILLISECONDS);
    return NULL;
}

/* SIM-11 */
static void forced_point_is_counted_and_traced(void **state)
{
    (void)state;
    int event_count = 0;
    Simulator *simulator = simulator_create(&(SimulatorOptions){
        .node_count = 1, .observer = count_fault_events, .observer_context = &event_count});
    fault_points_always_ask();
    assert_int_equal(fiu_enable("test/delay", 1, NULL, 0), 0);
    assert_runs(simulator, 1, pass_delay_points, NULL);
    assert_int_equal(fiu_disable("test/delay"), 0);

    simulator_restart(simulator, 1);
    assert_int_equal(event_count, 50);
    assert_int_equal(simulator_fault_count(simulator), 50);
    simulator_destroy(simulator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeds_cover_the_range_of_each_knob),
        cmocka_unit_test(smallest_knobs_grow_with_the_data),
        cmocka_unit_test(plain_run_has_defaults_and_no_faults),
        cmocka_unit_test(seed_decides_which_points_fire_and_how_often),
        cmocka_unit_test(forced_point_is_counted_and_traced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
