#include "sql/types/clock.h"

#include <inttypes.h>
#include <math.h>

#include "sql/types/scan.h"

Verdict clock_parse_fraction(Arena *arena, Bytes text, Clock *clock)
{
    double fraction = 0;
    if (scan_fraction(arena, &text, &fraction))
        clock->microseconds = (int64_t)rint(fraction * 1e6);
    return well_formed_if(text.size == 0);
}

Verdict clock_parse(Arena *arena, Bytes text, bool starts_at_minutes, Clock *clock)
{
    uint64_t first = digits_value(scan_digits(&text));
    *clock = (Clock){.hours = (int64_t)MIN(first, INT64_MAX)};
    READ(in_range_if(first <= INT64_MAX));
    READ(well_formed_if(scan_byte(&text, ':')));
    READ(scan_field(&text, &clock->minutes));
    if (scan_byte(&text, ':'))
        READ(scan_field(&text, &clock->seconds));
    else if (text.size > 0 || starts_at_minutes)
        *clock = (Clock){.minutes = clock->hours, .seconds = clock->minutes};
    READ(clock_parse_fraction(arena, text, clock));
    return in_range_if(clock->minutes < 60 && clock->seconds <= 60);
}

Int128 clock_microseconds(Clock clock)
{
    Int128 seconds = ((Int128)clock.hours * 60 + clock.minutes) * 60 + clock.seconds;
    return seconds * MICROSECONDS_PER_SECOND + clock.microseconds;
}

void clock_format(Buffer *out, int hour_digits, uint64_t microseconds)
{
    uint64_t minutes = microseconds / MICROSECONDS_PER_MINUTE;
    buffer_format(out, "%0*" PRIu64 ":%02d:", hour_digits, minutes / 60, (int)(minutes % 60));
    seconds_format(out, 2, microseconds % MICROSECONDS_PER_MINUTE);
}

void seconds_format(Buffer *out, int whole_digits, uint64_t microseconds)
{
    buffer_format(out, "%0*" PRIu64 ".%06d", whole_digits, microseconds / MICROSECONDS_PER_SECOND,
                  (int)(microseconds % MICROSECONDS_PER_SECOND));
    while (out->data[out->size - 1] == '0')
        out->size--;
    if (out->data[out->size - 1] == '.')
        out->size--;
}
