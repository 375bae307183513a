#include "sql/types/conventions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/message.h"
#include "sql/types/floating.h"
#include "sql/types/interval.h"
#include "sql/types/scan.h"

const Conventions default_conventions = {0};

bool conventions_equal(const Conventions *left, const Conventions *right)
{
    return strcmp(left->zone.name, right->zone.name) == 0 &&
           left->date_style == right->date_style && left->date_order == right->date_order &&
           left->interval_style == right->interval_style &&
           left->float_digits_beyond_default == right->float_digits_beyond_default &&
           left->escapes_bytea == right->escapes_bytea;
}

static bool set_offset(Conventions *conventions, double seconds_east)
{
    if (!(fabs(seconds_east) < 7 * SECONDS_PER_DAY))
        return false;
    conventions->zone = time_zone_fixed((int32_t)seconds_east);
    return true;
}

/* INTERVAL '-08:00' */
static bool set_offset_by_interval(Conventions *conventions, Arena *arena, Bytes text)
{
    Interval interval;
    text = input_trimmed(text);
    if (!scan_byte(&text, '\'') || text.size == 0 || text.data[--text.size] != '\'' ||
        interval_parse(arena, conventions, type_of(TYPE_INTERVAL), text, &interval) ||
        interval.months != 0 || interval.days != 0)
        return false;
    int64_t seconds = interval.microseconds / MICROSECONDS_PER_SECOND;
    return set_offset(conventions, (double)seconds);
}

/* A bare number is hours east of UTC, although any other offset counts westward. */
static bool set_zone(Conventions *conventions, Arena *arena, const char *value)
{
    Bytes rest = bytes_of_text(value);
    if (word_is(scan_letters(&rest), "interval"))
        return set_offset_by_interval(conventions, arena, rest);
    char *end = NULL;
    double hours = strtod(value, &end);
    if (end != value && *end == '\0')
        return set_offset(conventions, hours * 3600);
    return time_zone_open(bytes_of_text(value), &conventions->zone);
}

static const char *show_zone(const Conventions *conventions, Arena *arena)
{
    (void)arena;
    return time_zone_name(&conventions->zone);
}

static const char *const date_styles[] = {"ISO", "Postgres", "SQL", "German", NULL};
static const char *const date_orders[] = {"MDY", "DMY", "YMD", NULL};
static const char *const interval_styles[] = {"postgres", "postgres_verbose", "sql_standard",
                                              "iso_8601", NULL};
static const char *const bytea_outputs[] = {"hex", "escape", NULL};

/* The name's position, or -1. */
static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++) {
        if (strcasecmp(names[i], name) == 0)
            return i;
    }
    return -1;
}

static int find_date_order(const char *name)
{
    if (word_is_among(bytes_of_text(name), "euro european"))
        return ORDER_DMY;
    if (word_is_among(bytes_of_text(name), "us noneuro noneuropean"))
        return ORDER_MDY;
    return find_name(date_orders, name);
}

/* False if another has been chosen already. */
static bool choose(int *chosen, int found)
{
    bool agrees = found < 0 || *chosen < 0 || *chosen == found;
    *chosen = MAX(*chosen, found);
    return agrees;
}

/* A style, an order or both. What is left out stays, unless "default" is in the list. */
static bool set_date_style(Conventions *conventions, Arena *arena, const char *value)
{
    int style = -1;
    int order = -1;
    Bytes rest = input_trimmed(bytes_of_text(value));
    for (bool goes_on = rest.size > 0; goes_on; goes_on = scan_byte(&rest, ',')) {
        scan_spaces(&rest);
        const char *name = bytes_to_text(arena, scan_letters(&rest));
        scan_spaces(&rest);
        int named_style =
            find_name(date_styles, strcasecmp(name, "postgresql") ? name : "postgres");
        int named_order = find_date_order(name);
        if (strcasecmp(name, "default") == 0) {
            conventions->date_style = DATE_STYLE_ISO;
            conventions->date_order = ORDER_MDY;
        } else if (MAX(named_style, named_order) < 0 || !choose(&style, named_style) ||
                   !choose(&order, named_order)) {
            return false;
        }
    }
    if (style >= 0)
        conventions->date_style = (DateStyle)style;
    if (order >= 0 || style == DATE_STYLE_GERMAN)
        conventions->date_order = order >= 0 ? (DateOrder)order : ORDER_DMY;
    return rest.size == 0;
}

