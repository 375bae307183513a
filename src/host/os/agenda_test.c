#include "base/base_fixture.h"

#include "base/random.h"
#include "host/os/agenda.h"

enum {
    CLOCK_COUNT = 50
};

/* An alarm, and when it should ring. */
typedef struct Clock {
    Alarm alarm;
    bool is_set;
    Nanoseconds time;
    int set_at_step;
} Clock;

static void ring(void *context)
{
    ((Clock *)context)->is_set = false;
}

static Clock *first_due(Clock *clocks)
{
    Clock *first = NULL;
    for (Clock *clock = clocks; clock < clocks + CLOCK_COUNT; clock++) {
        if (!clock->is_set)
            continue;
        if (!first || clock->time < first->time ||
            (clock->time == first->time && clock->set_at_step < first->set_at_step))
            first = clock;
    }
    return first;
}

static void check_next(Agenda *agenda, const Clock *expected)
{
    assert_int_equal(agenda_next_time(agenda), expected ? expected->time : NO_DEADLINE);
    if (!expected)
        return;
    agenda_ring_next(agenda);
    assert_false(expected->is_set);
    assert_int_equal(agenda->now, expected->time);
}

/* SIM-5 */
static void alarms_ring_by_time_then_by_order_of_setting(void **state)
{
    Agenda agenda = {.arena = *state};
    Clock clocks[CLOCK_COUNT];
    for (size_t i = 0; i < CLOCK_COUNT; i++)
        clocks[i] = (Clock){.alarm = {.ring = ring, .context = &clocks[i]}};

    RandomStream random = {.seed = 1};
    for (int step = 0; step < 20000; step++) {
        Clock *clock = &clocks[random_below(&random, CLOCK_COUNT)];
        uint64_t action = random_below(&random, 4);
        if (action == 0) {
            check_next(&agenda, first_due(clocks));
        } else if (action == 1) {
            clock->is_set = false;
            agenda_cancel(&agenda, &clock->alarm);
        } else {
            clock->is_set = true;
            clock->time = agenda.now + (Nanoseconds)random_below(&random, 20);
            clock->set_at_step = step;
            agenda_set(&agenda, &clock->alarm, clock->time);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(alarms_ring_by_time_then_by_order_of_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
