#include "sql/types/conventions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/message.h"
#include "sql/types/interval.h"
#include "sql/types/scan.h"

const Conventions default_conventions = {0};

bool conventions_equal(const Conventions *left, const Conventions *right)
{
    return strcmp(left->zone.name, right->zone.name) == 0;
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
        interval_parse(arena, text, &interval) || interval.months != 0 || interval.days != 0)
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

typedef struct Setting {
    const char *name;
    const char *default_value;
    bool (*set)(Conventions *conventions, Arena *arena, const char *value);
    const char *(*show)(const Conventions *conventions, Arena *arena);
} Setting;

static const Setting settings[] = {
    {"TimeZone", "UTC", set_zone, show_zone},
};

static const Setting *find_setting(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (strcasecmp(settings[i].name, name) == 0)
            return &settings[i];
    }
    return NULL;
}

bool conventions_have_setting(const char *name)
{
    return find_setting(name) != NULL;
}

Error *conventions_set(Conventions *conventions, Arena *arena, const char *name, TextList values)
{
    const Setting *setting = find_setting(name);
    ASSERT(setting);
    if (values.count > 1)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "SET %s takes only one argument",
                         name);
    const char *value = values.count > 0 ? values.items[0] : setting->default_value;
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
