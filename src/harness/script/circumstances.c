#include "harness/script/circumstances.h"

#include <string.h>

/* For elections, liveness and time-outs to run their course. */
#define AFTERMATH (60 * SECONDS)

static bool is_of_class(const Error *error, const char *class)
{
    return strncmp(error->sqlstate, class, 2) == 0;
}

bool error_is_circumstantial(const Error *error)
{
    return error &&
           (is_of_class(error, "08") || is_of_class(error, "40") || is_of_class(error, "57") ||
            is_of_class(error, "58") || error_is(error, SQLSTATE_DISK_FULL));
}

bool error_is_unaccounted(const Error *error, Circumstances circumstances)
{
    bool met_any_fault = circumstances.met_fault || circumstances.met_fault_point;
    if (!error_is_circumstantial(error))
        return false;
    if (is_of_class(error, "08"))
        return !circumstances.has_lost_gateway;
    if (error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN))
        return !(circumstances.has_tried_commit && met_any_fault);
    if (is_of_class(error, "40"))
        return !(circumstances.had_rival || met_any_fault);
    if (is_of_class(error, "57"))
        return !circumstances.was_cancelled;
    return !circumstances.met_fault;
}

void journal_observe(Journal *journal, const Event *event)
{
    const char *kind = event->kind;
    if (kind[0] == 'f' && strncmp(kind, "fault-", strlen("fault-")) == 0)
        *(strcmp(kind, "fault-fired") == 0 ? &journal->fault_point_time : &journal->fault_time) =
            event->time + 1;
    else if (kind[0] == 'n' && strcmp(kind, "node-restarted") == 0)
        journal->fault_time = event->time + 1;
}

bool fault_is_near(Nanoseconds fault_time, Nanoseconds began)
{
    return fault_time > 0 && fault_time + AFTERMATH >= began;
}
