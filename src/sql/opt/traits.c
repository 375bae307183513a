#include "sql/opt/traits.h"

#include <string.h>

#include "sql/expr/placeholder.h"
#include "sql/opt/dependencies.h"

void traits_add(Arena *arena, Traits *traits, Traits more)
{
    traits->outer_values = bitset_union(arena, traits->outer_values, more.outer_values);
    traits->has_subquery |= more.has_subquery;
    traits->has_correlated_subquery |= more.has_correlated_subquery;
    traits->is_volatile |= more.is_volatile;
    traits->risk = MAX(traits->risk, more.risk);
    traits->subquery_rows += more.subquery_rows;
}

/* OPT-7 */
static Risk risk_of_call(const Expr *call)
{
    static const struct {
        const char *name;
        Risk risk;
    } known[] = {
        {"+", RISK_OVERFLOW},   {"-", RISK_OVERFLOW},        {"*", RISK_OVERFLOW},
        {"abs", RISK_OVERFLOW}, {"||", RISK_OVERFLOW},       {"~~", RISK_OVERFLOW},
        {"!~~", RISK_OVERFLOW}, {"length", RISK_NONE},       {"lower", RISK_NONE},
        {"upper", RISK_NONE},   {"system_value", RISK_NONE}, {"system_row_count", RISK_NONE},
    };
    if (placeholder_number(call))
        return RISK_NONE;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(call->function->name, known[i].name) == 0)
            return known[i].risk;
    }
    bool divides = strcmp(call->function->name, "/") == 0 || strcmp(call->function->name, "%") == 0;
    if (!divides || LAST(call->arguments)->kind != EXPR_CONSTANT)
        return RISK_ERROR;
    const Expr *divisor = LAST(call->arguments);
    Value zero = {0};
    return value_compare(divisor->type.id, &divisor->value, &zero) == 0 ? RISK_ERROR
                                                                        : RISK_OVERFLOW;
}

static bool is_integer(TypeId type)
{
    return type == TYPE_SMALLINT || type == TYPE_INTEGER || type == TYPE_BIGINT;
}

static Risk risk_of_cast(const Expr *cast)
{
    TypeId from = cast->arguments.items[0]->type.id;
    bool widens = cast->type.length == 0 && cast_context(from, cast->type.id) == CAST_IMPLICIT;
    if (!widens)
        return RISK_ERROR;
    return is_integer(from) ? RISK_NONE : RISK_OVERFLOW;
}

/* An uncorrelated subquery runs once however often it is mentioned, and so is not volatile. */
static void add_subquery(const Memo *memo, const Expr *call, Traits *traits)
{
    const Group *rows = memo->subqueries.items[call->index].group;
    bool is_correlated = expr_is_correlated_subquery(call);
    bool may_give_many = call->kind == EXPR_SCALAR_SUBQUERY && rows->max_rows > 1;
    Traits own = {
        .has_subquery = true,
        .has_correlated_subquery = is_correlated,
        .is_volatile = is_correlated && rows->traits.is_volatile,
        .risk = may_give_many ? RISK_ERROR : rows->traits.risk,
        .subquery_rows = is_correlated ? rows->rerun_rows : 0,
    };
    traits_add(memo->arena, traits, own);
}

static void add_expr(const Memo *memo, const Expr *expr, Traits *traits)
{
    if (expr->kind == EXPR_OUTER)
        traits->outer_values = bitset_with(memo->arena, traits->outer_values, expr->index);
    else if (expr_is_subquery(expr))
        add_subquery(memo, expr, traits);
    else if (traits->risk < RISK_ERROR && (expr->kind == EXPR_CALL || expr->kind == EXPR_CAST)) {
        Risk risk = expr->kind == EXPR_CALL ? risk_of_call(expr) : risk_of_cast(expr);
        traits->risk = MAX(traits->risk, risk);
    }
    EACH(argument, expr->arguments)
        add_expr(memo, *argument, traits);
}

Traits traits_of_list(const Memo *memo, ExprList expressions)
{
    Traits traits = {0};
    EACH(expr, expressions) {
        traits.is_volatile |= (*expr)->volatility == VOLATILE;
        add_expr(memo, *expr, &traits);
    }
    return traits;
}

Traits traits_of(const Memo *memo, const Expr *expr)
{
    return traits_of_list(memo, (ExprList){.items = &expr, .count = 1});
}

static bool aggregate_can_fail(const Memo *memo, const Aggregate *aggregate)
{
    if (aggregate->kind == AGGREGATE_SUM || aggregate->kind == AGGREGATE_AVG)
        return !is_integer(memo->columns.items[aggregate->arguments.items[0]].type.id);
    return aggregate->kind >= AGGREGATE_STRING_AGG; /* those that collect, and the statistics */
}

