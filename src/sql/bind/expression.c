#include "sql/bind/expression.h"

#include <string.h>

#include "runtime/sharing.h"
#include "sql/bind/literals.h"
#include "sql/bind/parameter.h"
#include "sql/bind/set_call.h"

/* What errors call each construct, without and with its NOT. */
static const char *const construct_names[][2] = {
    [SYNTAX_AND] = {"AND"},
    [SYNTAX_OR] = {"OR"},
    [SYNTAX_NOT] = {"NOT"},
    [SYNTAX_IS_TRUE] = {"IS TRUE", "IS NOT TRUE"},
    [SYNTAX_IS_FALSE] = {"IS FALSE", "IS NOT FALSE"},
    [SYNTAX_IS_UNKNOWN] = {"IS UNKNOWN", "IS NOT UNKNOWN"},
};

static Error *bind_unknown(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Value value = syntax->text ? (Value){.bytes = bytes_of_text(syntax->text)} : NULL_VALUE;
    *result = expr_constant(scope->binder->arena, type_of(TYPE_UNKNOWN), value);
    literals_note(scope->binder, syntax);
    return NULL;
}

static Error *bind_boolean(Scope *scope, const Syntax *syntax, const Expr **result)
{
    *result = expr_boolean(scope->binder->arena, strcmp(syntax->text, "true") == 0);
    return NULL;
}

/* BIND-1 */
static Error *bind_number(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Arena *arena = scope->binder->arena;
    Bytes text = bytes_of_text(syntax->text);
    Value value = {0};
    TypeId type = TYPE_NUMERIC;
    if (!strpbrk(syntax->text, ".eE") && !integer_parse(arena, TYPE_BIGINT, text, &value.integer))
        type = integer_fits(TYPE_INTEGER, value.integer) ? TYPE_INTEGER : TYPE_BIGINT;
    else
        TRY(error_at(syntax->position, numeric_parse(arena, text, &value.numeric)));
    *result = expr_constant(arena, type_of(type), value);
    return NULL;
}

static Error *refuse_star(Scope *scope, const Syntax *syntax, const Expr **result)
{
    (void)result;
    return error_at(syntax->position,
                    error_unsupported(scope->binder->arena, "a whole row as a value"));
}

static Error *refuse_row(Scope *scope, const Syntax *syntax, const Expr **result)
{
    (void)result;
    return error_at(syntax->position, error_unsupported(scope->binder->arena, "a row as a value"));
}

static Error *refuse_default(Scope *scope, const Syntax *syntax, const Expr **result)
{
    (void)result;
    return FAIL_AT(scope->binder, syntax->position, SQLSTATE_SYNTAX_ERROR,
                   "DEFAULT is not allowed in this context");
}

static Error *bind_boolean_operands(Scope *scope, const Syntax *syntax, ExprList *operands)
{
    const char *construct = construct_names[syntax->kind][syntax->is_negated];
    EACH(operand, syntax->operands) {
        Term term = {0};
        Position earlier_set = scope->sets.latest;
        TRY(bind_term(scope, *operand, &term));
        TRY(coerce_argument(scope->binder, &term, TYPE_BOOLEAN, construct));
        if (scope->sets.latest != earlier_set)
            return FAIL_AT(scope->binder, term.position, SQLSTATE_DATATYPE_MISMATCH,
                           "argument of %s must not return a set", construct);
        APPEND(scope->binder->arena, operands, term.expr);
    }
    return NULL;
}

/* Whatever takes booleans and gives one. */
static Error *bind_logic(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Arena *arena = scope->binder->arena;
    ExprList operands = {0};
    TRY(bind_boolean_operands(scope, syntax, &operands));
    ASSERT(operands.count > 0);
    if (syntax->kind == SYNTAX_AND)
        *result = expr_and(arena, operands);
    else if (syntax->kind == SYNTAX_OR)
        *result = expr_or(arena, operands);
    else if (syntax->kind == SYNTAX_NOT)
        *result = expr_not(arena, operands.items[0]);
    else if (syntax->kind == SYNTAX_IS_UNKNOWN)
        *result = expr_is_null(arena, operands.items[0]);
    else
        *result = expr_compare(arena, COMPARE_NOT_DISTINCT, operands.items[0],
                               expr_boolean(arena, syntax->kind == SYNTAX_IS_TRUE));
    return NULL;
}

