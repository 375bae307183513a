#include "fuzz/generate/sql_value.h"

#include <string.h>

enum {
    DAYS_IN_EVERY_MONTH = 28,
};

/* Templates, for a type that is no array. */
typedef struct Values {
    const char *modifiers;
    const char *of_rank;  /* SQL, around a rank */
    const char *variants; /* around an ordinary value */
    const char *extremes;
} Values;

#define STRING_OF_RANK "to_hex($r + 10)"
#define STRING_VARIANTS "{$v ;$v$v;$vB; $v;$v%}"
#define STRING_EXTREMES "; ;A;é;日本;it''s;%;_;\\;a,b c;NULL"
#define FLOAT_EXTREMES "NaN;Infinity;-Infinity;-0;0.1;"
#define DATE_OF_RANK "'2000-01-01'::date + $r"
#define INSTANT_VARIANTS "$v {12:00;23:59:59.999999;00:00:00.5}"
#define DATE_EXTREMES "infinity;-infinity;0001-01-01;2000-02-29;1999-12-31;0044-03-15 BC;2021-03-14"

static const Values values[] = {
    [TYPE_BOOLEAN] = {"", "$r % 2 = 1", "$v", "{true;false}"},
    [TYPE_SMALLINT] = {"", "$r", "-$v", "{32767;-32768;255}"},
    [TYPE_INTEGER] = {"", "$r", "-$v", "{2147483647;-2147483648;32768;65536}"},
    [TYPE_BIGINT] = {"", "$r", "-$v",
                     "{9223372036854775807;-9223372036854775808;4294967296;9007199254740993}"},
    [TYPE_NUMERIC] = {"{(6);(8,2);(30,10)}", "$r", "{$v.0;$v.00;$v.5;-$v}",
                      "{NaN;Infinity;-Infinity;1e-20;9007199254740993;1e40;0.1}"},
    [TYPE_REAL] = {"", "$r", "{$v.5;$v.25;-$v}", "{" FLOAT_EXTREMES "3e38;1e-40;16777216}"},
    [TYPE_DOUBLE] = {"", "$r", "{$v.5;$v.25;-$v}",
                     "{" FLOAT_EXTREMES "1e308;5e-324;9007199254740992}"},
    [TYPE_TEXT] = {"", STRING_OF_RANK, STRING_VARIANTS,
                   "{" STRING_EXTREMES ";The quick brown fox jumps over 13 lazy dogs}"},
    [TYPE_VARCHAR] = {"(8)", STRING_OF_RANK, STRING_VARIANTS, "{" STRING_EXTREMES "}"},
    [TYPE_CHAR] = {"{(4);(8)}", STRING_OF_RANK, STRING_VARIANTS, "{" STRING_EXTREMES "}"},
    [TYPE_DATE] = {"", DATE_OF_RANK, "$v", "{" DATE_EXTREMES ";5874897-12-31}"},
    [TYPE_TIMESTAMP] = {"{(0);(3)}", DATE_OF_RANK, INSTANT_VARIANTS,
                        "{" DATE_EXTREMES ";294276-12-31}"},
    [TYPE_INTERVAL] = {"(0)", "$r * '1 day'::interval", "{$v 24:00;$v -24:00;$v 0.5 s;$v ago}",
                       "{1 mon;30 days;720:00;1 year;-1 mon 30 days;1 microsecond;100000 years}"},
    [TYPE_TIME] = {"(0)", "'00:00'::time + $r * '1 min'::interval", "$v:{30;59.999999}",
                   "{24:00;12:00;23:59:59.999999}"},
    [TYPE_TIMESTAMPTZ] = {"(3)", DATE_OF_RANK, INSTANT_VARIANTS "{;+02;-05:30}",
                          "{" DATE_EXTREMES "}"},
    [TYPE_BYTEA] = {"", STRING_OF_RANK, "{$v\\000;$v\\377;$v$v}", "{;\\x00;\\xff;\\x0001;\\x00ff}"},
    [TYPE_UUID] = {"", "lpad(to_hex($r), 32, '0')", "$v", "ffffffff-ffff-ffff-ffff-ffffffffffff"},
};

static TypeId scalar_of(TypeId type)
{
    return type_scalar(type_of(type)).id;
}

bool sql_type_is_exact(TypeId type)
{
    TypeId scalar = scalar_of(type);
    Representation held = type_representation(scalar);
    return scalar != TYPE_CHAR && (held == AS_INTEGER || held == AS_BYTES);
}

bool sql_types_compare(TypeId left, TypeId right)
{
    TypeCategory category = type_category(left);
    if (left == TYPE_TIME || right == TYPE_TIME || category >= CATEGORY_OTHER)
        return left == right;
    return category == type_category(right);
}

/* TYPE_UNKNOWN if there is none. */
static TypeId draw_type_among(SqlDraft *sql, TypeId like)
{
    int weights[TYPE_ID_COUNT] = {0};
    bool has_any = false;
    for (TypeId type = TYPE_BOOLEAN; type < TYPE_ID_COUNT; type++) {
        if ((!like || sql_types_compare(type, like)) &&
            (!sql->statement.is_exact || sql_type_is_exact(type)))
            weights[type] = sql->type_weights[type];
        has_any |= weights[type] > 0;
    }
    return has_any ? (TypeId)draw_weighted(sql->draft, weights, TYPE_ID_COUNT) : TYPE_UNKNOWN;
}

TypeId sql_draw_type(SqlDraft *sql)
{
    return draw_type_among(sql, TYPE_UNKNOWN);
}

TypeId sql_draw_type_like(SqlDraft *sql, TypeId type)
{
    TypeId drawn = draw_type_among(sql, type);
    return drawn ? drawn : type;
}

