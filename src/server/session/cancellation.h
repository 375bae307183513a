/* Ends a session's running statement early: on request, or after `statement_timeout`. */
#pragma once

#include "runtime/fiber.h"

/* Zeroed is ready. */
typedef struct Cancellation {
    Runtime *runtime; /* NULL unless it is armed */
    Interruption interruption;
    Interruption *outer;
    Nanoseconds deadline;
    Condition deadline_changed;
    FiberGroup timer;
} Cancellation;

/*
 * Puts the running fiber under the cancellation, until it is disarmed. A fiber that has been
 * interrupted already is cancelled at once. Disarming may yield.
 */
void cancellation_arm(Cancellation *cancellation, Runtime *runtime);
void cancellation_disarm(Cancellation *cancellation);

/* Replaces any earlier time-out. 0 is none. */
void cancellation_set_timeout(Cancellation *cancellation, Nanoseconds timeout);

/* Does nothing unless it is armed. Does not yield. */
void cancellation_request(Cancellation *cancellation);
