/* ARRAY[...], subscripts, and ANY and ALL over an array. */
#include "sql/types/array.h"

#include <string.h>

#include "sql/bind/expression.h"

static const Expr *call_internal(const Binder *binder, const char *name, const TypeId *parameters,
                                 size_t parameter_count, ExprList arguments)
{
    const Function *function = function_find(name, parameters, parameter_count);
    ASSERT(function);
    return expr_call(binder->arena, function, arguments);
}

static const Expr *with_type(const Binder *binder, const Expr *expr, Type type)
{
    Expr shape = *expr;
    shape.type = type;
    return expr_new(binder->arena, shape);
}

static const Expr *make_array(const Binder *binder, TermList elements, Type type)
{
    if (elements.count == 0)
        return expr_constant(binder->arena, type, (Value){0});
    return with_type(binder,
                     call_internal(binder, FUNCTION_ARRAY, (TypeId[]){TYPE_ANYNONARRAY}, 1,
                                   term_expressions(binder, elements)),
                     type);
}

static Error *bind_elements(Scope *scope, const Syntax *syntax, TermList *elements)
{
    TRY(bind_terms(scope, syntax->operands, elements));
    EACH(element, *elements) {
        if (type_is_array(term_type(*element)))
            return error_at(syntax->position, array_refuse_dimensions(scope->binder->arena));
    }
    return NULL;
}

/* BIND-35 */
Error *bind_array(Scope *scope, const Syntax *syntax, const Expr **result)
{
    TermList elements = {0};
    TRY(bind_elements(scope, syntax, &elements));
    if (elements.count == 0)
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_INDETERMINATE_DATATYPE,
                       "cannot determine type of empty array");
    Type type = {0};
    TRY(coerce_to_common_type(scope->binder, elements, "ARRAY", &type));
    if (type_array(type.id) == TYPE_UNKNOWN)
        return FAIL_AT(scope->binder, syntax->position, SQLSTATE_UNDEFINED_OBJECT,
                       "could not find array type for data type %s", type_name(type.id));
    type.id = type_array(type.id);
    *result = make_array(scope->binder, elements, type);
    return NULL;
}

Error *bind_array_as(Scope *scope, const Syntax *syntax, Type type, const Expr **result)
{
    TermList elements = {0};
    TRY(bind_elements(scope, syntax, &elements));
    EACH(element, elements)
        TRY(coerce_explicitly(scope->binder, element, type_scalar(type), element->position));
    *result = make_array(scope->binder, elements, type);
    return NULL;
}

/* Gives the array and then its subscripts, as integers. */
static Error *subscripted(const Binder *binder, Term array, TermList subscripts,
                          ExprList *arguments)
{
    if (!type_is_array(term_type(array)) || term_type(array) == TYPE_ARRAY_ENTRY)
        return FAIL_AT(binder, array.position, SQLSTATE_DATATYPE_MISMATCH,
                       "cannot subscript type %s because it does not support subscripting",
                       type_name(term_type(array)));
    APPEND(binder->arena, arguments, array.expr);
    EACH(subscript, subscripts) {
        if (!can_coerce(term_type(*subscript), TYPE_INTEGER, CAST_ASSIGNMENT))
            return FAIL_AT(binder, subscript->position, SQLSTATE_DATATYPE_MISMATCH,
                           "array subscript must have type integer");
        TRY(coerce(binder, subscript, TYPE_INTEGER));
        APPEND(binder->arena, arguments, subscript->expr);
    }
    return NULL;
}

/* BIND-35 */
Error *bind_subscript(Scope *scope, const Syntax *syntax, const Expr **result)
{
    static const TypeId parameters[] = {TYPE_ANYARRAY, TYPE_INTEGER, TYPE_INTEGER};
    const Binder *binder = scope->binder;
    TermList terms = {0};
    ExprList arguments = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    TRY(subscripted(binder, terms.items[0],
                    (TermList){.items = terms.items + 1, .count = terms.count - 1}, &arguments));
    Type type = terms.items[0].expr->type;
    type.id = type_array(type_element(type.id)); /* a slice of a vector is a plain array */
    *result = with_type(
        binder, call_internal(binder, FUNCTION_SUBSCRIPT, parameters, terms.count, arguments),
        terms.count == 2 ? type_scalar(type) : type);
    return NULL;
}

const Expr *entry_field(const Binder *binder, const Expr *entry, const char *name)
{
    bool is_element = strcmp(name, "x") == 0;
    if (!is_element && strcmp(name, "n") != 0)
        return NULL;
    const Expr *subscript =
        expr_constant(binder->arena, type_of(TYPE_INTEGER), (Value){.integer = is_element ? 1 : 2});
    const Expr *field =
        call_internal(binder, FUNCTION_SUBSCRIPT, (TypeId[]){TYPE_ANYARRAY, TYPE_INTEGER}, 2,
                      binder_pair(binder, entry, subscript));
    return is_element ? expr_cast(binder->arena, field, type_of(TYPE_SMALLINT), false) : field;
}

/* BIND-39 */
Error *bind_field(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    Term record = {0};
    TRY(bind_term(scope, syntax->operands.items[0], &record));
    if (term_type(record) != TYPE_ARRAY_ENTRY)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "column notation .%s applied to type %s, which is not a composite type",
                       syntax->text, type_name(term_type(record)));
    *result = entry_field(binder, record.expr, syntax->text);
    if (*result)
        return NULL;
    return FAIL_AT(binder, syntax->position, SQLSTATE_UNDEFINED_COLUMN,
                   "could not identify column \"%s\" in record data type", syntax->text);
}

