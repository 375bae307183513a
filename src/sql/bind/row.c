/* Comparisons and tests of row constructors, which become those of their fields (QUERY-21). */
#include "sql/bind/expression.h"
#include "sql/bind/select.h"
#include "sql/bind/subquery.h"

static Error *bind_fields(Scope *scope, const Syntax *row, TermList *fields)
{
    Arena *arena = scope->binder->arena;
    *fields = (TermList){0};
    EACH(field, row->operands) {
        NamedValueList columns = {0};
        Term term = {0};
        if ((*field)->kind == SYNTAX_STAR) {
            TRY(scope_expand_star(scope, *field, &columns));
            EACH(column, columns)
                APPEND(arena, fields, {column->value, (*field)->position});
        } else {
            TRY(bind_term(scope, *field, &term));
            APPEND(arena, fields, term);
        }
    }
    return NULL;
}

static Error *check_lengths(const Binder *binder, Position position, TermList left, TermList right)
{
    if (left.count != right.count)
        return FAIL_AT(binder, position, SQLSTATE_SYNTAX_ERROR,
                       "unequal number of entries in row expressions");
    return NULL;
}

/* a < b is a1 <= b1 AND (a1 < b1 OR the rest), whose first conjunct can use an index. */
static const Expr *order_by_fields(const Binder *binder, Comparison comparison, ExprList pairs)
{
    Arena *arena = binder->arena;
    bool is_less = comparison == COMPARE_LESS || comparison == COMPARE_LESS_OR_EQUAL;
    const Expr *rest = LAST(pairs);
    for (size_t i = pairs.count - 1; i-- > 0;) {
        const Expr *left = pairs.items[i]->arguments.items[0];
        const Expr *right = pairs.items[i]->arguments.items[1];
        const Expr *decides =
            expr_compare(arena, is_less ? COMPARE_LESS : COMPARE_GREATER, left, right);
        const Expr *allows = expr_compare(
            arena, is_less ? COMPARE_LESS_OR_EQUAL : COMPARE_GREATER_OR_EQUAL, left, right);
        rest = expr_and(
            arena, binder_pair(binder, allows, expr_or(arena, binder_pair(binder, decides, rest))));
    }
    return rest;
}

static Error *compare_rows(const Binder *binder, Comparison comparison, Position position,
                           TermList left, TermList right, const Expr **result)
{
    TRY(check_lengths(binder, position, left, right));
    if (left.count == 0 && comparison != COMPARE_DISTINCT)
        return FAIL_AT(binder, position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                       "cannot compare rows of zero length");
    ExprList pairs = {0};
    for (size_t i = 0; i < left.count; i++) {
        TRY(make_comparison(binder, comparison, position, left.items[i], right.items[i], result));
        APPEND(binder->arena, &pairs, *result);
    }
    if (comparison == COMPARE_EQUAL)
        *result = expr_and(binder->arena, pairs);
    else if (comparison == COMPARE_NOT_EQUAL || comparison == COMPARE_DISTINCT)
        *result = expr_or(binder->arena, pairs);
    else
        *result = order_by_fields(binder, comparison, pairs);
    return binder_check_expansion(binder, *result);
}

/* Gives the fields of each operand. */
static Error *bind_rows(Scope *scope, const Syntax *syntax, TermList **rows)
{
    *rows = NEW_ARRAY(scope->binder->arena, TermList, syntax->operands.count);
    for (size_t i = 0; i < syntax->operands.count; i++)
        TRY(bind_fields(scope, syntax->operands.items[i], &(*rows)[i]));
    return NULL;
}

static Error *find_comparison(const Binder *binder, const Syntax *syntax, Comparison *comparison)
{
    if (comparison_named(syntax->text, comparison))
        return NULL;
    return error_at(syntax->position,
                    error_unsupported(binder->arena, "operator %s on rows", syntax->text));
}

/* An operator, IS DISTINCT FROM or IN: the first row against any of the others. */
static Error *bind_row_comparison(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    Comparison comparison = syntax->kind == SYNTAX_IN ? COMPARE_EQUAL : COMPARE_DISTINCT;
    TermList *rows = NULL;
    TRY(bind_rows(scope, syntax, &rows));
    if (syntax->kind == SYNTAX_OPERATOR)
        TRY(find_comparison(binder, syntax, &comparison));
    ExprList choices = {0};
    for (size_t i = 1; i < syntax->operands.count; i++) {
        TRY(compare_rows(binder, comparison, syntax->position, rows[0], rows[i], result));
        APPEND(binder->arena, &choices, *result);
    }
    *result = expr_or(binder->arena, choices);
    return NULL;
}

