#include "host/sim/node_time.h"

#include "host/sim/scheduling.h"

static Nanoseconds scale(Nanoseconds duration, int64_t numerator, int64_t denominator)
{
    if (numerator == denominator)
        return duration;
    __int128 scaled = ((__int128)duration * numerator + denominator - 1) / denominator;
    return (Nanoseconds)MIN(scaled, NO_DEADLINE);
}

static Nanoseconds add_capped(Nanoseconds time, Nanoseconds duration)
{
    return time + MIN(duration, NO_DEADLINE - time);
}

Nanoseconds node_time_now(const Host *host)
{
    const Machine *machine = machine_of(host);
    const NodeClock *clock = &machine->clock;
    Nanoseconds elapsed = machine->simulator->agenda.now - clock->set_at;
    return add_capped(clock->set_to, scale(elapsed, 100 + clock->gain_percent, 100));
}

/* The alarms of a paused node stay on the agenda, at a time that never comes. */
static void place(Machine *machine, Alarm *alarm)
{
    Agenda *agenda = &machine->simulator->agenda;
    agenda_set(agenda, alarm, machine->is_paused ? NO_DEADLINE : alarm->due);
}

static Nanoseconds true_time_of(const Machine *machine, Nanoseconds time)
{
    Nanoseconds true_now = machine->simulator->agenda.now;
    if (time == 0)
        return true_now; /* as for every fiber that becomes runnable */
    Nanoseconds now = node_time_now(&machine->host);
    return add_capped(true_now,
                      scale(MAX(time, now) - now, 100, 100 + machine->clock.gain_percent));
}

/* SIM-3: each alarm is late by a seeded amount, which is what chooses the next fiber to run. */
void node_time_set_alarm(Host *host, Alarm *alarm, Nanoseconds time, uint64_t key)
{
    Machine *machine = machine_of(host);
    Nanoseconds lateness = scheduling_lateness(machine, &alarm->pace, key);
    alarm->owner = host;
    alarm->due = add_capped(true_time_of(machine, time), lateness);
    place(machine, alarm);
}

static void hasten_alarms(Machine *machine, Nanoseconds amount)
{
    Arena *scratch = arena_create(machine->simulator->heap);
    LIST(Alarm *) alarms = {0};
    EACH(appointment, machine->simulator->agenda.heap)
        if (appointment->alarm->owner == &machine->host)
            APPEND(scratch, &alarms, appointment->alarm);
    EACH(alarm, alarms) {
        (*alarm)->due = MAX((*alarm)->due - amount, machine->simulator->agenda.now);
        place(machine, *alarm);
    }
    arena_destroy(scratch);
}

static void set_clock(Machine *machine, Nanoseconds time, int64_t gain_percent)
{
    machine->clock = (NodeClock){machine->simulator->agenda.now, MAX(time, 0), gain_percent};
}

void node_time_jump(Machine *machine, Nanoseconds amount)
{
    int64_t gain_percent = machine->clock.gain_percent;
    set_clock(machine, add_capped(node_time_now(&machine->host), amount), gain_percent);
    if (amount > 0)
        hasten_alarms(machine, scale(amount, 100, 100 + gain_percent));
}

void node_time_set_gain(Machine *machine, int64_t percent)
{
    set_clock(machine, node_time_now(&machine->host), percent);
}

void node_time_set_paused(Machine *machine, bool is_paused)
{
    machine->is_paused = is_paused;
    hasten_alarms(machine, 0);
}
