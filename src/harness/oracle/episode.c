#include "harness/oracle/episode.h"

const char *episode_fate(const Episode *episode)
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
    return episode->ending == ENDED_UNKNOWN ? answered[episode->answer] : known[episode->ending];
}

Anomaly *anomaly_new(Arena *arena, const char *name, const char *format, ...)
{
    Anomaly *anomaly = NEW(arena, Anomaly);
    va_list arguments;
    va_start(arguments, format);
    *anomaly = (Anomaly){.name = name, .explanation = arena_format_list(arena, format, arguments)};
    va_end(arguments);
    return anomaly;
}
