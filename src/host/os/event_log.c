#include "host/os/event_log.h"

#include <inttypes.h>

#include "host/os/log.h"

#define ORDERLY_SQLSTATE "00000"

static Bytes text_in(const Event *event, const char *name)
{
    return event_field(event, name)->bytes;
}

static void log_client(Arena *scratch, const Event *event, const char *verb)
{
    Bytes sqlstate = text_in(event, "sqlstate");
    if (bytes_equal(sqlstate, bytes_of_text(ORDERLY_SQLSTATE)))
        return;
    log_sparingly("%s the client at %.*s: user=%s sqlstate=%.*s reason=%s", verb,
                  BYTES_ARGUMENTS(text_in(event, "peer")),
                  log_quote(scratch, text_in(event, "user")), BYTES_ARGUMENTS(sqlstate),
                  log_quote(scratch, text_in(event, "reason")));
}

void event_log_consider(Arena *scratch, const Event *event)
{
    if (names_equal(event->kind, "peer-down"))
        log_line("n%" PRId64 " is down", event_field(event, "peer")->number);
    else if (names_equal(event->kind, "peer-up"))
        log_line("n%" PRId64 " is up", event_field(event, "peer")->number);
    else if (names_equal(event->kind, "connection-refused"))
        log_client(scratch, event, "refused");
    else if (names_equal(event->kind, "connection-closed"))
        log_client(scratch, event, "lost");
}
