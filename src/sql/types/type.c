#include "sql/types/type.h"

#include <string.h>

/* clang-format off */

#define WITH_ITS_ARRAY(id, text, catalog_text, held, group, ...) \
    [TYPE_##id] = {text, catalog_text, held, CATEGORY_##group, .array = TYPE_##id##_ARRAY, __VA_ARGS__}, \
    [TYPE_##id##_ARRAY] = {text "[]", "_" catalog_text, AS_BYTES, CATEGORY_ARRAY, .element = TYPE_##id}

#define PSEUDO(text) {.name = (text), .catalog_name = (text), .category = CATEGORY_PSEUDO}

const TypeTraits type_traits[TYPE_ID_END] = {
    [TYPE_UNKNOWN] = {"unknown", "unknown", AS_BYTES, .category = CATEGORY_UNKNOWN},
    WITH_ITS_ARRAY(BOOLEAN, "boolean", "bool", AS_INTEGER, BOOLEAN, .is_preferred = true),
    WITH_ITS_ARRAY(SMALLINT, "smallint", "int2", AS_INTEGER, NUMBER),
    WITH_ITS_ARRAY(INTEGER, "integer", "int4", AS_INTEGER, NUMBER),
    WITH_ITS_ARRAY(BIGINT, "bigint", "int8", AS_INTEGER, NUMBER),
    WITH_ITS_ARRAY(NUMERIC, "numeric", "numeric", AS_NUMERIC, NUMBER),
    WITH_ITS_ARRAY(REAL, "real", "float4", AS_FLOAT, NUMBER),
    WITH_ITS_ARRAY(DOUBLE, "double precision", "float8", AS_FLOAT, NUMBER, .is_preferred = true),
    WITH_ITS_ARRAY(TEXT, "text", "text", AS_BYTES, STRING, .is_preferred = true),
    WITH_ITS_ARRAY(VARCHAR, "character varying", "varchar", AS_BYTES, STRING),
    WITH_ITS_ARRAY(CHAR, "character", "bpchar", AS_BYTES, STRING),
    WITH_ITS_ARRAY(DATE, "date", "date", AS_INTEGER, DATETIME),
    WITH_ITS_ARRAY(TIME, "time without time zone", "time", AS_INTEGER, DATETIME),
    WITH_ITS_ARRAY(TIMESTAMP, "timestamp without time zone", "timestamp", AS_INTEGER, DATETIME),
    WITH_ITS_ARRAY(TIMESTAMPTZ, "timestamp with time zone", "timestamptz", AS_INTEGER, DATETIME,
                   .is_preferred = true),
    WITH_ITS_ARRAY(INTERVAL, "interval", "interval", AS_INTERVAL, TIMESPAN, .is_preferred = true),
    WITH_ITS_ARRAY(BYTEA, "bytea", "bytea", AS_BYTES, OTHER),
    WITH_ITS_ARRAY(UUID, "uuid", "uuid", AS_BYTES, OTHER),
    [TYPE_ANY] = PSEUDO("any"),
    [TYPE_ANYELEMENT] = PSEUDO("anyelement"),
    [TYPE_ANYNONARRAY] = PSEUDO("anynonarray"),
    [TYPE_ANYARRAY] = PSEUDO("anyarray"),
    [TYPE_ANYCOMPATIBLE] = PSEUDO("anycompatible"),
    [TYPE_ANYCOMPATIBLEARRAY] = PSEUDO("anycompatiblearray"),
};

/* clang-format on */

static const char *const qualifier_texts[QUALIFIER_END] = {
    [QUALIFIER_NONE] = "",
    [QUALIFIER_YEAR] = " year",
    [QUALIFIER_MONTH] = " month",
    [QUALIFIER_DAY] = " day",
    [QUALIFIER_HOUR] = " hour",
    [QUALIFIER_MINUTE] = " minute",
    [QUALIFIER_SECOND] = " second",
    [QUALIFIER_YEAR_TO_MONTH] = " year to month",
    [QUALIFIER_DAY_TO_HOUR] = " day to hour",
    [QUALIFIER_DAY_TO_MINUTE] = " day to minute",
    [QUALIFIER_DAY_TO_SECOND] = " day to second",
    [QUALIFIER_HOUR_TO_MINUTE] = " hour to minute",
    [QUALIFIER_HOUR_TO_SECOND] = " hour to second",
    [QUALIFIER_MINUTE_TO_SECOND] = " minute to second",
};

bool type_has_seconds(TypeId id)
{
    return id == TYPE_TIME || id == TYPE_TIMESTAMP || id == TYPE_TIMESTAMPTZ || id == TYPE_INTERVAL;
}

bool type_takes_modifiers(TypeId id)
{
    id = type_scalar(type_of(id)).id;
    return id == TYPE_NUMERIC || id == TYPE_VARCHAR || id == TYPE_CHAR || type_has_seconds(id);
}

bool type_equal(Type left, Type right)
{
    return left.id == right.id && left.length == right.length && left.scale == right.scale;
}

TypeId type_widest_comparable(TypeId id)
{
    switch (id) {
    case TYPE_SMALLINT:
    case TYPE_INTEGER:
        return TYPE_BIGINT;
    case TYPE_REAL:
        return TYPE_DOUBLE;
    case TYPE_VARCHAR:
        return TYPE_TEXT;
    default:
        return id;
    }
}

bool types_are_comparable(TypeId left, TypeId right)
{
    return type_widest_comparable(left) == type_widest_comparable(right);
}

Error *type_check_collation(Arena *arena, TypeId id)
{
    if (id == TYPE_UNKNOWN || type_category(type_scalar(type_of(id)).id) == CATEGORY_STRING)
        return NULL;
    return error_new(arena, SQLSTATE_DATATYPE_MISMATCH, "collations are not supported by type %s",
                     type_name(id));
}

TypeId type_named(const char *catalog_name)
{
    for (TypeId id = TYPE_BOOLEAN; id < TYPE_ID_COUNT; id++) {
        if (strcmp(type_traits[id].catalog_name, catalog_name) == 0)
            return id;
    }
    return TYPE_UNKNOWN;
}

const char *type_name(TypeId id)
{
    return type_traits[id].name;
}

static void format_time_type(Buffer *out, Type type)
{
    const char *name = type_name(type.id);
    int first_word = (int)strcspn(name, " ");
    buffer_format(out, "%.*s%s", first_word, name, qualifier_texts[type.length]);
    if (type.length == QUALIFIER_NONE || type.scale < TIME_MAX_SCALE)
        buffer_format(out, "(%d)", type.scale);
    buffer_append_text(out, name + first_word);
}

void type_format(Buffer *out, Type type)
{
    Type scalar = type_scalar(type);
    if (scalar.length == 0)
        buffer_append_text(out, type_name(scalar.id));
    else if (type_has_seconds(scalar.id))
        format_time_type(out, scalar);
    else if (scalar.id == TYPE_NUMERIC)
        buffer_format(out, "numeric(%d,%d)", scalar.length, scalar.scale);
    else
        buffer_format(out, "%s(%d)", type_name(scalar.id), scalar.length);
    if (type_is_array(type.id))
        buffer_append_text(out, "[]");
}
