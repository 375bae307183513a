/* Scalar rules that work out now what does not depend on any row. */
#include "sql/expr/evaluate.h"
#include "sql/opt/rule.h"

static bool has_null_strict_operand(const Expr *expr)
{
    if (expr->kind == EXPR_CALL && expr->function->takes_nulls)
        return false;
    if (expr->kind == EXPR_IN)
        return is_null_constant(expr->arguments.items[0]);
    if (expr->kind == EXPR_COMPARE &&
        (expr->comparison == COMPARE_DISTINCT || expr->comparison == COMPARE_NOT_DISTINCT))
        return false;
    EACH(argument, expr->arguments) {
        if (is_null_constant(*argument))
            return true;
    }
    return false;
}

/* OPT-10 */
static const Expr *fold_null_operand(Memo *memo, const Expr *expr)
{
    return has_null_strict_operand(expr) ? expr_constant(memo->arena, expr->type, NULL_VALUE)
                                         : NULL;
}

/* OPT-11: an error is left for execution, where a CASE may keep every row away from it. */
static const Expr *fold_constants(Memo *memo, const Expr *expr)
{
    if (expr->volatility != IMMUTABLE)
        return NULL;
    EACH(argument, expr->arguments) {
        if ((*argument)->kind != EXPR_CONSTANT)
            return NULL;
    }
    Value value;
    if (evaluate_scalar(&(Evaluator){.arena = memo->arena}, expr, &value))
        return NULL;
    return expr_constant(memo->arena, expr->type, value);
}

/* A CASE or COALESCE with only the arguments that can be reached, or NULL if that is all of them.
 */
static const Expr *with_reachable(Memo *memo, const Expr *expr, ExprList reachable)
{
    if (reachable.count == 1)
        return reachable.items[0]->type.id == expr->type.id ? reachable.items[0] : NULL;
    if (reachable.count == expr->arguments.count)
        return NULL;
    return simplify_with_arguments(memo, expr, reachable);
}

/* OPT-12 */
static const Expr *fold_case(Memo *memo, const Expr *expr)
{
    ExprList reachable = {0};
    const Expr *otherwise = LAST(expr->arguments);
    for (size_t i = 0; i + 1 < expr->arguments.count; i += 2) {
        const Expr *condition = expr->arguments.items[i];
        const Expr *result = expr->arguments.items[i + 1];
        if (is_boolean_constant(condition, true)) {
            otherwise = result;
            break;
        }
        if (condition->kind != EXPR_CONSTANT) {
            APPEND(memo->arena, &reachable, condition);
            APPEND(memo->arena, &reachable, result);
        }
    }
    APPEND(memo->arena, &reachable, otherwise);
    return with_reachable(memo, expr, reachable);
}

/* OPT-12 */
static const Expr *fold_coalesce(Memo *memo, const Expr *expr)
{
    ExprList reachable = {0};
    EACH(argument, expr->arguments) {
        if (is_null_constant(*argument))
            continue;
        APPEND(memo->arena, &reachable, *argument);
        if ((*argument)->kind == EXPR_CONSTANT)
            break;
    }
    if (reachable.count == 0)
        return expr_constant(memo->arena, expr->type, NULL_VALUE);
    return with_reachable(memo, expr, reachable);
}

/* Whether the cast keeps the order of values, and cannot fail. */
static bool is_widening_cast(const Expr *expr)
{
    if (expr->kind != EXPR_CAST || expr->type.length != 0)
        return false;
    TypeId from = expr->arguments.items[0]->type.id;
    return (from == TYPE_DATE && expr->type.id == TYPE_TIMESTAMP && expr->clips) ||
           (types_are_comparable(from, TYPE_BIGINT) && expr->type.id == TYPE_NUMERIC);
}

/* The constant of the narrower type that widens to one equal to `constant`, or NULL. */
static const Expr *narrowed(Memo *memo, const Expr *constant, Type type)
{
    const Expr *narrow = fold_constants(memo, expr_cast(memo->arena, constant, type, true));
    if (!narrow)
        return NULL;
    Type wide_type = type_of(constant->type.id);
    const Expr *wide = fold_constants(memo, expr_cast(memo->arena, narrow, wide_type, true));
    return wide && value_compare(wide_type.id, &wide->value, &constant->value) == 0 ? narrow : NULL;
}

/* OPT-17 */
static const Expr *unwrap_cast(Memo *memo, const Expr *expr)
{
    bool is_reversed = expr->arguments.items[0]->kind == EXPR_CONSTANT;
    const Expr *cast = expr->arguments.items[is_reversed];
    const Expr *constant = expr->arguments.items[!is_reversed];
    if (!is_widening_cast(cast) || constant->kind != EXPR_CONSTANT || constant->value.is_null)
        return NULL;
    const Expr *operand = cast->arguments.items[0];
    const Expr *narrow = narrowed(memo, constant, operand->type);
    if (!narrow)
        return NULL;
    Comparison comparison = is_reversed ? comparison_commuted(expr->comparison) : expr->comparison;
    return expr_compare(memo->arena, comparison, operand, narrow);
}

enum {
    STRICT_KINDS = ON(EXPR_CALL) | ON(EXPR_CAST) | ON(EXPR_COMPARE) | ON(EXPR_NOT) | ON(EXPR_IN),
    FOLDED_KINDS = STRICT_KINDS | ON(EXPR_AND) | ON(EXPR_OR) | ON(EXPR_IS_NULL),
};

const ScalarRule fold_rules[] = {
    {"fold-null-operand", STRICT_KINDS, fold_null_operand},
    {"fold-constants", FOLDED_KINDS, fold_constants},
    {"fold-case", ON(EXPR_CASE), fold_case},
    {"fold-coalesce", ON(EXPR_COALESCE), fold_coalesce},
    {"unwrap-cast", ON(EXPR_COMPARE), unwrap_cast},
    {0},
};
