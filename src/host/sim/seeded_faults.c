#include "host/sim/seeded_faults.h"

#include <fiu-control.h>
#include <fiu.h>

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
    uint64_t period; /* it fires one time in so many; 0 if it is off */
} FaultPoint;

/* libfiu calls this with no context of ours, and must not be called from it. */
static int decide(const char *name, int *failure_number, void **failure_information,
                  unsigned int *flags)
{
    *failure_number = 1;
    *failure_information = NULL;
    *flags = 0;

    Runtime *runtime = runtime_current();
    if (!runtime)
        return false;
    const Simulator *simulator = machine_of(runtime_host(runtime))->simulator;
    const FaultPoint *point = map_get(&simulator->fault_points, bytes_of_text(name));
    return point && !simulator->is_plain && runtime_choose(runtime, name, point->period) == 0;
}

static FaultPoint *add_point(Simulator *simulator, const char *name)
{
    const FaultMix *mix = &mixes[simulator->options.faults];
    uint64_t label = bytes_hash(bytes_of_text(name), 0);
    FaultPoint *point = NEW(simulator->arena, FaultPoint);
    point->name = name;
    if (simulator_choose(simulator, "fault-is-on", label, 100) >= mix->percent_of_points)
        return point;

    uint64_t bits = simulator_choose(simulator, "fault-period", label, UINT64_MAX);
    point->period = choice_spread(bits, mix->shortest_period, mix->longest_period);
    bool is_enabled = fiu_enable_external(name, 1, NULL, 0, decide) == 0;
    ASSERT(is_enabled);
    return point;
}

void seeded_faults_start(Simulator *simulator)
{
    bool is_ready = fiu_init(0) == 0;
    ASSERT(is_ready);
    simulator->fault_points.arena = simulator->arena;
}

void seeded_faults_reach(Host *host, const char *point)
{
    Simulator *simulator = machine_of(host)->simulator;
    if (simulator->options.faults == FAULTS_NONE)
        return;
    MapEntry *entry = map_entry(&simulator->fault_points, bytes_of_text(point));
    if (!entry->value)
        entry->value = add_point(simulator, point);
}

void seeded_faults_stop(Simulator *simulator)
{
    EACH(entry, simulator->fault_points.entries) {
        const FaultPoint *point = entry->value;
        if (point->period > 0)
            (void)fiu_disable(point->name);
    }
}