Error *bind_array_store(Scope *scope, Name column, const Expr *array, SyntaxList subscripts,
                        Term value, const Expr **result)
{
    static const TypeId parameters[][4] = {
        {TYPE_ANYARRAY, TYPE_INTEGER, TYPE_ANYELEMENT},
        {TYPE_ANYARRAY, TYPE_INTEGER, TYPE_INTEGER, TYPE_ANYARRAY},
    };
    const Binder *binder = scope->binder;
    if (!value.expr)
        return FAIL_AT(binder, column.position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "cannot set an array element to DEFAULT");
    TermList terms = {0};
    ExprList arguments = {0};
    if (type_is_vector(array->type.id))
        return error_at(column.position,
                        error_unsupported(binder->arena, "assigning to a part of a vector"));
    scope->clause = "UPDATE";
    TRY(bind_terms(scope, subscripts, &terms));
    TRY(subscripted(binder, (Term){array, column.position}, terms, &arguments));
    Type type = subscripts.count == 1 ? type_scalar(array->type) : array->type;
    if (!can_coerce(term_type(value), type.id, CAST_ASSIGNMENT))
        return FAIL_AT(
            binder, column.position, SQLSTATE_DATATYPE_MISMATCH,
            "subscripted assignment to \"%s\" requires type %s but expression is of type %s",
            column.text, type_name(type.id), type_name(term_type(value)));
    TRY(coerce_exactly(binder, &value, type, false));
    APPEND(binder->arena, &arguments, value.expr);
    *result = with_type(binder,
                        call_internal(binder, FUNCTION_STORE, parameters[subscripts.count - 1],
                                      arguments.count, arguments),
                        array->type);
    return binder_check_expansion(binder, *result);
}

/* Coerces the value, and gives the type that the operator wants on its right. */
static Error *choose_test(const Binder *binder, const Syntax *syntax, Term *value, TypeId *element)
{
    Term operands[] = {
        *value, {expr_constant(binder->arena, type_of(*element), NULL_VALUE), syntax->position}};
    Comparison comparison = COMPARE_EQUAL;
    const Expr *test = NULL;
    if (comparison_named(syntax->text, &comparison))
        TRY(make_comparison(binder, comparison, syntax->position, operands[0], operands[1], &test));
    else
        TRY(make_call(binder, syntax, function_overloads(binder->arena, syntax->text),
                      (TermList){.items = operands, .count = 2}, &test));
    if (test->type.id != TYPE_BOOLEAN)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "op ANY/ALL (array) requires operator to yield boolean");

    value->expr = test->arguments.items[0];
    *element = test->arguments.items[1]->type.id;
    if (type_is_array(*element))
        return FAIL_AT(binder, syntax->position, SQLSTATE_UNDEFINED_OBJECT,
                       "could not find array type for data type %s", type_name(*element));
    return NULL;
}

/* Adds the elements of an array that is written out. */
static void add_listed_elements(const Binder *binder, Term array, TermList *terms)
{
    const Expr *expr = array.expr;
    if (expr->kind == EXPR_CALL && strcmp(expr->function->name, FUNCTION_ARRAY) == 0) {
        EACH(element, expr->arguments)
            APPEND(binder->arena, terms, {*element, array.position});
    } else if (expr->kind == EXPR_CONSTANT && !expr->value.is_null) {
        Type type = type_scalar(expr->type);
        for (size_t i = 0; i < array_count(expr->value.bytes); i++) {
            Value element = array_get(type.id, expr->value.bytes, i);
            APPEND(binder->arena, terms,
                   {expr_constant(binder->arena, type, element), array.position});
        }
    }
}

/* BIND-36: IN can use an index, and searches a long list. */
static Error *make_array_test(const Binder *binder, const Syntax *syntax, Term value, Term array,
                              TypeId element, const Expr **result)
{
    bool is_any = syntax->kind == SYNTAX_ANY_ELEMENT;
    TermList terms = {0};
    APPEND(binder->arena, &terms, value);
    if (strcmp(syntax->text, is_any ? "=" : "<>") == 0)
        add_listed_elements(binder, array, &terms);
    if (terms.count > 1) {
        TRY(make_in(binder, syntax, terms, type_element(term_type(array)), result));
        *result = is_any ? *result : expr_not(binder->arena, *result);
        return NULL;
    }

    if (type_element(term_type(array)) != element)
        array.expr = expr_cast(binder->arena, array.expr, type_of(type_array(element)),
                               type_category(element) == CATEGORY_DATETIME);
    ExprList arguments = binder_pair(binder, value.expr, array.expr);
    APPEND(binder->arena, &arguments,
           expr_constant(binder->arena, type_of(TYPE_TEXT),
                         (Value){.bytes = bytes_of_text(syntax->text)}));
    *result = call_internal(binder, is_any ? FUNCTION_ANY : FUNCTION_ALL,
                            (TypeId[]){TYPE_ANY, TYPE_ANYARRAY, TYPE_TEXT}, 3, arguments);
    return NULL;
}

Error *bind_array_test(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList terms = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    Term value = terms.items[0];
    Term array = terms.items[1];
    TypeId element = type_element(term_type(array));
    if (element == TYPE_UNKNOWN && term_type(array) != TYPE_UNKNOWN)
        return FAIL_AT(binder, syntax->position, SQLSTATE_WRONG_OBJECT_TYPE,
                       "op ANY/ALL (array) requires array on right side");
    TRY(choose_test(binder, syntax, &value, &element));
    if (term_type(array) == TYPE_UNKNOWN)
        TRY(coerce(binder, &array, type_array(element)));
    return make_array_test(binder, syntax, value, array, element, result);
}
