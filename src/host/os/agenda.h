/* Alarms in the order in which they are due. Its time moves only by jumping to the next. */
#pragma once

#include "runtime/host.h"

typedef struct Appointment {
    Nanoseconds time;
    uint64_t sequence; /* of two at one time, the one set first rings first */
    Alarm *alarm;
} Appointment;

/* Start one with `Agenda agenda = {.arena = arena}`. */
typedef struct Agenda {
    Arena *arena;
    Nanoseconds now;
    uint64_t appointments_made;
    LIST(Appointment) heap; /* binary, earliest first */
    Alarm vacancy;          /* keeps the first place while an alarm rings, until another takes it */
} Agenda;

/* `time` is not in the past. Replaces the alarm's earlier setting. */
void agenda_set(Agenda *agenda, Alarm *alarm, Nanoseconds time);

/* Accepts an alarm that is not set. */
void agenda_cancel(Agenda *agenda, Alarm *alarm);

/* NO_DEADLINE if no alarm is set. */
Nanoseconds agenda_next_time(const Agenda *agenda);

/* Moves the clock to the earliest alarm, unsets it and rings it. */
void agenda_ring_next(Agenda *agenda);