static Error *bind_is_null(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Syntax *row = scope_whole_row(scope, syntax->operands.items[0]);
    if (row)
        return bind_whole_row_is_null(scope, syntax, row, result);
    Term term = {0};
    TRY(bind_term(scope, syntax->operands.items[0], &term));
    TRY(coerce_to_any(scope->binder, &term));
    *result = expr_is_null(scope->binder->arena, term.expr);
    return NULL;
}

/* `subject` is the value that a simple CASE compares, or else has no expression. */
static Error *bind_when(Scope *scope, Term subject, const Syntax *when, Position position,
                        const Expr **condition)
{
    Term term = {0};
    TRY(bind_term(scope, when, &term));
    if (subject.expr)
        return make_comparison(scope->binder, COMPARE_EQUAL, position, subject, term, condition);
    TRY(coerce_argument(scope->binder, &term, TYPE_BOOLEAN, "CASE/WHEN"));
    *condition = term.expr;
    return NULL;
}

/* `results` has the ELSE first, since that weighs most in the choice of a common type. */
static Error *make_case(const Binder *binder, const Expr **conditions, TermList results,
                        const Expr **result)
{
    Expr shape = {.kind = EXPR_CASE};
    TRY(coerce_to_common_type(binder, results, "CASE", &shape.type));
    for (size_t i = 1; i < results.count; i++) {
        APPEND(binder->arena, &shape.arguments, conditions[i - 1]);
        APPEND(binder->arena, &shape.arguments, results.items[i].expr);
    }
    APPEND(binder->arena, &shape.arguments, results.items[0].expr);
    *result = expr_new(binder->arena, shape);
    return NULL;
}

static Error *bind_case(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    const Syntax *const *next = syntax->operands.items;
    Term subject = {0};
    if (syntax->kind == SYNTAX_SIMPLE_CASE) {
        TRY(bind_term(scope, *next++, &subject));
        TRY(coerce_unknown(binder, &subject));
    }
    size_t count = syntax->when_positions.count;
    const Expr **conditions = NEW_ARRAY(binder->arena, const Expr *, count);
    TermList results = {.items = NEW_ARRAY(binder->arena, Term, count + 1), .count = count + 1};
    for (size_t i = 0; i < count; i++) {
        TRY(bind_when(scope, subject, *next++, syntax->when_positions.items[i], &conditions[i]));
        TRY(bind_term(scope, *next++, &results.items[i + 1]));
    }
    TRY(bind_term(scope, *next, &results.items[0]));
    return make_case(binder, conditions, results, result);
}

static Error *bind_coalesce(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Expr shape = {.kind = EXPR_COALESCE};
    TermList terms = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    TRY(coerce_to_common_type(scope->binder, terms, "COALESCE", &shape.type));
    shape.arguments = term_expressions(scope->binder, terms);
    *result = expr_new(scope->binder->arena, shape);
    return NULL;
}

static Error *bind_extreme(Scope *scope, const Syntax *syntax, const Expr **result)
{
    bool is_least = syntax->kind == SYNTAX_LEAST;
    TermList terms = {0};
    Type type = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    TRY(coerce_to_common_type(scope->binder, terms, is_least ? "LEAST" : "GREATEST", &type));
    const Function *function =
        function_find(is_least ? "least" : "greatest", &(TypeId){TYPE_ANYELEMENT}, 1);
    *result = expr_call(scope->binder->arena, function, term_expressions(scope->binder, terms));
    return NULL;
}

