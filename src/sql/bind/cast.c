/* Casts, and the other constructs that are about an expression's type. */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/parse/diagnostic.h"

/* BIND-7 */
Error *bind_cast(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Syntax *operand = syntax->operands.items[0];
    if (operand->kind == SYNTAX_ARRAY &&
        type_array(type_element(syntax->type.id)) == syntax->type.id)
        return bind_array_as(scope, operand, syntax->type, result);

    Term term = {0};
    TRY(bind_term(scope, operand, &term));
    TRY(coerce_explicitly(scope->binder, &term, syntax->type, syntax->position));
    *result = term.expr;
    return NULL;
}

/* BIND-37: all text has the collation C already. */
Error *bind_collation(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Term term = {0};
    TRY(bind_term(scope, syntax->operands.items[0], &term));
    *result = term.expr;
    return error_at(syntax->position, type_check_collation(scope->binder->arena, term_type(term)));
}

/* The function would see an untyped literal only as text. */
static const Expr *name_type(const Binder *binder, TermList arguments)
{
    if (term_type(arguments.items[0]) == TYPE_UNKNOWN)
        return expr_constant(binder->arena, type_of(TYPE_REGTYPE),
                             (Value){.integer = type_traits[TYPE_UNKNOWN].oid});
    return expr_call(binder->arena, function_find("pg_typeof", &(TypeId){TYPE_ANY}, 1),
                     term_expressions(binder, arguments));
}

/* BIND-38 */
Error *make_type_call(const Binder *binder, const Syntax *call, TermList arguments,
                      const Expr **result)
{
    TypeId type = type_named(call->text);
    if (arguments.count > 1 &&
        is_among_words(call->text, "bpchar interval numeric time timestamp timestamptz varchar"))
        return error_at(
            call->position,
            error_unsupported(binder->arena, "function %s with a modifier", call->text));
    if (arguments.count != 1)
        return NULL;
    Term term = arguments.items[0];
    if (strcmp(call->text, "pg_typeof") == 0) {
        *result = name_type(binder, arguments);
    } else if (type != TYPE_UNKNOWN && can_coerce(term_type(term), type, CAST_EXPLICIT)) {
        TRY(coerce(binder, &term, type));
        *result = term.expr;
    }
    return NULL;
}
