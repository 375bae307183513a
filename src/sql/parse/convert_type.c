/* Type names and their modifiers. The grammar has already turned INT into int4, and so on. */
#include <string.h>

#include "sql/parse/convert.h"
#include "sql/types/text.h"

static const char unsupported_types[] =
    "aclitem bigserial bit box char cid cidr circle datemultirange daterange inet "
    "int2vector int4multirange int4range int8multirange int8range json jsonb jsonpath line lseg "
    "macaddr macaddr8 money name nummultirange numrange oid oidvector path pg_lsn pg_snapshot "
    "point polygon record refcursor regclass regcollation regconfig regdictionary regnamespace "
    "regoper regoperator regproc regprocedure regrole regtype serial serial2 serial4 serial8 "
    "smallserial tid timetz tsmultirange tsquery tsrange tstzmultirange "
    "tstzrange tsvector txid_snapshot unknown varbit void xid xid8 xml";

/* The bits of an interval's first modifier, from the finest field to the coarsest. */
static const struct {
    int bit;
    DateField field;
} interval_field_bits[] = {
    {12, FIELD_SECOND}, {11, FIELD_MINUTE}, {10, FIELD_HOUR},
    {3, FIELD_DAY},     {1, FIELD_MONTH},   {2, FIELD_YEAR},
};

static Error *find_type(const Converter *converter, const char *name, TypeId *id)
{
    for (*id = TYPE_BOOLEAN; *id < TYPE_ID_COUNT; (*id)++)
        if (strcmp(type_traits[*id].catalog_name, name) == 0)
            return NULL;
    if (is_among_words(name, unsupported_types))
        return error_unsupported(converter->arena, "type \"%s\"", name);
    return error_new(converter->arena, SQLSTATE_UNDEFINED_OBJECT, "type \"%s\" does not exist",
                     name);
}

static bool is_integer_literal(const ParseNode *node)
{
    return node->node_case == NODE_KIND(A_CONST) &&
           node->a_const->val_case == PG_QUERY__A__CONST__VAL_IVAL;
}

static int32_t modifier(const PgQuery__TypeName *name, size_t index)
{
    return name->typmods[index]->a_const->ival->ival;
}

static Error *convert_length(Arena *arena, const PgQuery__TypeName *name, Type *type)
{
    const char *label = type_scalar(*type).id == TYPE_CHAR ? "char" : "varchar";
    if (name->n_typmods != 1)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid type modifier");
    type->length = modifier(name, 0);
    if (type->length < 1)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "length for type %s must be at least 1", label);
    if (type->length > TEXT_MAX_DECLARED_LENGTH)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "length for type %s cannot exceed %d", label, TEXT_MAX_DECLARED_LENGTH);
    return NULL;
}

static Error *convert_precision(Arena *arena, const PgQuery__TypeName *name, Type *type)
{
    if (name->n_typmods > 2)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid NUMERIC type modifier");
    type->length = modifier(name, 0);
    type->scale = name->n_typmods == 2 ? modifier(name, 1) : 0;
    if (type->length < 1 || type->length > NUMERIC_MAX_PRECISION)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "NUMERIC precision %d must be between 1 and %d", type->length,
                         NUMERIC_MAX_PRECISION);
    if (type->scale < -NUMERIC_MAX_PRECISION || type->scale > NUMERIC_MAX_PRECISION)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "NUMERIC scale %d must be between %d and %d", type->scale,
                         -NUMERIC_MAX_PRECISION, NUMERIC_MAX_PRECISION);
    return NULL;
}

/* PostgreSQL takes a greater precision for the greatest, with a warning. */
static Error *convert_time_precision(Arena *arena, const PgQuery__TypeName *name, Type *type)
{
    if (name->n_typmods != 1)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid type modifier");
    if (modifier(name, 0) < 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "precision for type %s must not be negative", type_name(type->id));
    type->length = QUALIFIER_NONE;
    type->scale = MIN(modifier(name, 0), TIME_MAX_SCALE);
    return NULL;
}

static Error *convert_modifiers(const Converter *converter, const PgQuery__TypeName *name,
                                Type *type)
{
    for (size_t i = 0; i < name->n_typmods; i++)
        TRY(refuse_if(converter, !is_integer_literal(name->typmods[i]),
                      "a type modifier other than an integer"));
    switch (type_scalar(*type).id) {
    case TYPE_CHAR:
    case TYPE_VARCHAR:
        return convert_length(converter->arena, name, type);
    case TYPE_NUMERIC:
        return convert_precision(converter->arena, name, type);
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return convert_time_precision(converter->arena, name, type);
    case TYPE_INTERVAL:
        return error_unsupported(converter->arena, "an interval type with fields or a precision");
    default:
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                         "type modifier is not allowed for type \"%s\"",
                         type_traits[type->id].catalog_name);
    }
}

static Error *convert_type_parts(const Converter *converter, const PgQuery__TypeName *name,
                                 Type *type)
{
    TRY(refuse_if(converter, name->setof, "SETOF"));
    const char *catalog_name = NULL;
    TRY(convert_builtin_name(converter, name->names, name->n_names, &catalog_name));
    *type = (Type){0};
    TRY(find_type(converter, catalog_name, &type->id));
    /* As in PostgreSQL, the number and the sizes of the dimensions that it declares mean nothing.
     */
    if (name->n_array_bounds > 0 && !type_is_array(type->id))
        type->id = type_array(type->id);
    return name->n_typmods > 0 ? convert_modifiers(converter, name, type) : NULL;
}

/* PARSE-5 */
Error *convert_type(const Converter *converter, const PgQuery__TypeName *name, Type *type)
{
    return error_at(position_of(name->location), convert_type_parts(converter, name, type));
}

bool convert_interval_fields(const PgQuery__TypeName *name, DateField *first, DateField *last)
{
    if (name->n_names != 2 || strcmp(name->names[0]->string->sval, "pg_catalog") != 0 ||
        strcmp(name->names[1]->string->sval, "interval") != 0 || name->n_array_bounds > 0 ||
        name->setof || name->n_typmods != 1 || !is_integer_literal(name->typmods[0]))
        return false;

    bool has_field = false;
    for (size_t i = 0; i < COUNT_OF(interval_field_bits); i++) {
        if (!(modifier(name, 0) & (1 << interval_field_bits[i].bit)))
            continue;
        *first = interval_field_bits[i].field;
        if (!has_field)
            *last = *first;
        has_field = true;
    }
    return has_field && (*first >= FIELD_MONTH) == (*last >= FIELD_MONTH);
}
