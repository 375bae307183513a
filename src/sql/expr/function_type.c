/* Functions about types, references, encodings and sizes (FUNC-64 to FUNC-67). */
#include "sql/expr/cast_catalog.h"
#include "sql/expr/function_table.h"
#include "sql/types/catalog_types.h"

/* By the numbers that pg_database has for them. */
static const char *const encodings[] = {
    "SQL_ASCII", "EUC_JP",        "EUC_CN",     "EUC_KR",     "EUC_TW",     "EUC_JIS_2004",
    "UTF8",      "MULE_INTERNAL", "LATIN1",     "LATIN2",     "LATIN3",     "LATIN4",
    "LATIN5",    "LATIN6",        "LATIN7",     "LATIN8",     "LATIN9",     "LATIN10",
    "WIN1256",   "WIN1258",       "WIN866",     "WIN874",     "KOI8R",      "WIN1251",
    "WIN1252",   "ISO_8859_5",    "ISO_8859_6", "ISO_8859_7", "ISO_8859_8", "WIN1250",
    "WIN1253",   "WIN1254",       "WIN1255",    "WIN1257",    "KOI8U",      "SJIS",
    "BIG5",      "GBK",           "UHC",        "GB18030",    "JOHAB",      "SHIFT_JIS_2004",
};

LOCAL_KERNEL(name_encoding)
{
    uint64_t number = (uint64_t)ARGUMENT(0, integers);
    RESULT(strings) = bytes_of_text(number < COUNT_OF(encodings) ? encodings[number] : "");
    return NULL;
}

LOCAL_KERNEL(name_own_encoding)
{
    RESULT(strings) = bytes_of_text("UTF8");
    return NULL;
}

LOCAL_KERNEL(identify_type)
{
    RESULT(integers) = type_traits[argument_type(call, 0)].oid;
    return NULL;
}

/* `character` alone would mean character(1), so a column that has no length is a `bpchar`. */
LOCAL_KERNEL(spell_type)
{
    RESULT(nulls) = ARGUMENT(0, nulls);
    if (RESULT(nulls))
        return NULL;
    uint32_t oid = (uint32_t)ARGUMENT(0, integers);
    bool has_modifier = !ARGUMENT(1, nulls);
    Type type =
        type_with_modifier(type_with_oid(oid), has_modifier ? (int32_t)ARGUMENT(1, integers) : -1);
    Buffer text = {.arena = call->arena};
    if (type_traits[type.id].oid != oid)
        buffer_append_text(&text, oid == 0 ? "-" : "???");
    else if (has_modifier && type_equal(type_scalar(type), type_of(TYPE_CHAR)))
        buffer_append_text(&text, type_is_array(type.id) ? "bpchar[]" : "bpchar");
    else
        type_format(&text, type);
    RESULT(strings) = buffer_bytes(&text);
    return NULL;
}

static bool says_not_found(const Error *error)
{
    return error_is(error, SQLSTATE_UNDEFINED_TABLE) ||
           error_is(error, SQLSTATE_UNDEFINED_OBJECT) ||
           error_is(error, SQLSTATE_UNDEFINED_FUNCTION) ||
           error_is(error, SQLSTATE_INVALID_SCHEMA_NAME);
}

LOCAL_KERNEL(look_up_if_exists)
{
    Bytes name = ARGUMENT(0, strings);
    RESULT(nulls) = true;
    if (spells_oid(name))
        return NULL;
    Error *error = call->type.id == TYPE_REGTYPE
                       ? regtype_parse(call->arena, name, &RESULT(integers))
                       : look_up_reference(call, name, &RESULT(strings));
    RESULT(nulls) = error != NULL;
    return says_not_found(error) ? NULL : error;
}

/* To the nearest whole, and a half away from 0. */
static Error *count_units(Arena *arena, Numeric size, size_t unit, Numeric *count)
{
    int64_t bytes = INT64_C(1) << (10 * unit);
    Numeric rest = {0};
    TRY(numeric_add(arena, size, numeric_from_integer(numeric_sign(size) * bytes / 2), &size));
    TRY(numeric_modulo(arena, size, numeric_from_integer(bytes), &rest));
    TRY(numeric_subtract(arena, size, rest, &size));
    TRY(numeric_divide(arena, size, numeric_from_integer(bytes), count));
    return numeric_truncate(arena, *count, 0, count);
}

/* A unit is used while the number, once rounded, stays below 10240. */
static Error *spell_size(Arena *arena, Numeric size, Bytes *spelling)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    const Numeric too_many = numeric_from_integer(10240);
    Numeric count = size;
    size_t unit = numeric_is_finite(size) ? 0 : COUNT_OF(units) - 1;
    while (unit + 1 < COUNT_OF(units) && numeric_compare(numeric_abs(count), too_many) >= 0)
        TRY(count_units(arena, size, ++unit, &count));
    Buffer text = {.arena = arena};
    numeric_format(&text, count);
    buffer_format(&text, " %s", units[unit]);
    *spelling = buffer_bytes(&text);
    return NULL;
}

LOCAL_KERNEL(describe_size)
{
    return spell_size(call->arena, numeric_from_integer(ARGUMENT(0, integers)), &RESULT(strings));
}

LOCAL_KERNEL(describe_numeric_size)
{
    return spell_size(call->arena, ARGUMENT(0, numerics), &RESULT(strings));
}

#define LOOK_UP(name, type)                                                                        \
    UNARY(name, TEXT, type, look_up_if_exists, .volatility = STABLE, .needs_session = true)

static const Function functions[] = {
    BINARY("format_type", OID, INTEGER, TEXT, spell_type, .takes_nulls = true),
    NULLARY("getdatabaseencoding", NAME, name_own_encoding),
    UNARY("pg_encoding_to_char", INTEGER, NAME, name_encoding),
    UNARY("pg_size_pretty", BIGINT, TEXT, describe_size),
    UNARY("pg_size_pretty", NUMERIC, TEXT, describe_numeric_size),
    UNARY("pg_typeof", ANY, REGTYPE, identify_type, .takes_nulls = true, .is_internal = true),
    LOOK_UP("to_regclass", REGCLASS),
    LOOK_UP("to_regnamespace", REGNAMESPACE),
    LOOK_UP("to_regproc", REGPROC),
    LOOK_UP("to_regrole", REGROLE),
    UNARY("to_regtype", TEXT, REGTYPE, look_up_if_exists),
};

const FunctionFamily type_family = {functions, COUNT_OF(functions)};
