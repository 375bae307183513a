/* The settings that decide what a value's text means, and which local time an instant has. */
#pragma once

#include "proto/types.pb-c.h"
#include "sql/types/time_zone.h"

typedef enum DateStyle {
    DATE_STYLE_ISO,
    DATE_STYLE_POSTGRES,
    DATE_STYLE_SQL,
    DATE_STYLE_GERMAN,
} DateStyle;

typedef enum DateOrder {
    ORDER_MDY,
    ORDER_DMY,
    ORDER_YMD,
} DateOrder;

typedef enum IntervalStyle {
    INTERVAL_STYLE_POSTGRES,
    INTERVAL_STYLE_POSTGRES_VERBOSE,
    INTERVAL_STYLE_SQL_STANDARD,
    INTERVAL_STYLE_ISO_8601,
} IntervalStyle;

/* It may be copied by value. Zeroed is the defaults. */
typedef struct Conventions {
    TimeZone zone;
    DateStyle date_style;
    DateOrder date_order;
    IntervalStyle interval_style;
    int16_t float_digits_beyond_default;
    bool escapes_bytea;
} Conventions;

extern const Conventions default_conventions;

static inline int conventions_extra_float_digits(const Conventions *conventions)
{
    return 1 + conventions->float_digits_beyond_default;
}

/* Whether a statement that was bound under the one is also right under the other. */
bool conventions_equal(const Conventions *left, const Conventions *right);

/* For a setting that is one of these; names ignore case. No values means the default. 22023 changes
 * nothing. */
Error *conventions_set(Conventions *conventions, Arena *arena, const char *name, TextList values);

/* As SHOW gives it. May borrow from the conventions. */
const char *conventions_show(const Conventions *conventions, Arena *arena, const char *name);

/* NULL for the defaults. The spec borrows from the conventions. 08P01 for a bad one. */
ConventionsSpec *conventions_to_spec(Arena *arena, const Conventions *conventions);
Error *conventions_from_spec(Arena *arena, const ConventionsSpec *spec, Conventions *conventions);
