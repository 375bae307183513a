#include "host/sim/scheduling.h"

#include "base/random.h"
#include "runtime/choice.h"

/* The spread lets one fiber take many turns before another takes one. */
#define LEAST_LATENESS INT64_C(16)
#define MOST_LATENESS INT64_C(16383)
#define LOWEST_PRIORITY_LATENESS INT64_C(65535)

/* Jitter can outweigh latency, so that no link is always the first to deliver. */
#define LEAST_JITTER (4 * MICROSECONDS)
#define MOST_JITTER (2 * MILLISECONDS)

/* Time for the others to make some round trips, and far too little for any time-out. */
#define SHORTEST_SETBACK MILLISECONDS
#define LONGEST_SETBACK (16 * MILLISECONDS)

enum {
    SHORTEST_CHANGE_PERIOD = 32,
    LONGEST_CHANGE_PERIOD = 2047,
};

static Nanoseconds spread(uint64_t bits, Nanoseconds least, Nanoseconds most)
{
    return (Nanoseconds)choice_spread(bits, (uint64_t)least, (uint64_t)most);
}

static bool has_priorities(const Simulator *simulator)
{
    return simulator->options.schedule == SCHEDULE_PRIORITY && !simulator->is_plain;
}

/* PCT picks a few of a run's steps. Their number is not known ahead, so each has a chance. */
static bool is_change_point(const Simulator *simulator, uint64_t bits)
{
    uint64_t period = choice_spread(random_mix(simulator->options.seed, 0), SHORTEST_CHANGE_PERIOD,
                                    LONGEST_CHANGE_PERIOD);
    return random_mix(bits, period) % period == 0;
}

/* SIM-3, SCHEDULE-1, SCHEDULE-2 */
Nanoseconds scheduling_lateness(const Machine *machine, Nanoseconds *pace, uint64_t key)
{
    uint64_t bits = random_mix(machine->seed, key);
    if (!has_priorities(machine->simulator))
        return spread(bits, LEAST_LATENESS, MOST_LATENESS);
    if (is_change_point(machine->simulator, bits)) {
        *pace = LOWEST_PRIORITY_LATENESS;
        return spread(bits, SHORTEST_SETBACK, LONGEST_SETBACK);
    }
    if (*pace == 0)
        *pace = spread(bits, LEAST_LATENESS, LOWEST_PRIORITY_LATENESS);
    return *pace;
}

/* SIM-4, SCHEDULE-3 */
Nanoseconds scheduling_jitter(const Machine *sender, Nanoseconds *pace, uint64_t key)
{
    uint64_t bits = random_mix(sender->seed, key);
    if (!has_priorities(sender->simulator) || *pace == 0 ||
        is_change_point(sender->simulator, bits))
        *pace = spread(bits, LEAST_JITTER, MOST_JITTER);
    return *pace;
}