static SyntaxBinder *const binders[] = {
    [SYNTAX_NULL] = bind_unknown,
    [SYNTAX_BOOLEAN] = bind_boolean,
    [SYNTAX_INTEGER] = bind_number,
    [SYNTAX_NUMBER] = bind_number,
    [SYNTAX_STRING] = bind_unknown,
    [SYNTAX_PARAMETER] = bind_parameter,
    [SYNTAX_COLUMN] = scope_find_column,
    [SYNTAX_STAR] = refuse_star,
    [SYNTAX_OPERATOR] = bind_operator,
    [SYNTAX_CALL] = bind_call,
    [SYNTAX_CAST] = bind_cast,
    [SYNTAX_COLLATE] = bind_collation,
    [SYNTAX_ARRAY] = bind_array,
    [SYNTAX_FIELD] = bind_field,
    [SYNTAX_SUBSCRIPT] = bind_subscript,
    [SYNTAX_ANY_ELEMENT] = bind_array_test,
    [SYNTAX_ALL_ELEMENTS] = bind_array_test,
    [SYNTAX_AND] = bind_logic,
    [SYNTAX_OR] = bind_logic,
    [SYNTAX_NOT] = bind_logic,
    [SYNTAX_IS_NULL] = bind_is_null,
    [SYNTAX_IS_TRUE] = bind_logic,
    [SYNTAX_IS_FALSE] = bind_logic,
    [SYNTAX_IS_UNKNOWN] = bind_logic,
    [SYNTAX_IS_DISTINCT] = bind_is_distinct,
    [SYNTAX_BETWEEN] = bind_between,
    [SYNTAX_BETWEEN_SYMMETRIC] = bind_between,
    [SYNTAX_IN] = bind_in_list,
    [SYNTAX_CASE] = bind_case,
    [SYNTAX_SIMPLE_CASE] = bind_case,
    [SYNTAX_COALESCE] = bind_coalesce,
    [SYNTAX_NULLIF] = bind_nullif,
    [SYNTAX_GREATEST] = bind_extreme,
    [SYNTAX_LEAST] = bind_extreme,
    [SYNTAX_SUBQUERY] = bind_subquery,
    [SYNTAX_EXISTS] = bind_subquery,
    [SYNTAX_ANY] = bind_subquery,
    [SYNTAX_ALL] = bind_subquery,
    [SYNTAX_ROW] = refuse_row,
    [SYNTAX_ARRAY_SUBQUERY] = bind_subquery,
    [SYNTAX_GROUPING] = bind_grouping_call,
    [SYNTAX_DEFAULT] = refuse_default,
};

/* FUNC-62: numbered, two calls of random() are not equal, and so are never merged. */
static const Expr *number_mention(Binder *binder, const Expr *expr)
{
    if (expr->kind != EXPR_CALL || expr->function->volatility != VOLATILE || expr->index > 0)
        return expr;
    Expr shape = *expr;
    shape.index = ++binder->mention_count;
    return expr_new(binder->arena, shape);
}

Error *bind_term(Scope *scope, const Syntax *syntax, Term *term)
{
    TRY(fiber_checkpoint(scope->binder->arena));
    term->position = syntax->start;
    SyntaxBinder *bind_as_row = row_binder(syntax);
    Position earlier_set = scope->sets.latest;
    TRY((bind_as_row ? bind_as_row : binders[syntax->kind])(scope, syntax, &term->expr));
    if (scope->sets.latest != earlier_set)
        TRY(check_set_operand(scope, syntax, scope->sets.latest));
    term->expr = number_mention(scope->binder, term->expr);
    if (syntax->is_negated)
        term->expr = expr_not(scope->binder->arena, term->expr);
    return binder_check_expansion(scope->binder, term->expr);
}

Error *bind_terms(Scope *scope, SyntaxList list, TermList *terms)
{
    *terms =
        (TermList){.items = NEW_ARRAY(scope->binder->arena, Term, list.count), .count = list.count};
    for (size_t i = 0; i < list.count; i++)
        TRY(bind_term(scope, list.items[i], &terms->items[i]));
    return NULL;
}

Error *bind_clause(Scope *scope, const char *clause, const Syntax *syntax, Term *term)
{
    scope->clause = clause;
    scope->grouping.first_aggregate = 0;
    scope->windowing.first_call = 0;
    TRY(bind_term(scope, syntax, term));
    return binder_charge_expansion(scope->binder, term->expr);
}

Error *bind_condition(Scope *scope, const char *clause, const char *construct, const Syntax *syntax,
                      const Expr **condition)
{
    Term term = {0};
    if (syntax) {
        TRY(bind_clause(scope, clause, syntax, &term));
        TRY(coerce_argument(scope->binder, &term, TYPE_BOOLEAN, construct));
    }
    *condition = term.expr;
    return NULL;
}
