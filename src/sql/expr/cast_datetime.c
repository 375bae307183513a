/* Casts among dates, times, timestamps and intervals (EXPR-33). */
#include "sql/expr/kernel.h"

static const TimeZone *zone_of(const KernelCall *call)
{
    return &call->context->conventions.zone;
}

static int64_t rounded(Type type, int64_t microseconds)
{
    return type.length > 0 ? microseconds_round(microseconds, type.scale) : microseconds;
}

/* Rounding may carry the last microseconds out of range, which PostgreSQL lets pass. */
static Error *store_timestamp(const KernelCall *call, uint32_t row, int64_t timestamp)
{
    if (!timestamp_is_finite(timestamp))
        RESULT(integers) = timestamp;
    else if (call->clips)
        RESULT(integers) = MAX(MIN(timestamp, TIMESTAMP_TOO_LATE), TIMESTAMP_TOO_EARLY);
    else
        TRY(timestamp_make(call->arena, timestamp, &RESULT(integers)));
    RESULT(integers) = rounded(call->type, RESULT(integers));
    return NULL;
}

static int64_t local_argument(const KernelCall *call, uint32_t row)
{
    if (argument_type(call, 0) == TYPE_TIMESTAMPTZ)
        return timestamptz_to_local(zone_of(call), ARGUMENT(0, integers));
    return ARGUMENT(0, integers);
}

KERNEL(date_to_midnight)
{
    int64_t date = ARGUMENT(0, integers);
    int64_t midnight = TIMESTAMP_TOO_LATE;
    if (!call->clips || date < timestamp_to_date(TIMESTAMP_END) || !date_is_finite(date)) {
        TRY(date_to_timestamp(call->arena, date, &midnight));
        if (call->type.id == TYPE_TIMESTAMPTZ)
            midnight = timestamptz_from_local(zone_of(call), midnight);
    }
    return store_timestamp(call, row, midnight);
}

KERNEL(timestamp_to_day)
{
    RESULT(integers) = timestamp_to_date(local_argument(call, row));
    if (!value_is_in_range(TYPE_DATE, RESULT(integers)))
        return datetime_out_of_range(call->arena, "date");
    return NULL;
}

KERNEL(timestamp_to_time)
{
    RESULT(nulls) = !timestamp_is_finite(ARGUMENT(0, integers));
    RESULT(integers) = rounded(call->type, time_add(0, local_argument(call, row)));
    return NULL;
}

KERNEL(timestamp_to_instant)
{
    return store_timestamp(call, row, timestamptz_from_local(zone_of(call), ARGUMENT(0, integers)));
}

KERNEL(instant_to_timestamp)
{
    return store_timestamp(call, row, local_argument(call, row));
}

KERNEL(round_seconds)
{
    RESULT(integers) = rounded(call->type, ARGUMENT(0, integers));
    return NULL;
}

KERNEL(time_to_interval)
{
    RESULT(intervals) = interval_fit(call->type, (Interval){.microseconds = ARGUMENT(0, integers)});
    return NULL;
}

KERNEL(interval_to_time)
{
    RESULT(integers) = rounded(call->type, time_add(0, ARGUMENT(0, intervals).microseconds));
    return NULL;
}

KERNEL(interval_to_interval)
{
    RESULT(intervals) = interval_fit(call->type, ARGUMENT(0, intervals));
    return NULL;
}
