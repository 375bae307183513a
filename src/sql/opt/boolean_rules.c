/* Scalar rules for AND, OR and NOT. Each holds in three-valued logic. */
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

/* Anything larger is left alone, or nesting would have it copied or searched again and again. */
enum {
    MAX_REWRITTEN_SIZE = 1000
};

static const Expr *connect(Memo *memo, ExprKind connective, ExprList operands)
{
    Arena *arena = memo->arena;
    const Expr *expr =
        connective == EXPR_AND ? expr_and(arena, operands) : expr_or(arena, operands);
    return simplify_top(memo, expr);
}

/* OPT-13 */
static const Expr *simplify_connective(Memo *memo, const Expr *expr)
{
    bool neutral = expr->kind == EXPR_AND;
    bool has_changed = false;
    ExprList operands = {0};
    EACH(each, expr->arguments) {
        const Expr *operand = *each;
        if (is_boolean_constant(operand, !neutral))
            return operand;
        if (is_boolean_constant(operand, neutral)) {
            has_changed = true;
        } else if (operand->kind == expr->kind && operand->size <= MAX_REWRITTEN_SIZE) {
            has_changed = true;
            EACH(nested, operand->arguments)
                APPEND(memo->arena, &operands, *nested);
        } else {
            APPEND(memo->arena, &operands, operand);
        }
    }
    return has_changed ? connect(memo, expr->kind, operands) : NULL;
}

static const Expr *apply_de_morgan(Memo *memo, const Expr *negated)
{
    ExprList operands = {0};
    EACH(operand, negated->arguments)
        APPEND(memo->arena, &operands, simplify_top(memo, expr_not(memo->arena, *operand)));
    return connect(memo, negated->kind == EXPR_AND ? EXPR_OR : EXPR_AND, operands);
}

/* OPT-14 */
static const Expr *push_not(Memo *memo, const Expr *expr)
{
    const Expr *negated = expr->arguments.items[0];
    switch (negated->kind) {
    case EXPR_NOT:
        return negated->arguments.items[0];
    case EXPR_COMPARE:
        return expr_compare(memo->arena, comparison_negated(negated->comparison),
                            negated->arguments.items[0], negated->arguments.items[1]);
    case EXPR_AND:
    case EXPR_OR:
        return negated->size <= MAX_REWRITTEN_SIZE ? apply_de_morgan(memo, negated) : NULL;
    default:
        return NULL;
    }
}

/* Borrows the place where the branch is kept. */
static ExprList conjuncts_of(const Expr **branch)
{
    return (*branch)->kind == EXPR_AND ? (*branch)->arguments
                                       : (ExprList){.items = branch, .count = 1};
}

static bool has_equal(ExprList list, const Expr *wanted)
{
    EACH(expr, list) {
        if (expr_equal(*expr, wanted))
            return true;
    }
    return false;
}

/* The candidates that `others` has too, or else those that it lacks. */
static ExprList select_shared(Arena *arena, ExprList candidates, ExprList others, bool is_shared)
{
    ExprList selected = {0};
    EACH(candidate, candidates) {
        if (has_equal(others, *candidate) == is_shared)
            APPEND(arena, &selected, *candidate);
    }
    return selected;
}

/* OPT-16: what every branch of an OR asks for can then be pushed down, or be a join's key. */
static const Expr *factor_or(Memo *memo, const Expr *expr)
{
    Arena *arena = memo->arena;
    ExprList branches = expr->arguments;
    if (branches.items[0]->size > MAX_REWRITTEN_SIZE ||
        traits_of(memo, branches.items[0]).is_volatile)
        return NULL;
    ExprList common = conjuncts_of(&branches.items[0]);
    for (size_t i = 1; i < branches.count; i++) {
        common = select_shared(arena, common, conjuncts_of(&branches.items[i]), true);
        if (common.count == 0)
            return NULL;
    }

    ExprList remainders = {0};
    EACH(branch, branches) {
        ExprList remainder = select_shared(arena, conjuncts_of(branch), common, false);
        if (remainder.count == 0) /* then the other branches add nothing */
            return expr_and(arena, common);
        APPEND(arena, &remainders, expr_and(arena, remainder));
    }
    APPEND(arena, &common, connect(memo, EXPR_OR, remainders));
    return expr_and(arena, common);
}

const ScalarRule boolean_rules[] = {
    {"simplify-connective", ON(EXPR_AND) | ON(EXPR_OR), simplify_connective},
    {"push-not", ON(EXPR_NOT), push_not},
    {"factor-or", ON(EXPR_OR), factor_or},
    {0},
};
