#include "sql/types/type.h"

#include <string.h>

/* clang-format off */

#define WITH_ITS_ARRAY(id, text, catalog_text, held, group, its_oid, array_oid, its_size, ...) \
    [TYPE_##id] = {text, catalog_text, AS_##held, CATEGORY_##group, its_oid, its_size, \
                   .array = TYPE_##id##_ARRAY, __VA_ARGS__}, \
    [TYPE_##id##_ARRAY] = {text "[]", "_" catalog_text, AS_BYTES, CATEGORY_ARRAY, array_oid, -1, \
                           .element = TYPE_##id}

#define LIKE_AN_ARRAY(text, its_oid, of) \
    {text, text, AS_BYTES, CATEGORY_ARRAY, its_oid, -1, .element = TYPE_##of}

#define PSEUDO(text) {.name = (text), .catalog_name = (text), .category = CATEGORY_PSEUDO}
#define PREFERRED .is_preferred = true

const TypeTraits type_traits[TYPE_ID_END] = {
    [TYPE_UNKNOWN] = {"unknown", "unknown", AS_BYTES, CATEGORY_UNKNOWN, 705, .size = -2},
    WITH_ITS_ARRAY(BOOLEAN, "boolean", "bool", INTEGER, BOOLEAN, 16, 1000, 1, PREFERRED),
    WITH_ITS_ARRAY(SMALLINT, "smallint", "int2", INTEGER, NUMBER, 21, 1005, 2),
    WITH_ITS_ARRAY(INTEGER, "integer", "int4", INTEGER, NUMBER, 23, 1007, 4),
    WITH_ITS_ARRAY(BIGINT, "bigint", "int8", INTEGER, NUMBER, 20, 1016, 8),
    WITH_ITS_ARRAY(NUMERIC, "numeric", "numeric", NUMERIC, NUMBER, 1700, 1231, -1),
    WITH_ITS_ARRAY(REAL, "real", "float4", FLOAT, NUMBER, 700, 1021, 4),
    WITH_ITS_ARRAY(DOUBLE, "double precision", "float8", FLOAT, NUMBER, 701, 1022, 8, PREFERRED),
    WITH_ITS_ARRAY(TEXT, "text", "text", BYTES, STRING, 25, 1009, -1, PREFERRED),
    WITH_ITS_ARRAY(VARCHAR, "character varying", "varchar", BYTES, STRING, 1043, 1015, -1),
    WITH_ITS_ARRAY(CHAR, "character", "bpchar", BYTES, STRING, 1042, 1014, -1),
    WITH_ITS_ARRAY(DATE, "date", "date", INTEGER, DATETIME, 1082, 1182, 4),
    WITH_ITS_ARRAY(TIME, "time without time zone", "time", INTEGER, DATETIME, 1083, 1183, 8),
    WITH_ITS_ARRAY(TIMESTAMP, "timestamp without time zone", "timestamp", INTEGER, DATETIME,
                   1114, 1115, 8),
    WITH_ITS_ARRAY(TIMESTAMPTZ, "timestamp with time zone", "timestamptz", INTEGER, DATETIME,
                   1184, 1185, 8, PREFERRED),
    WITH_ITS_ARRAY(INTERVAL, "interval", "interval", INTERVAL, TIMESPAN, 1186, 1187, 16, PREFERRED),
    WITH_ITS_ARRAY(BYTEA, "bytea", "bytea", BYTES, OTHER, 17, 1001, -1),
    WITH_ITS_ARRAY(UUID, "uuid", "uuid", BYTES, OTHER, 2950, 2951, 16),
    WITH_ITS_ARRAY(OID, "oid", "oid", INTEGER, NUMBER, 26, 1028, 4, PREFERRED),
    WITH_ITS_ARRAY(NAME, "name", "name", BYTES, STRING, 19, 1003, 64),
    WITH_ITS_ARRAY(QUOTED_CHAR, "\"char\"", "char", BYTES, INTERNAL, 18, 1002, 1),
    WITH_ITS_ARRAY(XID, "xid", "xid", INTEGER, OTHER, 28, 1011, 4),
    WITH_ITS_ARRAY(ACLITEM, "aclitem", "aclitem", BYTES, OTHER, 1033, 1034, 12),
    WITH_ITS_ARRAY(REGTYPE, "regtype", "regtype", INTEGER, NUMBER, 2206, 2211, 4),
    WITH_ITS_ARRAY(REGCLASS, "regclass", "regclass", BYTES, NUMBER, 2205, 2210, 4),
    WITH_ITS_ARRAY(REGNAMESPACE, "regnamespace", "regnamespace", BYTES, NUMBER, 4089, 4090, 4),
    WITH_ITS_ARRAY(REGPROC, "regproc", "regproc", BYTES, NUMBER, 24, 1008, 4),
    WITH_ITS_ARRAY(REGROLE, "regrole", "regrole", BYTES, NUMBER, 4096, 4097, 4),
    [TYPE_PG_NODE_TREE] = {"pg_node_tree", "pg_node_tree", AS_BYTES, CATEGORY_INTERNAL, 194,
                           .size = -1},
    [TYPE_INT2VECTOR] = LIKE_AN_ARRAY("int2vector", 22, SMALLINT),
    [TYPE_OIDVECTOR] = LIKE_AN_ARRAY("oidvector", 30, OID),
    [TYPE_ARRAY_ENTRY] = LIKE_AN_ARRAY("record", 2249, INTEGER),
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
    case TYPE_NAME:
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
    if (scalar.length == 0) {
        buffer_append_text(out, type_name(type.id));
        return;
    }
    if (type_has_seconds(scalar.id))
        format_time_type(out, scalar);
    else if (scalar.id == TYPE_NUMERIC)
        buffer_format(out, "numeric(%d,%d)", scalar.length, scalar.scale);
    else
        buffer_format(out, "%s(%d)", type_name(scalar.id), scalar.length);
    if (type_is_array(type.id))
        buffer_append_text(out, "[]");
}
