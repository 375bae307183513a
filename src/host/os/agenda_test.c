#include "base/base_fixture.h"

#include "base/random.h"
#include "host/os/agenda.h"

enum {
    CLOCK_COUNT = 50
};

typedef struct Shop Shop;

/* An alarm, and when it should ring. */
typedef struct Clock {
    Alarm alarm;
    Shop *shop;
    bool is_set;
    Nanoseconds time;
    int set_at_step;
} Clock;

struct Shop {
    Agenda agenda;
    Clock clocks[CLOCK_COUNT];
    RandomStream random;
    int step;
    const Clock *rung;
};

static const Clock *first_due(const Shop *shop)
{
    const Clock *first = NULL;
    for (const Clock *clock = shop->clocks; clock < shop->clocks + CLOCK_COUNT; clock++) {
        if (!clock->is_set)
            continue;
        if (!first || clock->time < first->time ||
            (clock->time == first->time && clock->set_at_step < first->set_at_step))
            first = clock;
    }
    return first;
}

/* Sets or cancels a few clocks, or none. */
static void meddle(Shop *shop)
{
    for (;;) {
        const Clock *first = first_due(shop);
        assert_int_equal(agenda_next_time(&shop->agenda), first ? first->time : NO_DEADLINE);
        if (random_below(&shop->random, 2) == 0)
            return;
        Clock *clock = &shop->clocks[random_below(&shop->random, CLOCK_COUNT)];
        clock->is_set = random_below(&shop->random, 3) > 0;
        clock->time = shop->agenda.now + (Nanoseconds)random_below(&shop->random, 20);
        clock->set_at_step = shop->step++;
        if (clock->is_set)
            agenda_set(&shop->agenda, &clock->alarm, clock->time);
        else
            agenda_cancel(&shop->agenda, &clock->alarm);
    }
}

static void ring(void *context)
{
    Clock *clock = context;
    assert_int_equal(clock->shop->agenda.now, clock->time);
    clock->is_set = false;
    clock->shop->rung = clock;
    meddle(clock->shop);
}

/* SIM-5 */
static void alarms_ring_by_time_then_by_order_of_setting(void **state)
{
    Shop shop = {.agenda.arena = *state, .random.seed = 1};
    for (Clock *clock = shop.clocks; clock < shop.clocks + CLOCK_COUNT; clock++)
        *clock = (Clock){.alarm = {.ring = ring, .context = clock}, .shop = &shop};

    while (shop.step < 20000) {
        meddle(&shop);
        const Clock *expected = first_due(&shop);
        shop.rung = NULL;
        if (expected)
            agenda_ring_next(&shop.agenda);
        assert_ptr_equal(shop.rung, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(alarms_ring_by_time_then_by_order_of_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
