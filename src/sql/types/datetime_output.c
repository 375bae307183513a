/* Dates, times and timestamps as text, in each DateStyle. */
#include <inttypes.h>

#include "sql/types/calendar.h"
#include "sql/types/clock.h"
#include "sql/types/datetime.h"

static void format_date(Buffer *out, const Conventions *conventions, CivilDate date)
{
    static const char separators[] = {
        [DATE_STYLE_POSTGRES] = '-', [DATE_STYLE_SQL] = '/', [DATE_STYLE_GERMAN] = '.'};
    DateStyle style = conventions->date_style;
    bool day_is_first = conventions->date_order == ORDER_DMY || style == DATE_STYLE_GERMAN;
    if (style == DATE_STYLE_ISO)
        buffer_format(out, "%04" PRId64 "-%02d-%02d", date.year, date.month, date.day);
    else
        buffer_format(out, "%02d%c%02d%c%04" PRId64, day_is_first ? date.day : date.month,
                      separators[style], day_is_first ? date.month : date.day, separators[style],
                      date.year);
}

static void format_timestamp(Buffer *out, const Conventions *conventions, CivilDate date,
                             int64_t local)
{
    bool is_in_words = conventions->date_style == DATE_STYLE_POSTGRES;
    const char *weekday =
        &"SunMonTueWedThuFriSat"[3 * (size_t)day_of_week(timestamp_to_date(local))];
    const char *month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * (size_t)(date.month - 1)];
    if (!is_in_words)
        format_date(out, conventions, date);
    else if (conventions->date_order == ORDER_DMY)
        buffer_format(out, "%.3s %02d %.3s", weekday, date.day, month);
    else
        buffer_format(out, "%.3s %.3s %02d", weekday, month, date.day);
    buffer_append_byte(out, ' ');
    clock_format(out, 2, (uint64_t)time_add(0, local));
    if (is_in_words)
        buffer_format(out, " %04" PRId64, date.year);
}

static void format_zone(Buffer *out, const Conventions *conventions, int64_t instant)
{
    if (conventions->date_style == DATE_STYLE_ISO) {
        zone_offset_format(out, time_zone_offset(&conventions->zone, instant), ":");
        return;
    }
    buffer_append_byte(out, ' ');
    time_zone_abbreviate(out, &conventions->zone, instant);
}

void datetime_format(Buffer *out, const Conventions *conventions, TypeId type, int64_t value)
{
    if (type == TYPE_TIME) {
        clock_format(out, 2, (uint64_t)value);
        return;
    }
    if (type == TYPE_DATE ? !date_is_finite(value) : !timestamp_is_finite(value)) {
        buffer_append_text(out, value < 0 ? "-infinity" : "infinity");
        return;
    }
    int64_t local =
        type == TYPE_TIMESTAMPTZ ? timestamptz_to_local(&conventions->zone, value) : value;
    CivilDate date = date_to_civil(type == TYPE_DATE ? value : timestamp_to_date(local));
    bool is_bc = date.year <= 0;
    if (is_bc)
        date.year = 1 - date.year;

    if (type == TYPE_DATE)
        format_date(out, conventions, date);
    else
        format_timestamp(out, conventions, date, local);
    if (type == TYPE_TIMESTAMPTZ)
        format_zone(out, conventions, value);
    if (is_bc)
        buffer_append_text(out, " BC");
}