static Error *bind_row_between(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList *rows = NULL;
    TRY(bind_rows(scope, syntax, &rows));
    ExprList ranges = {0};
    for (size_t low = 1; low <= (syntax->kind == SYNTAX_BETWEEN ? 1 : 2); low++) {
        const Expr *above = NULL;
        const Expr *below = NULL;
        TRY(compare_rows(binder, COMPARE_GREATER_OR_EQUAL, syntax->position, rows[0], rows[low],
                         &above));
        TRY(compare_rows(binder, COMPARE_LESS_OR_EQUAL, syntax->position, rows[0], rows[3 - low],
                         &below));
        APPEND(binder->arena, &ranges, expr_and(binder->arena, binder_pair(binder, above, below)));
    }
    *result = expr_or(binder->arena, ranges);
    return NULL;
}

static ExprList null_tests(const Binder *binder, TermList fields)
{
    ExprList tests = {0};
    EACH(field, fields)
        APPEND(binder->arena, &tests, expr_is_null(binder->arena, field->expr));
    return tests;
}

/* IS NOT NULL asks that no field be null, and bind_term adds its NOT. */
static const Expr *test_for_null(const Binder *binder, const Syntax *syntax, TermList fields)
{
    return (syntax->is_negated ? expr_or : expr_and)(binder->arena, null_tests(binder, fields));
}

/*
 * QUERY-28. With no field, a padded row could not be told from a stored one. A definition would
 * keep today's fields, and miss any that are added.
 */
Error *bind_whole_row_is_null(Scope *scope, const Syntax *syntax, const Syntax *star,
                              const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList fields = {0};
    TRY(bind_fields(scope, &(Syntax){.operands = {.items = &star, .count = 1}}, &fields));
    if (fields.count == 0 || binder->defines_view || scope->lone_expression)
        return error_at(star->position, error_unsupported(binder->arena, "a whole row as a value"));
    *result = test_for_null(binder, syntax, fields);
    return NULL;
}

static Error *bind_row_is_null(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    TermList fields = {0};
    TRY(bind_fields(scope, syntax->operands.items[0], &fields));
    EACH(field, fields)
        TRY(coerce_unknown(binder, field));
    *result = test_for_null(binder, syntax, fields);
    return NULL;
}

/* A row, and the subquery whose rows it is compared with. */
typedef struct RowTest {
    Scope *scope;
    Position position;
    Comparison comparison;
    TermList fields;
    const Expr *call;
    ColumnList columns;
} RowTest;

/* One reading of those rows, within a subquery that has the row's fields as outer values. */
typedef struct Reading {
    ExprSet outer_values;
    const Relation *rows;
    TermList fields; /* of those rows */
    const Expr *comparison;
} Reading;

static Error *begin_test(Scope *scope, const Syntax *syntax, const Syntax *subquery, RowTest *test)
{
    Binder *binder = scope->binder;
    *test = (RowTest){.scope = scope, .position = syntax->position};
    ExprSet outer_values = {0};
    BoundSelect bound = {0};
    TRY(bind_closed_select(scope, subquery, &outer_values, &bound));
    TRY(bind_fields(scope, syntax->operands.items[0], &test->fields));
    if (bound.output.count != test->fields.count)
        return FAIL_AT(binder, syntax->position, SQLSTATE_SYNTAX_ERROR,
                       "subquery has too %s columns",
                       bound.output.count > test->fields.count ? "many" : "few");
    TRY(find_comparison(binder, syntax, &test->comparison));
    for (size_t i = 0; i < test->fields.count; i++)
        TRY(make_comparable(binder, test->comparison, test->position, &test->fields.items[i],
                            &bound.output.items[i]));
    const Relation *rows = bound_select_relation(binder, &bound);
    test->columns = rows->columns;
    return subquery_add_rows(binder, rows, outer_values.members, &test->call);
}

static Error *begin_reading(const RowTest *test, Reading *reading)
{
    Binder *binder = test->scope->binder;
    *reading = (Reading){0};
    Scope inner = {.binder = binder, .parent = test->scope, .outer_values = &reading->outer_values};
    ColumnList columns = columns_like(binder, test->columns);
    const Expr *call = call_carried_inward(&inner, test->scope, test->call);
    reading->rows = relation_new(binder, relation_of_call(binder, call, columns));
    EACH(column, columns)
        APPEND(binder->arena, &reading->fields, {.expr = binder_column(binder, *column)});
    TermList left = LIST_COPY(binder->arena, test->fields);
    EACH(field, left)
        field->expr = scope_carry_inward(&inner, test->scope, field->expr, field->position);
    TRY(compare_rows(binder, test->comparison, test->position, left, reading->fields,
                     &reading->comparison));
    return binder_charge_expansion(binder, reading->comparison);
}

