/* Normalization that moves plain conjuncts into joins, and on to their sides. */
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

/* OPT-25 */
static Group *merge_filter_into_join(Memo *memo, const Operator *filter)
{
    const Operator *join = group_normal_form(filter->input);
    if (join->kind != PLAN_HASH_JOIN || join->join != JOIN_INNER)
        return NULL;
    ConjunctList kept = filter->conjuncts;
    ConjunctList merged = conjuncts_take(memo->arena, &kept, conjunct_is_plain);
    if (merged.count == 0)
        return NULL;
    ConjunctList both = conjuncts_joined(memo->arena, join->conjuncts, merged);
    return normalize_filter(memo, normalize_join(memo, JOIN_INNER, join->input, join->right, both),
                            kept);
}

/* Filters the sides that are open to it by those conjuncts that can be taken from the list. */
static bool push_to_sides(Memo *memo, Operator *join, const bool is_open[SIDE_COUNT],
                          ConjunctList *conjuncts)
{
    size_t count = conjuncts->count;
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        Group **input = side == LEFT_SIDE ? &join->input : &join->right;
        if (is_open[side])
            *input = normalize_filter(
                memo, *input, conjuncts_take_plain(memo->arena, conjuncts, (*input)->columns));
    }
    return conjuncts->count < count;
}

/* OPT-26: a filter sees the nulls that pad a side, so it cannot go to that one. */
static Group *push_filter_through_join(Memo *memo, const Operator *filter)
{
    Operator join = *group_normal_form(filter->input);
    if (join.kind != PLAN_HASH_JOIN || join.join == JOIN_INNER ||
        operator_traits(memo, &join).is_volatile)
        return NULL;
    bool is_open[SIDE_COUNT];
    for (JoinSide side = 0; side < SIDE_COUNT; side++)
        is_open[side] = join_traits[join.join].shows[side] && !join_pads(join.join, side);
    ConjunctList kept = filter->conjuncts;
    if (!push_to_sides(memo, &join, is_open, &kept))
        return NULL;
    return normalize_filter(memo, normalize(memo, &join), kept);
}

/* OPT-25, OPT-26: a side whose unmatched rows are kept must not lose any beforehand. */
static Group *push_join_condition(Memo *memo, const Operator *join)
{
    const bool *keeps_unmatched = join_traits[join->join].keeps_unmatched;
    bool is_open[SIDE_COUNT] = {!keeps_unmatched[LEFT_SIDE], !keeps_unmatched[RIGHT_SIDE]};
    Operator pushed = *join;
    return push_to_sides(memo, &pushed, is_open, &pushed.conjuncts) ? normalize(memo, &pushed)
                                                                    : NULL;
}

const NormalizationRule join_rules[] = {
    {"merge-filter-into-join", ON(PLAN_FILTER), merge_filter_into_join},
    {"push-filter-through-join", ON(PLAN_FILTER), push_filter_through_join},
    {"push-join-condition", ON(PLAN_HASH_JOIN), push_join_condition},
    {0},
};
