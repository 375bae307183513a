/* The text H:MM:SS.ffffff, which timestamps and intervals share. For this folder only. */
#pragma once

#include "sql/types/interval.h"

/* The fields as they were written, not yet checked. */
typedef struct Clock {
    uint64_t hours;
    uint64_t minutes;
    uint64_t seconds;
    int64_t microseconds;
    bool has_two_fields; /* and no fraction, so that it might as well be minutes and seconds */
} Clock;

/* Takes H:M, M:S.f or H:M:S[.f] from the front of `*text`. Takes nothing if it fails. */
bool clock_scan(Arena *arena, Bytes *text, Clock *clock);

/* Whether the minutes and seconds exist. A leap second does. */
bool clock_is_valid(Clock clock);

Int128 clock_microseconds(Clock clock);

/* With at least two digits of hours, and no trailing zeros in the fraction. */
void clock_format(Buffer *out, uint64_t microseconds);
