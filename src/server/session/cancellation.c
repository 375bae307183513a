#include "server/session/cancellation.h"

#include "runtime/event.h"

static const Error requested = {.sqlstate = SQLSTATE_QUERY_CANCELED,
                                .message = "canceling statement due to user request"};
static const Error timed_out = {.sqlstate = SQLSTATE_QUERY_CANCELED,
                                .message = "canceling statement due to statement timeout"};

static void cancel(Cancellation *cancellation, const Error *reason)
{
    if (cancellation->interruption.reason)
        return;
    EVENT(cancellation->runtime, "statement-cancelled",
          TEXT_FIELD("cause", reason == &timed_out ? "timeout" : "request"));
    interruption_raise(cancellation->runtime, &cancellation->interruption, reason);
}

void cancellation_arm(Cancellation *cancellation, Runtime *runtime)
{
    ASSERT(!cancellation->runtime);
    *cancellation = (Cancellation){.runtime = runtime, .deadline = NO_DEADLINE};
    cancellation->outer = fiber_swap_interruption(runtime, &cancellation->interruption);
    if (cancellation->outer && cancellation->outer->reason)
        cancel(cancellation, &requested);
}

void cancellation_disarm(Cancellation *cancellation)
{
    Runtime *runtime = cancellation->runtime;
    cancellation_set_timeout(cancellation, 0);
    fiber_swap_interruption(runtime, cancellation->outer);
    fiber_group_wait(runtime, &cancellation->timer, "a statement's timer");
    cancellation->runtime = NULL;
}

/* SESSION-20 */
static void keep_time(void *argument)
{
    Cancellation *cancellation = argument;
    Runtime *runtime = cancellation->runtime;
    while (cancellation->deadline != NO_DEADLINE) {
        if (condition_wait_until(runtime, &cancellation->deadline_changed, "a statement's time-out",
                                 cancellation->deadline))
            continue;
        cancel(cancellation, &timed_out);
        return;
    }
}

void cancellation_set_timeout(Cancellation *cancellation, Nanoseconds timeout)
{
    Runtime *runtime = cancellation->runtime;
    cancellation->deadline = timeout > 0 ? runtime_now(runtime) + timeout : NO_DEADLINE;
    condition_broadcast(runtime, &cancellation->deadline_changed);
    if (timeout > 0 && cancellation->timer.running == 0)
        fiber_group_spawn(runtime, &cancellation->timer, "timer", keep_time, cancellation);
}

/* SESSION-19 */
void cancellation_request(Cancellation *cancellation)
{
    if (cancellation->runtime)
        cancel(cancellation, &requested);
}