static const char *name_with(const SqlDraft *sql, TypeId type, const char *modifiers)
{
    TypeId scalar = scalar_of(type);
    const char *name = scalar == TYPE_INTEGER ? "int" : type_traits[scalar].catalog_name;
    return SQL_FORMAT(sql, "%s%s%s", scalar == TYPE_CHAR && *modifiers ? "char" : name, modifiers,
                      type_is_array(type) ? "[]" : "");
}

const char *sql_type_name(const SqlDraft *sql, TypeId type)
{
    return name_with(sql, type, "");
}

const char *sql_draw_declaration(SqlDraft *sql, TypeId type)
{
    bool is_modified = draw_chance(sql->draft, type == TYPE_CHAR ? 85 : 35);
    const char *modifiers = is_modified ? values[scalar_of(type)].modifiers : "";
    return name_with(sql, type, draw_text(sql->draft, modifiers));
}

const char *sql_value_of_rank(const SqlDraft *sql, TypeId type, int rank)
{
    if (type_is_array(type))
        return SQL_FORMAT(sql, "{%s}", sql_value_of_rank(sql, type_element(type), rank));
    if (type_category(type) == CATEGORY_STRING || type == TYPE_BYTEA)
        return SQL_FORMAT(sql, "%x", rank + 10);

    int months = rank / DAYS_IN_EVERY_MONTH;
    switch (type) {
    case TYPE_BOOLEAN:
        return rank % 2 ? "true" : "false";
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return SQL_FORMAT(sql, "%d-%02d-%02d", 2000 + months / 12, 1 + months % 12,
                          1 + rank % DAYS_IN_EVERY_MONTH);
    case TYPE_INTERVAL:
        return SQL_FORMAT(sql, "%d days", rank);
    case TYPE_TIME:
        return SQL_FORMAT(sql, "%02d:%02d", rank / 60 % 24, rank % 60);
    case TYPE_UUID:
        return SQL_FORMAT(sql, "%032x", rank);
    default:
        return SQL_FORMAT(sql, "%d", rank);
    }
}

const char *sql_expression_of_rank(SqlDraft *sql, TypeId type, const char *rank)
{
    if (type_is_array(type))
        return SQL_FORMAT(sql, "ARRAY[%s]", sql_expression_of_rank(sql, type_element(type), rank));
    if (type_category(type) == CATEGORY_NUMBER)
        return rank;
    const char *value =
        draw_around(sql->draft, values[type].of_rank, SQL_FORMAT(sql, "(%s)", rank));
    return SQL_FORMAT(sql, "(%s)::%s", value, sql_type_name(sql, type));
}

static const char *literal_of(const SqlDraft *sql, TypeId type, const char *value)
{
    bool is_number = type_category(type) == CATEGORY_NUMBER && strcmp(value, "-0") != 0 &&
                     strspn(value, "-.0123456789") == strlen(value);
    return is_number || type == TYPE_BOOLEAN ? value : SQL_FORMAT(sql, "'%s'", value);
}

const char *sql_literal_of_rank(const SqlDraft *sql, TypeId type, int rank)
{
    return literal_of(sql, type, sql_value_of_rank(sql, type, rank));
}

static const char *draw_array_near(SqlDraft *sql, TypeId element, int rank)
{
    TextList items = {0};
    for (int left = draw(sql->draft, 0, 3); left > 0; left--) {
        bool is_null = sql_wants(sql, FEATURE_NULLS, 8);
        APPEND(sql->arena, &items, is_null ? "NULL" : sql_value_of_rank(sql, element, rank));
        rank = draw(sql->draft, 0, sql->ranks - 1);
    }
    return SQL_FORMAT(sql, "{%s}", sql_list(sql, items));
}

/* STORY-3 */
static const char *draw_value_near(SqlDraft *sql, TypeId type, int rank)
{
    if (type_is_array(type))
        return draw_array_near(sql, type_element(type), rank);
    const char *ordinary = sql_value_of_rank(sql, type, rank);
    if (sql_wants(sql, FEATURE_EXTREMES, 3))
        return draw_text(sql->draft, values[type].extremes);
    if (sql_wants(sql, FEATURE_EXTREMES, 12))
        return draw_around(sql->draft, values[type].variants, ordinary);
    return ordinary;
}

const char *sql_draw_literal_near(SqlDraft *sql, TypeId type, int rank)
{
    return literal_of(sql, type, draw_value_near(sql, type, rank));
}

const char *sql_draw_awkward_value(SqlDraft *sql, TypeId type)
{
    if (type_is_array(type) || draw_chance(sql->draft, 40))
        return draw_value_near(sql, type, draw(sql->draft, 0, sql->ranks));
    return draw_text(sql->draft, values[type].extremes);
}

const char *sql_draw_literal_for(SqlDraft *sql, SqlTerm term)
{
    int rank = draw(sql->draft, 0, (term.ranks > 0 ? term.ranks : sql->ranks) - 1);
    return sql_draw_literal_near(sql, term.type, rank);
}

const char *sql_draw_constant(SqlDraft *sql, TypeId type)
{
    if (sql_wants(sql, FEATURE_NULLS, 2))
        return SQL_FORMAT(sql, "NULL::%s", sql_type_name(sql, type));
    const char *value = draw_value_near(sql, type, draw(sql->draft, 0, sql->ranks));
    if (type == TYPE_BOOLEAN || (type == TYPE_INTEGER && value[0] != '-'))
        return value;
    return SQL_FORMAT(sql, "'%s'::%s", value, sql_type_name(sql, type));
}