static Error *finish_reading(const RowTest *test, ExprKind kind, const Reading *reading,
                             const Relation *relation, const Expr **result)
{
    Binder *binder = test->scope->binder;
    Expr shape = {.kind = kind, .type = type_of(TYPE_BOOLEAN)};
    TRY(subquery_add(binder, relation, NULL, reading->outer_values.members, &shape));
    *result = expr_new(binder->arena, shape);
    return NULL;
}

static Error *bind_row_with_subquery(Scope *scope, const Syntax *syntax, const Expr **result)
{
    Binder *binder = scope->binder;
    RowTest test = {0};
    Reading reading = {0};
    TRY(begin_test(scope, syntax, syntax->operands.items[1], &test));
    TRY(begin_reading(&test, &reading));
    Projection projection = {0};
    projection_add(binder, &projection, reading.comparison, "comparison");
    return finish_reading(&test, EXPR_SCALAR_SUBQUERY, &reading,
                          projection_finish(binder, &projection, reading.rows), result);
}

/* What some row of the subquery must make of the comparison. */
typedef enum Outcome {
    IS_TRUE,
    IS_NULL,
    IS_NULL_BY_OWN_FIELD,
} Outcome;

static Error *exists_with(const RowTest *test, Outcome outcome, const Expr **result)
{
    const Binder *binder = test->scope->binder;
    Arena *arena = binder->arena;
    Reading reading = {0};
    TRY(begin_reading(test, &reading));
    const Relation *rows = reading.rows;
    if (outcome == IS_NULL_BY_OWN_FIELD)
        rows = relation_filter(binder, rows, expr_or(arena, null_tests(binder, reading.fields)));
    rows = relation_filter(binder, rows,
                           outcome == IS_TRUE ? reading.comparison
                                              : expr_is_null(arena, reading.comparison));
    return finish_reading(test, EXPR_EXISTS, &reading, rows, result);
}

/*
 * ANY is true if some comparison is, and else null if some comparison is. The first part can become
 * a join. The second looks at every row only for a row that has a null of its own.
 */
static Error *bind_row_with_any(Scope *scope, const Syntax *syntax, const Expr **result)
{
    const Binder *binder = scope->binder;
    Arena *arena = binder->arena;
    RowTest test = {0};
    TRY(begin_test(scope, syntax, syntax, &test));
    if (syntax->kind == SYNTAX_ALL)
        test.comparison = comparison_negated(test.comparison);
    const Expr *found[IS_NULL_BY_OWN_FIELD + 1] = {0};
    for (Outcome outcome = IS_TRUE; outcome <= IS_NULL_BY_OWN_FIELD; outcome++)
        TRY(exists_with(&test, outcome, &found[outcome]));

    const Expr *has_null = expr_or(arena, null_tests(binder, test.fields));
    const Expr *by_row = expr_and(arena, binder_pair(binder, has_null, found[IS_NULL]));
    const Expr *is_open = expr_or(arena, binder_pair(binder, by_row, found[IS_NULL_BY_OWN_FIELD]));
    const Expr *null = expr_constant(arena, type_of(TYPE_BOOLEAN), NULL_VALUE);
    *result = expr_or(arena, binder_pair(binder, found[IS_TRUE],
                                         expr_and(arena, binder_pair(binder, null, is_open))));
    if (syntax->kind == SYNTAX_ALL)
        *result = expr_not(arena, *result);
    return NULL;
}

SyntaxBinder *row_binder(const Syntax *syntax)
{
    if (syntax->operands.count == 0 || syntax->operands.items[0]->kind != SYNTAX_ROW)
        return NULL;
    if (syntax->kind == SYNTAX_OPERATOR && LAST(syntax->operands)->kind == SYNTAX_SUBQUERY)
        return bind_row_with_subquery;
    EACH(operand, syntax->operands)
        if ((*operand)->kind != SYNTAX_ROW)
            return NULL;
    switch (syntax->kind) {
    case SYNTAX_OPERATOR:
    case SYNTAX_IS_DISTINCT:
    case SYNTAX_IN:
        return syntax->operands.count > 1 ? bind_row_comparison : NULL;
    case SYNTAX_BETWEEN:
    case SYNTAX_BETWEEN_SYMMETRIC:
        return bind_row_between;
    case SYNTAX_IS_NULL:
        return bind_row_is_null;
    case SYNTAX_ANY:
    case SYNTAX_ALL:
        return bind_row_with_any;
    default:
        return NULL;
    }
}
