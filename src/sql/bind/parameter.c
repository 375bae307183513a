/*
 * A parameter is bound to a constant, which is null while the statement is only being described.
 * Its index is the parameter's number, so that it matches no other key of a grouping by its value.
 */
#include "sql/bind/parameter.h"

#include "sql/expr/placeholder.h"
#include "sql/types/scan.h"

static const Expr *constant_for(const Binder *binder, uint32_t number, TypeId type)
{
    const Value *values = binder->inputs.parameters->values;
    if (binder->inputs.parameters->is_generic)
        return expr_placeholder(binder->arena, type, number);
    return expr_new(binder->arena, (Expr){.kind = EXPR_CONSTANT,
                                          .type = type_of(type),
                                          .index = number,
                                          .value = values ? values[number - 1] : NULL_VALUE});
}

/* PREPARE-2 */
Error *bind_parameter(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    Parameters *parameters = binder->inputs.parameters;
    uint64_t number = digits_value(bytes_of_text(syntax->text + 1));
    if (!parameters || number < 1 ||
        number > (parameters->values ? parameters->types.count : MAX_PARAMETERS))
        return FAIL_AT(binder, syntax->position, SQLSTATE_UNDEFINED_PARAMETER,
                       "there is no parameter %s", syntax->text);

    while (parameters->types.count < number)
        APPEND(binder->arena, &parameters->types, TYPE_UNKNOWN);
    *result = constant_for(binder, (uint32_t)number, parameters->types.items[number - 1]);
    return NULL;
}

/* PREPARE-2 */
Error *parameter_infer(const Binder *binder, Term *term, TypeId type)
{
    uint32_t number = term->expr->index;
    TypeId *known = &binder->inputs.parameters->types.items[number - 1];
    if (*known != TYPE_UNKNOWN && *known != type)
        return FAIL_AT(binder, term->position, SQLSTATE_AMBIGUOUS_PARAMETER,
                       "inconsistent types deduced for parameter $%u", number);
    *known = type;
    term->expr = constant_for(binder, number, type);
    return NULL;
}

Term mention_again(const Binder *binder, Term term)
{
    uint32_t number = term.expr->index;
    if (term_type(term) == TYPE_UNKNOWN && term_is_parameter(term))
        term.expr =
            constant_for(binder, number, binder->inputs.parameters->types.items[number - 1]);
    return term;
}

Error *coerce_to_any(const Binder *binder, Term *term)
{
    if (term_type(*term) != TYPE_UNKNOWN || !term_is_parameter(*term))
        return coerce_unknown(binder, term);
    APPEND(binder->arena, binder->untyped_mentions, *term);
    term->expr = constant_for(binder, term->expr->index, TYPE_TEXT);
    return NULL;
}

static Error *report_no_type(const Binder *binder, const char *sqlstate, size_t number)
{
    return error_new(binder->arena, sqlstate, "could not determine data type of parameter $%zu",
                     number);
}

/* PREPARE-3 */
Error *parameters_check(const Binder *binder)
{
    if (!binder_only_describes(binder))
        return NULL;
    TypeIdList types = binder->inputs.parameters->types;
    EACH(mention, *binder->untyped_mentions) {
        uint32_t number = mention->expr->index;
        if (types.items[number - 1] != TYPE_UNKNOWN)
            return error_at(mention->position,
                            report_no_type(binder, SQLSTATE_AMBIGUOUS_PARAMETER, number));
    }
    for (size_t i = 0; i < types.count; i++) {
        if (types.items[i] == TYPE_UNKNOWN)
            return report_no_type(binder, SQLSTATE_INDETERMINATE_DATATYPE, i + 1);
    }
    return NULL;
}

/* PREPARE-4 */
Error *bind_argument(Binder *binder, const Syntax *syntax, size_t number, TypeId type,
                     const Expr **argument)
{
    Scope scope = {.binder = binder, .lone_expression = "EXECUTE parameter"};
    Term term = {0};
    TRY(bind_clause(&scope, "EXECUTE parameters", syntax, &term));
    if (!can_coerce(term_type(term), type, CAST_ASSIGNMENT))
        return FAIL_AT(binder, term.position, SQLSTATE_DATATYPE_MISMATCH,
                       "parameter $%zu of type %s cannot be coerced to the expected type %s",
                       number, type_name(term_type(term)), type_name(type));
    TRY(coerce(binder, &term, type));
    *argument = term.expr;
    return NULL;
}
