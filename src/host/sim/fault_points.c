#include "host/sim/fault_points.h"

#include <fiu-control.h>
#include <fiu.h>
#include <string.h>

#include "host/sim/injection.h"
#include "runtime/choice.h"

/* No point fires more than every other time, so that a loop that retries comes to an end. */
typedef struct FaultMix {
    uint64_t percent_of_points;
    uint64_t shortest_period;
    uint64_t longest_period;
} FaultMix;

static const FaultMix mixes[] = {
    [FAULTS_LIGHT] = {50, 8, 127},
    [FAULTS_HEAVY] = {80, 2, 15},
};

typedef struct FaultPoint {
    const char *name;
    uint64_t period; /* the seed fires it one time in so many; 0 if never */
    bool is_spared;
    bool is_registered;
} FaultPoint;

static bool always_asks;
static bool is_about_to_fire; /* the answer to the question that libfiu is about to be asked */

void fault_points_always_ask(void)
{
    always_asks = true;
}

static bool seed_may_fire(const Simulator *simulator, const FaultPoint *point)
{
    return point->period > 0 && !point->is_spared && !simulator->is_plain &&
           simulator->seeded != SEEDED_NOTHING;
}

/* libfiu calls this with no context of ours, and must not be called from it. */
static int answer(const char *name, int *failure_number, void **failure_information,
                  unsigned int *flags)
{
    (void)name;
    *failure_number = 1;
    *failure_information = NULL;
    *flags = 0;
    bool fires = is_about_to_fire;
    is_about_to_fire = false;
    return fires;
}

bool focus_includes(const FaultFocus *focus, const char *name)
{
    EACH(included, focus->names) {
        if (strcmp(*included, name) == 0)
            return true;
    }
    return false;
}

static uint64_t choose_period(Simulator *simulator, const char *name)
{
    const FaultFocus *focus = &simulator->options.focus;
    if (focus->names.count > 0)
        return focus_includes(focus, name) ? focus->pace : 0;
    const FaultMix *mix = &mixes[simulator->options.faults];
    uint64_t label = bytes_hash(bytes_of_text(name), 0);
    if (simulator_choose(simulator, "fault-is-on", label, 100) >= mix->percent_of_points)
        return 0;
    uint64_t bits = simulator_choose(simulator, "fault-period", label, UINT64_MAX);
    return choice_spread(bits, mix->shortest_period, mix->longest_period);
}

static FaultPoint *point_named(Simulator *simulator, const char *name)
{
    MapEntry *entry = map_entry(&simulator->fault_points, bytes_of_text(name));
    if (!entry->value) {
        FaultPoint *point = NEW(simulator->arena, FaultPoint);
        point->name = arena_copy_text(simulator->arena, name);
        point->period = choose_period(simulator, name);
        entry->value = point;
    }
    return entry->value;
}

void fault_points_start(Simulator *simulator)
{
    bool is_ready = fiu_init(0) == 0;
    ASSERT(is_ready);
    simulator->fault_points.arena = simulator->arena;
    EACH(bug, simulator->options.bugs) {
        bool is_on = fiu_enable(*bug, 1, NULL, 0) == 0;
        ASSERT(is_on);
    }
}

bool fault_points_reach(Host *host, const char *name)
{
    Simulator *simulator = machine_of(host)->simulator;
    if (simulator->options.faults == FAULTS_NONE && !faults_are_in_force(simulator))
        return always_asks;
    Injection *injection = NULL;
    if (faults_are_in_force(simulator))
        injection = injection_strike(simulator, (Target){FAULT_POINT, host->node, 0, name});
    if (injection && ++injection->firing_count >= injection->fault.amount)
        injection_end(injection);

    LiteralSlot *slot = literal_slot(&simulator->recent_points, name);
    if (slot->literal != name)
        *slot = (LiteralSlot){name, point_named(simulator, name)};
    FaultPoint *point = slot->value;
    is_about_to_fire =
        injection || (seed_may_fire(simulator, point) &&
                      runtime_choose(machine_of(host)->runtime, name, point->period) == 0);
    if (is_about_to_fire && !point->is_registered) {
        point->is_registered = fiu_enable_external(name, 1, NULL, 0, answer) == 0;
        ASSERT(point->is_registered);
    }
    return is_about_to_fire || always_asks;
}

void simulator_spare_point(Simulator *simulator, const char *point, bool is_spared)
{
    point_named(simulator, point)->is_spared = is_spared;
}

void fault_points_stop(Simulator *simulator)
{
    EACH(bug, simulator->options.bugs)
        (void)fiu_disable(*bug);
    EACH(entry, simulator->fault_points.entries) {
        const FaultPoint *point = entry->value;
        if (point->is_registered)
            (void)fiu_disable(point->name);
    }
}
