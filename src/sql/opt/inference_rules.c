/* Normalization that carries what is known of one column to another that a join equates it with. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/restriction.h"
#include "sql/opt/rule.h"

/* Each inference walks down the joins, and copies its conjunct. */
enum {
    MAX_INFERRING_RELATIONS = 300,
    MAX_INFERRED_PER_COLUMN = 8,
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

const NormalizationRule inference_rules[] = {
    {"infer-through-equality", ON(PLAN_HASH_JOIN), infer_through_equality},
    {0},
};
