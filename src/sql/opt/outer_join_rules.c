/* Normalization of outer joins whose padded rows something above is sure to reject. */
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

static Group *without_padding(Memo *memo, Group *group, Bitset rejected);

/* The kind that gives no row in which that side is padded. */
static JoinKind unpadded_kind(JoinKind join, JoinSide side)
{
    if (join == JOIN_FULL)
        return side == LEFT_SIDE ? JOIN_LEFT : JOIN_RIGHT;
    return join == (side == LEFT_SIDE ? JOIN_RIGHT : JOIN_LEFT) ? JOIN_INNER : join;
}

static void unpad_join(Memo *memo, Operator *join, Bitset rejected)
{
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        Group **input = side == LEFT_SIDE ? &join->input : &join->right;
        if (!bitset_intersects(rejected, (*input)->columns))
            continue;
        join->join = unpadded_kind(join->join, side);
        if (!join_pads(join->join, side))
            *input = without_padding(memo, *input, rejected);
    }
}

static Bitset rejected_below_render(Memo *memo, const Operator *render, Bitset rejected)
{
    Bitset below = {0};
    for (size_t i = 0; i < render->columns.count; i++) {
        if (bitset_contains(rejected, render->columns.items[i]))
            below = bitset_union(memo->arena, below,
                                 columns_that_null(memo->arena, render->expressions.items[i]));
    }
    return below;
}

/* The group, less some of the rows that have a null in a `rejected` column; or else itself. */
static Group *without_padding(Memo *memo, Group *group, Bitset rejected)
{
    const Operator *form = group_normal_form(group);
    if (group->traits.is_volatile || bitset_is_empty(group->padded))
        return group;
    Operator shape = *form;
    if (form->kind == PLAN_HASH_JOIN)
        unpad_join(memo, &shape, bitset_intersection(memo->arena, rejected, group->columns));
    else if (form->kind == PLAN_FILTER)
        shape.input = without_padding(memo, form->input, rejected);
    else if (form->kind == PLAN_RENDER)
        shape.input =
            without_padding(memo, form->input, rejected_below_render(memo, form, rejected));
    bool has_changed =
        shape.join != form->join || shape.input != form->input || shape.right != form->right;
    return has_changed ? normalize(memo, &shape) : group;
}

/* OPT-54: a join rejects only for a side whose unmatched rows it drops. */
static Group *simplify_outer_join(Memo *memo, const Operator *above)
{
    Operator shape = *above;
    for (JoinSide side = 0; side < INPUT_COUNT(above); side++) {
        Group **input = side == LEFT_SIDE ? &shape.input : &shape.right;
        bool keeps_all =
            above->kind == PLAN_HASH_JOIN && join_traits[above->join].keeps_unmatched[side];
        if (!keeps_all && !bitset_is_empty((*input)->padded))
            *input = without_padding(
                memo, *input, conjuncts_not_null(memo->arena, (Bitset){0}, above->conjuncts));
    }
    return shape.input != above->input || shape.right != above->right ? normalize(memo, &shape)
                                                                      : NULL;
}

const NormalizationRule outer_join_rules[] = {
    {"simplify-outer-join", ON(PLAN_FILTER) | ON(PLAN_HASH_JOIN), simplify_outer_join},
    {0},
};
