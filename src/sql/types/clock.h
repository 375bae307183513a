/* The text H:MM:SS.ffffff, which times and intervals share. For this folder only. */
#pragma once

#include "sql/types/datetime_tokens.h"
#include "sql/types/interval.h"

typedef struct Clock {
    int64_t hours;
    int64_t minutes;
    int64_t seconds; /* 60 is a leap second */
    int64_t microseconds;
} Clock;

/* Reads all of H:M, M:S.f or H:M:S[.f]. Two whole numbers may be asked to be M:S. */
Verdict clock_parse(Arena *arena, Bytes text, bool starts_at_minutes, Clock *clock);

/* Reads all of a text that is empty, or a point and any digits. */
Verdict clock_parse_fraction(Arena *arena, Bytes text, Clock *clock);

Int128 clock_microseconds(Clock clock);

/* With at least so many digits of hours. */
void clock_format(Buffer *out, int hour_digits, uint64_t microseconds);

/* With at least so many whole digits, and no trailing zeros in the fraction. */
void seconds_format(Buffer *out, int whole_digits, uint64_t microseconds);