static const char *show_date_style(const Conventions *conventions, Arena *arena)
{
    return arena_format(arena, "%s, %s", date_styles[conventions->date_style],
                        date_orders[conventions->date_order]);
}

static bool set_interval_style(Conventions *conventions, Arena *arena, const char *value)
{
    (void)arena;
    int style = find_name(interval_styles, value);
    conventions->interval_style = (IntervalStyle)style;
    return style >= 0;
}

static const char *show_interval_style(const Conventions *conventions, Arena *arena)
{
    (void)arena;
    return interval_styles[conventions->interval_style];
}

static bool set_float_digits(Conventions *conventions, Arena *arena, const char *value)
{
    double digits = 0;
    if (floating_parse(arena, TYPE_DOUBLE, bytes_of_text(value), &digits) ||
        !(rint(digits) >= -15 && rint(digits) <= 3))
        return false;
    conventions->float_digits_beyond_default = (int16_t)(rint(digits) - 1);
    return true;
}

static const char *show_float_digits(const Conventions *conventions, Arena *arena)
{
    return arena_format(arena, "%d", conventions_extra_float_digits(conventions));
}

static bool set_bytea_output(Conventions *conventions, Arena *arena, const char *value)
{
    (void)arena;
    conventions->escapes_bytea = find_name(bytea_outputs, value) > 0;
    return find_name(bytea_outputs, value) >= 0;
}

static const char *show_bytea_output(const Conventions *conventions, Arena *arena)
{
    (void)arena;
    return bytea_outputs[conventions->escapes_bytea];
}

typedef struct Setting {
    const char *name;
    const char *default_value;
    bool (*set)(Conventions *conventions, Arena *arena, const char *value);
    const char *(*show)(const Conventions *conventions, Arena *arena);
} Setting;

static const Setting settings[] = {
    {"TimeZone", "UTC", set_zone, show_zone},
    {"DateStyle", "ISO, MDY", set_date_style, show_date_style},
    {"IntervalStyle", "postgres", set_interval_style, show_interval_style},
    {"extra_float_digits", "1", set_float_digits, show_float_digits},
    {"bytea_output", "hex", set_bytea_output, show_bytea_output},
};

static const Setting *find_setting(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (strcasecmp(settings[i].name, name) == 0)
            return &settings[i];
    }
    return NULL;
}

Error *conventions_set(Conventions *conventions, Arena *arena, const char *name, TextList values)
{
    const Setting *setting = find_setting(name);
    ASSERT(setting);
    if (values.count > 1 && setting->set != set_date_style)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "SET %s takes only one argument",
                         name);
    Buffer list = {.arena = arena};
    EACH(item, values)
        buffer_format(&list, "%s%s", item == values.items ? "" : ", ", *item);
    const char *value = values.count > 0 ? buffer_text(&list) : setting->default_value;
    Conventions changed = *conventions;
    if (!setting->set(&changed, arena, value))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "invalid value for parameter \"%s\": \"%s\"", setting->name, value);
    *conventions = changed;
    return NULL;
}

const char *conventions_show(const Conventions *conventions, Arena *arena, const char *name)
{
    const Setting *setting = find_setting(name);
    ASSERT(setting);
    return setting->show(conventions, arena);
}

ConventionsSpec *conventions_to_spec(Arena *arena, const Conventions *conventions)
{
    if (conventions_equal(conventions, &default_conventions))
        return NULL;
    ConventionsSpec *spec = NEW_MESSAGE(arena, conventions_spec);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        MESSAGE_APPEND(arena, spec, values, (char *)settings[i].show(conventions, arena));
    return spec;
}

Error *conventions_from_spec(Arena *arena, const ConventionsSpec *spec, Conventions *conventions)
{
    *conventions = default_conventions;
    for (size_t i = 0; spec && i < spec->n_values; i++) {
        if (i >= COUNT_OF(settings) || !settings[i].set(conventions, arena, spec->values[i]))
            return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                             "a message has a setting that is not valid");
    }
    return NULL;
}
