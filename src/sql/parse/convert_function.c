/* The calls that have a syntax of their own. */
#include <string.h>

#include "sql/parse/convert.h"
#include "sql/parse/diagnostic.h"

#define KEYWORD_VALUE(name) PG_QUERY__SQLVALUE_FUNCTION_OP__SVFOP_##name

static const Syntax *integer_literal(Arena *arena, int32_t integer)
{
    Syntax *literal = NEW(arena, Syntax);
    literal->kind = SYNTAX_INTEGER;
    literal->text = arena_format(arena, "%d", integer);
    return literal;
}

Error *convert_keyword_value(Converter *converter, const PgQuery__SQLValueFunction *value,
                             Syntax *syntax)
{
    static const char *const names[] = {
        [KEYWORD_VALUE(CURRENT_DATE)] = "current_date",
        [KEYWORD_VALUE(CURRENT_TIMESTAMP)] = "current_timestamp",
        [KEYWORD_VALUE(CURRENT_TIMESTAMP_N)] = "current_timestamp",
        [KEYWORD_VALUE(LOCALTIME)] = "localtime",
        [KEYWORD_VALUE(LOCALTIME_N)] = "localtime",
        [KEYWORD_VALUE(LOCALTIMESTAMP)] = "localtimestamp",
        [KEYWORD_VALUE(LOCALTIMESTAMP_N)] = "localtimestamp",
        [KEYWORD_VALUE(CURRENT_ROLE)] = "current_role",
        [KEYWORD_VALUE(CURRENT_USER)] = "current_user",
        [KEYWORD_VALUE(USER)] = "user",
        [KEYWORD_VALUE(SESSION_USER)] = "session_user",
        [KEYWORD_VALUE(CURRENT_CATALOG)] = "current_catalog",
        [KEYWORD_VALUE(CURRENT_SCHEMA)] = "current_schema",
    };
    ASSERT(value->op < COUNT_OF(names));
    syntax->kind = SYNTAX_CALL;
    syntax->position = position_of(value->location);
    syntax->text = names[value->op];
    if (value->typmod >= 0)
        APPEND(converter->arena, &syntax->operands,
               integer_literal(converter->arena, value->typmod));
    return refuse_if(converter, !syntax->text, "CURRENT_TIME");
}

Error *convert_extreme(Converter *converter, const PgQuery__MinMaxExpr *source, Syntax *syntax)
{
    syntax->kind = source->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? SYNTAX_GREATEST : SYNTAX_LEAST;
    syntax->position = position_of(source->location);
    return convert_expressions(converter, source->args, source->n_args, &syntax->operands);
}

static const char *const interval_parts[] = {"years", "months", "weeks", "days",
                                             "hours", "mins",   "secs"};

static Error *place_named_part(Converter *converter, const PgQuery__NamedArgExpr *argument,
                               const Syntax **parts)
{
    size_t place = 0;
    while (place < COUNT_OF(interval_parts) && strcmp(interval_parts[place], argument->name) != 0)
        place++;
    if (place == COUNT_OF(interval_parts))
        return error_new(converter->arena, SQLSTATE_UNDEFINED_FUNCTION,
                         "function make_interval has no parameter \"%s\"", argument->name);
    if (parts[place])
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                         "argument name \"%s\" used more than once", argument->name);
    return convert_expression(converter, argument->arg, &parts[place]);
}

/* SEQUENCE-4: in nextval('s'::regclass), as pg_dump writes it, the cast says what the call does
 * anyway. */
static ParseNode *uncast_sequence_name(const PgQuery__FuncCall *call, const char *function)
{
    if (call->n_args == 0 || call->args[0]->node_case != NODE_KIND(TYPE_CAST) ||
        !is_among_words(function, "currval nextval setval"))
        return NULL;
    const PgQuery__TypeCast *cast = call->args[0]->type_cast;
    const PgQuery__TypeName *type = cast->type_name;
    const char *name = type->names[type->n_names - 1]->string->sval;
    bool is_built_in =
        type->n_names == 1 ||
        (type->n_names == 2 && strcmp(type->names[0]->string->sval, "pg_catalog") == 0);
    bool is_plain = is_built_in && type->n_typmods + type->n_array_bounds == 0;
    return is_plain && strcmp(name, "regclass") == 0 ? cast->arg : NULL;
}

Error *convert_arguments(Converter *converter, const PgQuery__FuncCall *call, Syntax *syntax)
{
    const char *variadic_names = "concat concat_ws format num_nonnulls num_nulls";
    TRY(refuse_if(converter, syntax->is_variadic && !is_among_words(syntax->text, variadic_names),
                  "VARIADIC"));
    ParseNode *sequence = uncast_sequence_name(call, syntax->text);
    if (sequence) {
        TRY(convert_expressions(converter, &sequence, 1, &syntax->operands));
        return convert_expressions(converter, call->args + 1, call->n_args - 1, &syntax->operands);
    }

    size_t unnamed = 0;
    while (unnamed < call->n_args && call->args[unnamed]->node_case != NODE_KIND(NAMED_ARG_EXPR))
        unnamed++;
    if (unnamed == call->n_args || unnamed > COUNT_OF(interval_parts) ||
        strcmp(syntax->text, "make_interval") != 0)
        return convert_expressions(converter, call->args, call->n_args, &syntax->operands);

    const Syntax *parts[COUNT_OF(interval_parts)] = {0};
    for (size_t i = 0; i < call->n_args; i++) {
        if (i < unnamed)
            TRY(convert_expression(converter, call->args[i], &parts[i]));
        else if (call->args[i]->node_case == NODE_KIND(NAMED_ARG_EXPR))
            TRY(place_named_part(converter, call->args[i]->named_arg_expr, parts));
        else
            return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                             "positional argument cannot follow named argument");
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        APPEND(converter->arena, &syntax->operands,
               parts[i] ? parts[i] : integer_literal(converter->arena, 0));
    return NULL;
}
