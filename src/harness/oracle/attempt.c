#include "harness/oracle/attempt.h"

const char *attempt_fate(const Attempt *attempt)
{
    static const char *const known[ENDING_COUNT] = {
        [ENDED_COMMITTED] = "committed",
        [ENDED_ABORTED] = "aborted",
    };
    static const char *const answered[ENDING_COUNT] = {
        [ENDED_UNKNOWN] = "ended unknown",
        [ENDED_COMMITTED] = "ended unknown and later was said to have committed",
        [ENDED_ABORTED] = "ended unknown and later was said to have aborted",
    };
    return attempt->ending == ENDED_UNKNOWN ? answered[attempt->answer] : known[attempt->ending];
}

const Anomaly *anomaly_new(Arena *arena, const char *name, const char *format, ...)
{
    Anomaly *anomaly = NEW(arena, Anomaly);
    va_list arguments;
    va_start(arguments, format);
    *anomaly = (Anomaly){name, arena_format_list(arena, format, arguments)};
    va_end(arguments);
    return anomaly;
}
