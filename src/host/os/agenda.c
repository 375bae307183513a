#include "host/os/agenda.h"

/* One number, so that a comparison needs no branch: its outcome cannot be foreseen. */
static __int128 rank_of(const Appointment *appointment)
{
    return (__int128)appointment->time << 64 | appointment->sequence;
}

static bool is_earlier(const Appointment *left, const Appointment *right)
{
    return rank_of(left) < rank_of(right);
}

/* Positions count from 1, so that the children of p are 2p and 2p + 1. */
static Appointment *at(const Agenda *agenda, size_t position)
{
    return &agenda->heap.items[position - 1];
}

static void put(Agenda *agenda, size_t position, Appointment appointment)
{
    *at(agenda, position) = appointment;
    appointment.alarm->position = position;
}

/* Moves the hole up or down to where the appointment belongs, and puts it there. */
__attribute__((always_inline)) static inline void fill_hole(Agenda *agenda, size_t hole,
                                                            Appointment appointment)
{
    for (; hole > 1 && is_earlier(&appointment, at(agenda, hole / 2)); hole /= 2)
        put(agenda, hole, *at(agenda, hole / 2));

    for (size_t child = 2 * hole; child <= agenda->heap.count; child = 2 * hole) {
        if (child < agenda->heap.count)
            child += is_earlier(at(agenda, child + 1), at(agenda, child));
        if (!is_earlier(at(agenda, child), &appointment))
            break;
        put(agenda, hole, *at(agenda, child));
        hole = child;
    }
    put(agenda, hole, appointment);
}

void agenda_set(Agenda *agenda, Alarm *alarm, Nanoseconds time)
{
    ASSERT(time >= agenda->now);
    Appointment appointment = {time, agenda->appointments_made++, alarm};
    if (alarm->position == 0 && agenda->vacancy.position != 0) {
        alarm->position = agenda->vacancy.position;
        agenda->vacancy.position = 0;
    } else if (alarm->position == 0) {
        APPEND(agenda->arena, &agenda->heap, appointment);
        alarm->position = agenda->heap.count;
    }
    fill_hole(agenda, alarm->position, appointment);
}

void agenda_cancel(Agenda *agenda, Alarm *alarm)
{
    size_t hole = alarm->position;
    if (hole == 0)
        return;
    alarm->position = 0;
    Appointment last = LAST(agenda->heap);
    agenda->heap.count--;
    if (last.alarm != alarm)
        fill_hole(agenda, hole, last);
}

static Nanoseconds time_at(const Agenda *agenda, size_t position)
{
    return position <= agenda->heap.count ? at(agenda, position)->time : NO_DEADLINE;
}

Nanoseconds agenda_next_time(const Agenda *agenda)
{
    if (agenda->vacancy.position == 0)
        return time_at(agenda, 1);
    return MIN(time_at(agenda, 2), time_at(agenda, 3));
}

/* Most alarms set another that is due soon, which is then near its place from the start. */
void agenda_ring_next(Agenda *agenda)
{
    ASSERT(agenda->heap.count > 0 && agenda->vacancy.position == 0);
    Appointment next = *at(agenda, 1);
    next.alarm->position = 0;
    put(agenda, 1, (Appointment){next.time, next.sequence, &agenda->vacancy});
    agenda->now = next.time;
    next.alarm->ring(next.alarm->context);
    agenda_cancel(agenda, &agenda->vacancy);
}
