/* Comparisons, and the constructs that are defined by them (BIND-6). */
#include "sql/bind/parameter.h"

static Error *choose_operator(const Binder *binder, Comparison comparison, Position position,
                              TypeId *left, TypeId *right)
{
    if (find_comparison_types(left, right))
        return NULL;
    return FAIL_AT(binder, position, SQLSTATE_UNDEFINED_FUNCTION,
                   "operator does not exist: %s %s %s", type_name(*left),
                   comparison_sign(comparison), type_name(*right));
}

/* varchar and name compare as text with no cast, which keeps an index within reach. */
static Error *coerce_for_comparing(const Binder *binder, Term *term, TypeId type)
{
    bool is_ready = type == TYPE_TEXT && types_are_comparable(term_type(*term), type);
    return is_ready ? NULL : coerce(binder, term, type);
}

/* A date compares with a timestamp even if it is too late to be one. */
static void widen_datetime(const Binder *binder, Term *term, TypeId other)
{
    TypeId type = term_type(*term);
    if (type_category(type) == CATEGORY_DATETIME && next_common_type(type, other) != type)
        term->expr = expr_cast(binder->arena, term->expr, type_of(other), true);
}

Error *make_comparable(const Binder *binder, Comparison comparison, Position position, Term *left,
                       Term *right)
{
    TypeId left_type = term_type(*left);
    TypeId right_type = term_type(*right);
    TRY(choose_operator(binder, comparison, position, &left_type, &right_type));
    TRY(coerce_for_comparing(binder, left, left_type));
    TRY(coerce_for_comparing(binder, right, right_type));
    widen_datetime(binder, left, right_type);
    widen_datetime(binder, right, left_type);
    return NULL;
}

Error *make_comparison(const Binder *binder, Comparison comparison, Position position, Term left,
                       Term right, const Expr **result)
{
    TRY(make_comparable(binder, comparison, position, &left, &right));
    *result = expr_compare(binder->arena, comparison, left.expr, right.expr);
    return NULL;
}

Error *bind_is_distinct(Scope *scope, const Syntax *syntax, const Expr **result)
{
    TermList terms = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    return make_comparison(scope->binder, COMPARE_DISTINCT, syntax->position, terms.items[0],
                           terms.items[1], result);
}

/* bind_term adds the construct's NOT afterwards, but an error names the negated operator. */
static Error *compare_within(const Binder *binder, const Syntax *syntax, Comparison comparison,
                             Term left, Term right, const Expr **result)
{
    Comparison reported = syntax->is_negated ? comparison_negated(comparison) : comparison;
    TRY(make_comparable(binder, reported, syntax->position, &left, &right));
    *result = expr_compare(binder->arena, comparison, left.expr, right.expr);
    return NULL;
}

static Error *make_range(const Binder *binder, const Syntax *syntax, Term value, Term low,
                         Term high, const Expr **result)
{
    const Expr *above = NULL;
    const Expr *below = NULL;
    TRY(compare_within(binder, syntax, COMPARE_GREATER_OR_EQUAL, value, low, &above));
    TRY(compare_within(binder, syntax, COMPARE_LESS_OR_EQUAL, mention_again(binder, value), high,
                       &below));
    *result = expr_and(binder->arena, binder_pair(binder, above, below));
    return NULL;
}

Error *bind_between(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList terms = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    TRY(make_range(binder, syntax, terms.items[0], terms.items[1], terms.items[2], result));
    if (syntax->kind == SYNTAX_BETWEEN)
        return NULL;

    const Expr *reversed = NULL;
    EACH(term, terms)
        *term = mention_again(binder, *term);
    TRY(make_range(binder, syntax, terms.items[0], terms.items[2], terms.items[1], &reversed));
    *result = expr_or(binder->arena, binder_pair(binder, *result, reversed));
    return NULL;
}

Error *make_in(const Binder *binder, const Syntax *syntax, TermList terms, TypeId type,
               const Expr **result)
{
    Expr shape = {.kind = EXPR_IN, .type = type_of(TYPE_BOOLEAN)};
    Term *value = &terms.items[0];
    for (Term *item = value + 1; item < terms.items + terms.count; item++) {
        TRY(coerce(binder, item, type));
        TRY(make_comparable(binder, COMPARE_EQUAL, syntax->position, value, item));
    }
    shape.arguments = term_expressions(binder, terms);
    *result = expr_new(binder->arena, shape);
    return NULL;
}

/*
 * PostgreSQL gives the items that read no column a common type, if there are several and they
 * have one. It compares the other items one by one. The difference shows: for a real x that
 * holds 0.1, x IN (0.1, 0.2) is true and x IN (0.1) is false.
 */
Error *bind_in_list(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList terms = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    TermList together = {0};
    TermList apart = {0};
    EACH(term, terms) {
        bool is_together = term == terms.items || !expr_contains(term->expr, EXPR_COLUMN);
        APPEND(binder->arena, is_together ? &together : &apart, *term);
    }

    ExprList choices = {0};
    TypeId type = TYPE_UNKNOWN;
    if (together.count > 2 && !find_common_type(together, &type) && !type_is_array(type)) {
        TRY(make_in(binder, syntax, together, type, result));
        APPEND(binder->arena, &choices, *result);
    } else {
        apart = (TermList){.items = terms.items + 1, .count = terms.count - 1};
    }
    EACH(item, apart) {
        TRY(compare_within(binder, syntax, COMPARE_EQUAL, terms.items[0], *item, result));
        APPEND(binder->arena, &choices, *result);
    }
    *result = expr_or(binder->arena, choices);
    return NULL;
}

/* The result is the first operand, as the operator = takes it. */
Error *bind_nullif(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList terms = {0};
    TRY(bind_terms(scope, syntax->operands, &terms));
    Term value = terms.items[0];
    const Expr *is_equal = NULL;
    TRY(make_comparison(binder, COMPARE_EQUAL, syntax->position, value, terms.items[1], &is_equal));

    TypeId type = term_type(value);
    TypeId other_type = term_type(terms.items[1]);
    TRY(choose_operator(binder, COMPARE_EQUAL, syntax->position, &type, &other_type));
    TRY(coerce(binder, &value, type));
    const Expr *null = expr_constant(binder->arena, value.expr->type, NULL_VALUE);
    ExprList arguments = binder_pair(binder, is_equal, null);
    APPEND(binder->arena, &arguments, value.expr);
    *result = expr_new(binder->arena,
                       (Expr){.kind = EXPR_CASE, .type = null->type, .arguments = arguments});
    return NULL;
}