static bool window_call_can_fail(const Memo *memo, const WindowCall *call)
{
    return call->kind == WINDOW_NTILE || call->kind == WINDOW_NTH_VALUE ||
           frame_has_offset(&call->frame, FRAME_START) ||
           frame_has_offset(&call->frame, FRAME_END) ||
           (call->kind == WINDOW_AGGREGATE && aggregate_can_fail(memo, &call->call));
}

bool operator_can_fail(const Memo *memo, const Operator *shape)
{
    EACH(aggregate, shape->aggregates) {
        if (aggregate_can_fail(memo, aggregate))
            return true;
    }
    for (size_t i = 0; shape->window && i < shape->window->calls.count; i++) {
        if (window_call_can_fail(memo, &shape->window->calls.items[i]))
            return true;
    }
    return shape->kind == PLAN_PROJECT_SET || shape->kind == PLAN_FETCH ||
           (shape->kind == PLAN_HASH_JOIN && shape->join == JOIN_SINGLE &&
            !join_matches_one(memo, shape, RIGHT_SIDE));
}

/* OPT-9 */
Bitset columns_with_volatile(const Memo *memo, Bitset set, ColumnList columns, ExprList expressions)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (!bitset_contains(set, columns.items[i]) &&
            traits_of(memo, expressions.items[i]).is_volatile)
            set = bitset_with(memo->arena, set, columns.items[i]);
    }
    return set;
}

static bool is_distinctness_test(const Expr *expr)
{
    return expr->kind == EXPR_COMPARE &&
           (expr->comparison == COMPARE_DISTINCT || expr->comparison == COMPARE_NOT_DISTINCT);
}

static bool is_strict(const Expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return !expr->function->takes_nulls;
    return expr->kind == EXPR_CAST || expr->kind == EXPR_NOT ||
           (expr->kind == EXPR_COMPARE && !is_distinctness_test(expr));
}

Bitset columns_that_null(Arena *arena, const Expr *expr)
{
    Bitset columns = {0};
    if (expr->kind == EXPR_COLUMN)
        return bitset_with(arena, columns, expr->index);
    if (expr->kind == EXPR_IN)
        return columns_that_null(arena, expr->arguments.items[0]);
    for (size_t i = 0; is_strict(expr) && i < expr->arguments.count; i++)
        columns = bitset_union(arena, columns, columns_that_null(arena, expr->arguments.items[i]));
    return columns;
}

Bitset columns_that_reject(Arena *arena, const Expr *condition)
{
    ExprList operands = condition->arguments;
    if (condition->kind == EXPR_ANY)
        return columns_that_null(arena, operands.items[0]);
    if (condition->kind == EXPR_NOT && operands.items[0]->kind == EXPR_IS_NULL)
        return columns_that_null(arena, operands.items[0]->arguments.items[0]);
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
        return columns_that_null(arena, condition);

    Bitset columns = columns_that_reject(arena, operands.items[0]);
    for (size_t i = 1; i < operands.count; i++) {
        Bitset more = columns_that_reject(arena, operands.items[i]);
        columns = condition->kind == EXPR_AND ? bitset_union(arena, columns, more)
                                              : bitset_intersection(arena, columns, more);
    }
    return columns;
}

/* A function may give null for arguments that are not, so calls are not looked into. */
bool is_never_null(const Expr *expr, Bitset not_null_columns)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return !expr->value.is_null;
    case EXPR_COLUMN:
        return bitset_contains(not_null_columns, expr->index);
    case EXPR_CAST: /* an infinite timestamp has no time of day */
        return expr->type.id != TYPE_TIME &&
               is_never_null(expr->arguments.items[0], not_null_columns);
    case EXPR_COALESCE:
        return is_never_null(LAST(expr->arguments), not_null_columns);
    default:
        return expr->kind == EXPR_IS_NULL || expr->kind == EXPR_EXISTS ||
               is_distinctness_test(expr);
    }
}

static bool equal_values_are_identical(TypeId type)
{
    return type_representation(type) == AS_INTEGER || type == TYPE_TEXT || type == TYPE_VARCHAR;
}

bool tells_equal_values_apart(const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return !equal_values_are_identical(expr->type.id);
    bool only_compares =
        expr->kind == EXPR_COMPARE || expr->kind == EXPR_IN || expr->kind == EXPR_IS_NULL;
    EACH(argument, expr->arguments) {
        bool is_compared_column = only_compares && (*argument)->kind == EXPR_COLUMN;
        if (!is_compared_column && tells_equal_values_apart(*argument))
            return true;
    }
    return false;
}
