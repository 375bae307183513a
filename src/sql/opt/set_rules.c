/* Normalization that moves filters into the branches of set operations, and below what extends
 * rows. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

static Group *filter_branch(Memo *memo, const Operator *operation, size_t branch,
                            ConjunctList conjuncts)
{
    ExprList own_columns = {0};
    EACH(column, operation->branch_columns.items[branch])
        APPEND(memo->arena, &own_columns, memo_column_expr(memo, *column));
    ConjunctList renamed = {0};
    EACH(conjunct, conjuncts)
        conjuncts_add(
            memo, &renamed,
            expr_over_input(memo->arena, (*conjunct)->expr, operation->columns, own_columns));
    return normalize_filter(memo, operation->branches.items[branch], renamed);
}

static bool can_move(const Conjunct *conjunct)
{
    return conjunct_is_plain(conjunct) && conjunct->expr->volatility != VOLATILE;
}

/* QUERY-4: where rows are matched, a conjunct must treat all that are equal alike. */
static Group *push_filter_into_branches(Memo *memo, const Operator *filter)
{
    Operator operation = *group_normal_form(filter->input);
    if (operation.kind != PLAN_UNION_ALL && operation.kind != PLAN_SET_OPERATION)
        return NULL;
    ConjunctList pushed = {0};
    ConjunctList kept = {0};
    EACH(each, filter->conjuncts) {
        const Conjunct *conjunct = *each;
        bool moves = can_move(conjunct) && (operation.kind == PLAN_UNION_ALL ||
                                            !tells_equal_values_apart(conjunct->expr));
        APPEND(memo->arena, moves ? &pushed : &kept, conjunct);
    }
    if (pushed.count == 0)
        return NULL;
    operation.branches = LIST_COPY(memo->arena, operation.branches);
    for (size_t i = 0; i < operation.branches.count; i++)
        operation.branches.items[i] = filter_branch(memo, &operation, i, pushed);
    return normalize_filter(memo, normalize(memo, &operation), kept);
}

/* QUERY-17 */
static Group *push_filter_below_extension(Memo *memo, const Operator *filter)
{
    const Operator *below = group_normal_form(filter->input);
    if (below->kind != PLAN_LATERAL && below->kind != PLAN_PROJECT_SET)
        return NULL;
    ConjunctList pushed = {0};
    ConjunctList kept = {0};
    EACH(conjunct, filter->conjuncts) {
        bool moves =
            can_move(*conjunct) && bitset_is_subset((*conjunct)->columns, below->input->columns);
        APPEND(memo->arena, moves ? &pushed : &kept, *conjunct);
    }
    if (pushed.count == 0)
        return NULL;
    Group *filtered = normalize_filter(memo, below->input, pushed);
    return normalize_filter(memo, normalize_with_input(memo, below, filtered), kept);
}

const NormalizationRule set_rules[] = {
    {"push-filter-into-branches", ON(PLAN_FILTER), push_filter_into_branches},
    {"push-filter-below-extension", ON(PLAN_FILTER), push_filter_below_extension},
    {0},
};
