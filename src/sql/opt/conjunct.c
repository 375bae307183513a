#include "sql/opt/conjunct.h"

#include "sql/opt/estimate.h"
#include "sql/opt/rule.h"

/* OPT-15: under nothing but ANDs and ORs, a NULL rejects the same rows as false does. */
static const Expr *nulls_made_false(Memo *memo, const Expr *condition)
{
    if (is_null_constant(condition))
        return expr_boolean(memo->arena, false);
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
        return condition;

    ExprList operands = {0};
    bool has_changed = false;
    EACH(operand, condition->arguments) {
        APPEND(memo->arena, &operands, nulls_made_false(memo, *operand));
        has_changed |= LAST(operands) != *operand;
    }
    return has_changed ? simplify_with_arguments(memo, condition, operands) : condition;
}

static void add_operands(Memo *memo, ConjunctList *conjuncts, const Expr *expr)
{
    if (expr->kind == EXPR_AND) {
        EACH(operand, expr->arguments)
            add_operands(memo, conjuncts, *operand);
    } else if (!is_boolean_constant(expr, true)) {
        Conjunct *conjunct = NEW(memo->arena, Conjunct);
        *conjunct = (Conjunct){
            .id = memo->conjunct_count++,
            .expr = expr,
            .columns = expr_columns(memo->arena, expr),
            .uses_outer_value = expr_contains(expr, EXPR_OUTER),
            .has_correlated_subquery = expr_contains_correlated_subquery(expr),
            .selectivity = estimate_selectivity(memo, expr),
        };
        APPEND(memo->arena, conjuncts, conjunct);
    }
}

void conjuncts_add(Memo *memo, ConjunctList *conjuncts, const Expr *condition)
{
    add_operands(memo, conjuncts, nulls_made_false(memo, condition));
}

ConjunctList conjuncts_joined(Arena *arena, ConjunctList first, ConjunctList second)
{
    ConjunctList joined = LIST_COPY(arena, first);
    EACH(conjunct, second)
        APPEND(arena, &joined, *conjunct);
    return joined;
}

const Expr *conjuncts_condition(Arena *arena, ConjunctList conjuncts)
{
    ExprList operands = {0};
    EACH(conjunct, conjuncts)
        APPEND(arena, &operands, (*conjunct)->expr);
    return operands.count > 0 ? expr_and(arena, operands) : NULL;
}

bool conjunct_is_plain(const Conjunct *conjunct)
{
    return !conjunct->uses_outer_value && !conjunct->has_correlated_subquery;
}

ConjunctList conjuncts_take_plain(Arena *arena, ConjunctList *conjuncts, Bitset columns)
{
    ConjunctList taken = {0};
    ConjunctList left = {0};
    EACH(conjunct, *conjuncts) {
        bool fits = conjunct_is_plain(*conjunct) && bitset_is_subset((*conjunct)->columns, columns);
        APPEND(arena, fits ? &taken : &left, *conjunct);
    }
    *conjuncts = left;
    return taken;
}
