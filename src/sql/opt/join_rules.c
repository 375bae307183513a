/* Normalization that moves plain conjuncts into joins, and on to their sides. */
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

/* OPT-25 */
static Group *merge_filter_into_join(Memo *memo, const Operator *filter)
{
    const Operator *join = group_normal_form(filter->input);
    if (join->kind != PLAN_HASH_JOIN || join->join != JOIN_INNER ||
        !conjunct_is_plain(filter->conjuncts.items[0]))
        return NULL;
    ConjunctList both = conjuncts_joined(memo->arena, join->conjuncts, filter->conjuncts);
    return normalize_join(memo, JOIN_INNER, join->input, join->right, both);
}

/* The side, filtered by those conjuncts that can be taken from the list. */
static Group *push_to_side(Memo *memo, Group *side, ConjunctList *conjuncts)
{
    ConjunctList pushed = conjuncts_take_plain(memo->arena, conjuncts, side->columns);
    return normalize_filter(memo, side, pushed);
}

/* OPT-26: a filter sees the nulls that pad a side, so it cannot go to that one. */
static Group *push_filter_through_outer_join(Memo *memo, const Operator *filter)
{
    const Operator *join = group_normal_form(filter->input);
    if (join->kind != PLAN_HASH_JOIN || join->join == JOIN_INNER)
        return NULL;
    ConjunctList kept = filter->conjuncts;
    Group *left = join_pads_left(join->join) ? join->input : push_to_side(memo, join->input, &kept);
    Group *right =
        join_pads_right(join->join) ? join->right : push_to_side(memo, join->right, &kept);
    if (kept.count == filter->conjuncts.count)
        return NULL;
    Group *joined = normalize_join(memo, join->join, left, right, join->conjuncts);
    return normalize_filter(memo, joined, kept);
}

/* OPT-25, OPT-26: a side whose unmatched rows are kept must not lose any beforehand. */
static Group *push_join_condition(Memo *memo, const Operator *join)
{
    ConjunctList kept = join->conjuncts;
    Group *left =
        join_pads_right(join->join) ? join->input : push_to_side(memo, join->input, &kept);
    Group *right =
        join_pads_left(join->join) ? join->right : push_to_side(memo, join->right, &kept);
    if (kept.count == join->conjuncts.count)
        return NULL;
    return normalize_join(memo, join->join, left, right, kept);
}

const NormalizationRule join_rules[] = {
    {"merge-filter-into-join", ON(PLAN_FILTER), merge_filter_into_join},
    {"push-filter-through-outer-join", ON(PLAN_FILTER), push_filter_through_outer_join},
    {"push-join-condition", ON(PLAN_HASH_JOIN), push_join_condition},
    {0},
};
