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
    if (alarm->position == 0) {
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

Nanoseconds agenda_next_time(const Agenda *agenda)
{
    return agenda->heap.count > 0 ? at(agenda, 1)->time : NO_DEADLINE;
}

void agenda_ring_next(Agenda *agenda)
{
    ASSERT(agenda->heap.count > 0);
    Appointment next = *at(agenda, 1);
    agenda_cancel(agenda, next.alarm);
    agenda->now = next.time;
    next.alarm->ring(next.alarm->context);
}
