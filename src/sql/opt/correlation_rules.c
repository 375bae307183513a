/* Normalization that puts outer values high, and correlated subqueries out of joins. */
#include "sql/opt/build.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

/* OPT-41 */
static Group *lift_join_condition(Memo *memo, const Operator *join)
{
    if (join->join != JOIN_INNER)
        return NULL;
    ConjunctList lifted = join->conjuncts;
    ConjunctList plain = conjuncts_take(memo->arena, &lifted, conjunct_is_plain);
    if (lifted.count == 0)
        return NULL;
    Group *joined = normalize_join(memo, JOIN_INNER, join->input, join->right, plain);
    return normalize_filter(memo, joined, lifted);
}

/* Takes a filter on outer values off the top of the side, and adds its conjuncts to `lifted`. */
static void lift_from_side(Memo *memo, Group **side, ConjunctList *lifted)
{
    const Operator *filter = group_normal_form(*side);
    if (filter->kind != PLAN_FILTER || (*side)->traits.is_volatile)
        return;
    EACH(conjunct, filter->conjuncts) {
        if (!conjunct_uses_outer_value(*conjunct))
            return;
    }
    *lifted = conjuncts_joined(memo->arena, *lifted, filter->conjuncts);
    *side = filter->input;
}

/* OPT-41: a single join would raise 21000 for the rows that the filter used to keep from it. */
static Group *lift_filter_above_join(Memo *memo, const Operator *join)
{
    if (join->join == JOIN_SINGLE)
        return NULL;
    EACH(conjunct, join->conjuncts)
        if ((*conjunct)->awaits_join) /* OPT-69 */
            return NULL;
    Operator lowered = *join;
    ConjunctList lifted = {0};
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        if (join_traits[join->join].shows[side] && !join_pads(join->join, side))
            lift_from_side(memo, side == LEFT_SIDE ? &lowered.input : &lowered.right, &lifted);
    }
    if (lifted.count == 0 || operator_traits(memo, join).is_volatile)
        return NULL;
    return normalize_filter(memo, normalize(memo, &lowered), lifted);
}

static Group **side_that_has(Operator *join, Bitset columns)
{
    if (bitset_is_subset(columns, join->input->columns))
        return &join->input;
    return bitset_is_subset(columns, join->right->columns) ? &join->right : NULL;
}

/*
 * Replaces each largest part that has a correlated subquery and reads only one side with a column
 * computed on that side. NULL if a subquery needs both sides, or is guarded by what does.
 */
static const Expr *compute_on_sides(Memo *memo, Operator *join, const Expr *expr)
{
    if (!expr_contains_correlated_subquery(expr))
        return expr;
    Group **side = side_that_has(join, expr_columns(memo->arena, expr));
    if (side)
        return memo_column_expr(memo, normalize_computed_column(memo, side, "lifted", expr));
    if (expr_is_correlated_subquery(expr) || expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE)
        return NULL;

    ExprList arguments = {0};
    EACH(argument, expr->arguments) {
        APPEND(memo->arena, &arguments, compute_on_sides(memo, join, *argument));
        if (!LAST(arguments))
            return NULL;
    }
    return simplify_with_arguments(memo, expr, arguments);
}

/* OPT-42 */
static Group *compute_subqueries_below_join(Memo *memo, const Operator *join)
{
    for (size_t i = 0; join->conjuncts.count <= MAX_RELATIONS && i < join->conjuncts.count; i++) {
        Traits traits = join->conjuncts.items[i]->traits;
        if (!traits.has_correlated_subquery || traits.is_volatile || traits.risk == RISK_ERROR)
            continue;
        Operator rebuilt = *join;
        const Expr *expr = compute_on_sides(memo, &rebuilt, join->conjuncts.items[i]->expr);
        if (!expr)
            continue;
        rebuilt.conjuncts = (ConjunctList){0};
        for (size_t j = 0; j < join->conjuncts.count; j++) {
            if (j == i)
                conjuncts_add(memo, &rebuilt.conjuncts, expr);
            else
                APPEND(memo->arena, &rebuilt.conjuncts, join->conjuncts.items[j]);
        }
        return normalize(memo, &rebuilt);
    }
    return NULL;
}

const NormalizationRule correlation_rules[] = {
    {"lift-join-condition", ON(PLAN_HASH_JOIN), lift_join_condition},
    {"lift-filter-above-join", ON(PLAN_HASH_JOIN), lift_filter_above_join},
    {"compute-subqueries-below-join", ON(PLAN_HASH_JOIN), compute_subqueries_below_join},
    {0},
};
