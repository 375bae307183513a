/* Normalization that filters the sides of a join by what its condition implies of them. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/estimate.h"
#include "sql/opt/restriction.h"
#include "sql/opt/rule.h"

/* Each inference walks down the joins, and copies its conjunct. */
enum {
    MAX_INFERRING_RELATIONS = 300,
    MAX_INFERRED_PER_COLUMN = 8,
    MAX_SPLIT_SIZE = 1000,
};

static bool has_equal(ConjunctList conjuncts, const Expr *expr)
{
    EACH(conjunct, conjuncts) {
        if (expr_equal((*conjunct)->expr, expr))
            return true;
    }
    return false;
}

/* The ranges of `from`, restated for `to`, that are not among those `known` of it. */
static ConjunctList restated(Memo *memo, ConjunctList ranges, ColumnId from, ColumnId to,
                             ConjunctList known)
{
    const Expr *replacement = memo_column_expr(memo, to);
    ConjunctList fresh = {0};
    EACH(range, ranges) {
        bool only_rejects_null = (*range)->expr->kind == EXPR_NOT;
        if (only_rejects_null || known.count + fresh.count >= MAX_INFERRED_PER_COLUMN ||
            bitset_is_empty((*range)->rejects_null))
            continue;
        const Expr *expr =
            expr_over_input(memo->arena, (*range)->expr, (ColumnList){.items = &from, .count = 1},
                            (ExprList){.items = &replacement, .count = 1});
        if (!has_equal(known, expr) && !has_equal(fresh, expr))
            conjuncts_add(memo, &fresh, expr);
    }
    return fresh;
}

/* That side of the join with more known of its column, or NULL. */
static Group *with_inferred(Memo *memo, const Operator *join, const ColumnId *columns,
                            JoinSide side)
{
    const Group *source = INPUT_AT(join, !side);
    Group *target = INPUT_AT(join, side);
    ConjunctList ranges = {0};
    if (bitset_contains(source->restricted, columns[!side]))
        ranges = restriction_of(memo, source, columns[!side]).conjuncts;
    restriction_collect(memo->arena, join->conjuncts, columns[!side], &ranges);
    if (ranges.count == 0)
        return NULL;
    Restriction before = restriction_of(memo, target, columns[side]);
    if (!before.reaches_table)
        return NULL;
    ConjunctList fresh = restated(memo, ranges, columns[!side], columns[side], before.conjuncts);
    Group *filtered = normalize_filter(memo, target, fresh);

    /* Only progress that can be seen ends the recursion. */
    size_t count = restriction_of(memo, filtered, columns[side]).conjuncts.count;
    return count > before.conjuncts.count ? filtered : NULL;
}

/* OPT-55 */
static Group *infer_through_equality(Memo *memo, const Operator *join)
{
    if (memo->relation_count > MAX_INFERRING_RELATIONS ||
        join->conjuncts.count > MAX_INFERRING_RELATIONS)
        return NULL;
    Operator inferred = *join;
    EACH(conjunct, join->conjuncts) {
        ColumnId columns[SIDE_COUNT];
        if (!conjunct_equates_columns(*conjunct, join->input, join->right, columns))
            continue;
        for (JoinSide side = 0; side < SIDE_COUNT; side++) {
            Group *filtered = join_traits[join->join].keeps_unmatched[side]
                                  ? NULL
                                  : with_inferred(memo, &inferred, columns, side);
            if (filtered)
                *(side == LEFT_SIDE ? &inferred.input : &inferred.right) = filtered;
        }
    }
    bool has_changed = inferred.input != join->input || inferred.right != join->right;
    return has_changed ? normalize(memo, &inferred) : NULL;
}

/* What every row of the side that satisfies the condition must satisfy by itself, or NULL. */
static const Expr *implied_of(Memo *memo, const Expr *condition, const Group *side)
{
    Bitset columns = expr_columns(memo->arena, condition);
    if (!bitset_intersects(columns, side->columns))
        return NULL;
    if (bitset_is_subset(columns, side->columns))
        return condition;
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
        return NULL;
    ExprList operands = {0};
    EACH(operand, condition->arguments) {
        const Expr *implied = implied_of(memo, *operand, side);
        if (implied)
            APPEND(memo->arena, &operands, implied);
        else if (condition->kind == EXPR_OR)
            return NULL;
    }
    if (operands.count <= 1)
        return operands.count > 0 ? operands.items[0] : NULL;
    return simplify_with_arguments(memo, condition, operands);
}

static bool can_be_split(const Conjunct *conjunct, const Operator *join)
{
    return conjunct->expr->kind == EXPR_OR && !conjunct->has_been_split &&
           conjunct->expr->size <= MAX_SPLIT_SIZE && conjunct_is_plain(conjunct) &&
           conjunct->traits.risk == RISK_NONE && !conjunct->traits.has_subquery &&
           bitset_intersects(conjunct->columns, join->input->columns) &&
           bitset_intersects(conjunct->columns, join->right->columns);
}

/* Filters the join's sides. Gives the conjunct as it then stands, or NULL if it implies nothing. */
static const Conjunct *split_or(Memo *memo, const Conjunct *conjunct, Operator *join)
{
    Conjunct split = *conjunct;
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        Group **input = side == LEFT_SIDE ? &join->input : &join->right;
        const Expr *implied = join_traits[join->join].keeps_unmatched[side]
                                  ? NULL
                                  : implied_of(memo, conjunct->expr, *input);
        if (!implied)
            continue;
        ConjunctList filter = {0};
        conjuncts_add(memo, &filter, implied);
        *input = normalize_filter(memo, *input, filter);
        split.has_been_split = true;
        double share = estimate_conjuncts(memo, filter); /* which must not count twice */
        split.selectivity = share > split.selectivity ? split.selectivity / share : 1;
    }
    return split.has_been_split ? arena_copy(memo->arena, &split, sizeof split) : NULL;
}

/* OPT-90 */
static Group *infer_from_or(Memo *memo, const Operator *join)
{
    if (memo->relation_count > MAX_INFERRING_RELATIONS)
        return NULL;
    Operator inferred = *join;
    bool has_changed = false;
    for (size_t i = 0; i < join->conjuncts.count; i++) {
        const Conjunct *conjunct = join->conjuncts.items[i];
        conjunct = can_be_split(conjunct, join) ? split_or(memo, conjunct, &inferred) : NULL;
        if (!conjunct)
            continue;
        if (!has_changed)
            inferred.conjuncts = LIST_COPY(memo->arena, join->conjuncts);
        inferred.conjuncts.items[i] = conjunct;
        has_changed = true;
    }
    return has_changed ? normalize(memo, &inferred) : NULL;
}

const NormalizationRule inference_rules[] = {
    {"infer-from-or", ON(PLAN_HASH_JOIN), infer_from_or},
    {"infer-through-equality", ON(PLAN_HASH_JOIN), infer_through_equality},
    {0},
};
