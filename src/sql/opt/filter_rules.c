/* Normalization that moves each conjunct of a filter as far down as it should go. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

enum {
    LAYER_COUNT = 5,
    MAX_INLINED_SIZE = 128,
};

/*
 * OPT-40: stacked filters come in this order, lowest first. What is below the first outer value
 * runs only once, and a correlated subquery is worth keeping from every row that can be rejected.
 */
static int layer_of(const Conjunct *conjunct)
{
    if (conjunct->traits.is_volatile)
        return 4;
    if (conjunct->awaits_join) /* OPT-69: the join may have become a filter on an outer value */
        return 3;
    bool uses_outer_value = conjunct_uses_outer_value(conjunct);
    if (!conjunct->traits.has_correlated_subquery)
        return uses_outer_value ? 2 : 0;
    return uses_outer_value || conjunct->traits.risk == RISK_ERROR ? 3 : 1;
}

static bool has_one_layer(ConjunctList conjuncts)
{
    EACH(conjunct, conjuncts) {
        if (layer_of(*conjunct) != layer_of(conjuncts.items[0]))
            return false;
    }
    return true;
}

/* OPT-40 */
static Group *split_filter(Memo *memo, const Operator *filter)
{
    if (has_one_layer(filter->conjuncts))
        return NULL;
    ConjunctList layers[LAYER_COUNT] = {0};
    EACH(conjunct, filter->conjuncts)
        APPEND(memo->arena, &layers[layer_of(*conjunct)], *conjunct);

    Group *group = filter->input;
    for (size_t i = 0; i < LAYER_COUNT; i++)
        group = normalize_filter(memo, group, layers[i]);
    return group;
}

/* OPT-22 */
static Group *merge_filters(Memo *memo, const Operator *filter)
{
    const Operator *below = group_normal_form(filter->input);
    if (below->kind != PLAN_FILTER || operator_traits(memo, below).is_volatile ||
        layer_of(below->conjuncts.items[0]) < layer_of(filter->conjuncts.items[0]))
        return NULL;
    ConjunctList both = conjuncts_joined(memo->arena, below->conjuncts, filter->conjuncts);
    return normalize_filter(memo, below->input, both);
}

/* The filter's input with `pushed` below it and `kept` above, or NULL if nothing is pushed. */
static Group *push_below(Memo *memo, const Operator *filter, ConjunctList pushed, ConjunctList kept)
{
    if (kept.count == filter->conjuncts.count)
        return NULL;
    const Operator *below = group_normal_form(filter->input);
    Group *filtered = normalize_filter(memo, below->input, pushed);
    return normalize_filter(memo, normalize_with_input(memo, below, filtered), kept);
}

/* The conjunct over the render's input, or NULL if it is better left above. */
static const Expr *inlined(Memo *memo, const Conjunct *conjunct, const Operator *render)
{
    if (!conjunct_is_plain(conjunct))
        return NULL;
    const Expr *expr =
        expr_over_input(memo->arena, conjunct->expr, render->columns, render->expressions);
    if (expr->size > MAX(conjunct->expr->size, MAX_INLINED_SIZE) ||
        expr_contains_correlated_subquery(expr))
        return NULL;
    return simplify(memo, expr);
}

/* OPT-23 */
static Group *push_filter_through_render(Memo *memo, const Operator *filter)
{
    const Operator *render = group_normal_form(filter->input);
    if (render->kind != PLAN_RENDER || operator_traits(memo, render).is_volatile)
        return NULL;
    ConjunctList pushed = {0};
    ConjunctList kept = {0};
    EACH(conjunct, filter->conjuncts) {
        const Expr *expr = inlined(memo, *conjunct, render);
        if (expr)
            conjuncts_add(memo, &pushed, expr);
        else
            APPEND(memo->arena, &kept, *conjunct);
    }
    return push_below(memo, filter, pushed, kept);
}

/* Pushes the conjuncts that accept either all or none of the rows that are equal in `key_list`. */
static Group *push_conjuncts_on_keys(Memo *memo, const Operator *filter, ColumnList key_list)
{
    Bitset keys = columns_of_list(memo->arena, key_list);
    ConjunctList pushed = {0};
    ConjunctList kept = {0};
    EACH(each, filter->conjuncts) {
        const Conjunct *conjunct = *each;
        bool moves = conjunct_is_plain(conjunct) && bitset_is_subset(conjunct->columns, keys) &&
                     conjunct->expr->volatility != VOLATILE &&
                     !tells_equal_values_apart(conjunct->expr);
        APPEND(memo->arena, moves ? &pushed : &kept, conjunct);
    }
    return push_below(memo, filter, pushed, kept);
}

/* OPT-24: with no keys there is a row even for no input, so nothing can go below. */
static Group *push_filter_through_grouping(Memo *memo, const Operator *filter)
{
    const Operator *grouping = group_normal_form(filter->input);
    if (grouping->kind != PLAN_GROUP || grouping->keys.count == 0)
        return NULL;
    return push_conjuncts_on_keys(memo, filter, grouping->keys);
}

/* WINDOW-13 */
static Group *push_filter_through_window(Memo *memo, const Operator *filter)
{
    const Operator *below = group_normal_form(filter->input);
    if (below->kind != PLAN_WINDOW)
        return NULL;
    return push_conjuncts_on_keys(memo, filter, below->window->partition);
}

/* OPT-22 */
static Group *push_filter_through_ordering(Memo *memo, const Operator *filter)
{
    const Operator *limit = group_normal_form(filter->input);
    if (limit->kind != PLAN_LIMIT || limit->offset > 0 || limit->limit != NO_LIMIT)
        return NULL;
    ConjunctList kept = filter->conjuncts;
    ConjunctList pushed = conjuncts_take(memo->arena, &kept, conjunct_is_plain);
    return push_below(memo, filter, pushed, kept);
}

const NormalizationRule filter_rules[] = {
    {"split-filter", ON(PLAN_FILTER), split_filter},
    {"merge-filters", ON(PLAN_FILTER), merge_filters},
    {"push-filter-through-render", ON(PLAN_FILTER), push_filter_through_render},
    {"push-filter-through-grouping", ON(PLAN_FILTER), push_filter_through_grouping},
    {"push-filter-through-window", ON(PLAN_FILTER), push_filter_through_window},
    {"push-filter-through-ordering", ON(PLAN_FILTER), push_filter_through_ordering},
    {0},
};
