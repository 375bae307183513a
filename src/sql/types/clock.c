#include "sql/types/clock.h"

#include <inttypes.h>
#include <math.h>

#include "sql/types/scan.h"

bool clock_scan(Arena *arena, Bytes *text, Clock *clock)
{
    Bytes rest = *text;
    uint64_t numbers[3] = {0};
    size_t count = 0;
    do {
        Bytes digits = scan_digits(&rest);
        if (digits.size == 0)
            return false;
        numbers[count++] = digits_value(digits);
    } while (count < COUNT_OF(numbers) && scan_byte(&rest, ':'));
    if (count == 1)
        return false;

    double fraction = 0;
    bool has_fraction = scan_fraction(arena, &rest, &fraction);
    if (count == 2 && has_fraction)
        *clock = (Clock){.minutes = numbers[0], .seconds = numbers[1]};
    else
        *clock = (Clock){numbers[0], numbers[1], numbers[2], .has_two_fields = count == 2};
    clock->microseconds = (int64_t)rint(fraction * 1e6);
    *text = rest;
    return true;
}

bool clock_is_valid(Clock clock)
{
    return clock.minutes < 60 && clock.seconds <= 60;
}

Int128 clock_microseconds(Clock clock)
{
    Int128 seconds = ((Int128)clock.hours * 60 + clock.minutes) * 60 + clock.seconds;
    return seconds * MICROSECONDS_PER_SECOND + clock.microseconds;
}

void clock_format(Buffer *out, uint64_t microseconds)
{
    uint64_t seconds = microseconds / MICROSECONDS_PER_SECOND;
    buffer_format(out, "%02" PRIu64 ":%02d:%02d", seconds / 3600, (int)(seconds / 60 % 60),
                  (int)(seconds % 60));

    int fraction = (int)(microseconds % MICROSECONDS_PER_SECOND);
    if (fraction == 0)
        return;
    buffer_format(out, ".%06d", fraction);
    while (out->data[out->size - 1] == '0')
        out->size--;
}
