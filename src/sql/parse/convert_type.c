/* Type names and their modifiers. The grammar has already turned INT into int4, and so on. */
#include <string.h>

#include "sql/parse/convert.h"
#include "sql/types/catalog_types.h"
#include "sql/types/text.h"

static const char unsupported_types[] =
    "any anyarray anyelement bigserial bit box cid cidr circle cstring datemultirange daterange "
    "inet int4multirange int4range int8multirange int8range json jsonb jsonpath line lseg macaddr "
    "macaddr8 money nummultirange numrange path pg_lsn pg_snapshot point polygon record refcursor "
    "regcollation regconfig regdictionary regoper regoperator regprocedure serial serial2 serial4 "
    "serial8 smallserial tid timetz tsmultirange tsquery tsrange tstzmultirange tstzrange "
    "tsvector txid_snapshot unknown varbit void xid8 xml";

static Error *find_type(const Converter *converter, const char *name, TypeId *id)
{
    *id = type_named(name);
    if (*id != TYPE_UNKNOWN && *id != TYPE_ARRAY_ENTRY)
        return NULL;
    if (is_among_words(name + (*name == '_'), unsupported_types))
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
static Error *convert_time_precision(Arena *arena, const PgQuery__TypeName *name, size_t position,
                                     Type *type)
{
    if (name->n_typmods != position + 1)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid type modifier");
    if (modifier(name, position) < 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "precision for type %s must not be negative", type_name(type->id));
    type->scale = MIN(modifier(name, position), TIME_MAX_SCALE);
    return NULL;
}

static Error *convert_qualifier(Arena *arena, const PgQuery__TypeName *name, Type *type)
{
    type->length = qualifier_with_bits(modifier(name, 0));
    if (type->length == 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid INTERVAL type modifier");
    type->scale = TIME_MAX_SCALE;
    return name->n_typmods > 1 ? convert_time_precision(arena, name, 1, type) : NULL;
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
        type->length = QUALIFIER_NONE;
        return convert_time_precision(converter->arena, name, 0, type);
    case TYPE_INTERVAL:
        return convert_qualifier(converter->arena, name, type);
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
    if (name->n_array_bounds > 0 && type_array(type_element(type->id)) != type->id)
        type->id = type_array(type->id);
    if (type->id == TYPE_UNKNOWN)
        return error_unsupported(converter->arena, "an array of %s", catalog_name);
    return name->n_typmods > 0 ? convert_modifiers(converter, name, type) : NULL;
}

/* PARSE-5 */
Error *convert_type(const Converter *converter, const PgQuery__TypeName *name, Type *type)
{
    return error_at(position_of(name->location), convert_type_parts(converter, name, type));
}

Error *convert_collation(const Converter *converter, ParseNode *const *parts, size_t count)
{
    const char *name = "C";
    if (count > 0)
        TRY(convert_builtin_name(converter, parts, count, &name));
    if (is_among_words(name, "C POSIX default"))
        return NULL;
    return error_unsupported(converter->arena, "collation \"%s\"", name);
}

Error *convert_column_collation(const Converter *converter, const PgQuery__CollateClause *clause,
                                Type type)
{
    if (!clause)
        return NULL;
    Error *error = type_check_collation(converter->arena, type.id);
    return error_at(position_of(clause->location),
                    error ? error
                          : convert_collation(converter, clause->collname, clause->n_collname));
}
