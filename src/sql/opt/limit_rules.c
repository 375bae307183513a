/* Normalization that moves a limit down, so that less is computed for rows that it drops. */
#include "sql/opt/columns.h"
#include "sql/opt/rule.h"

/* OPT-56 */
static Group *drop_loose_limit(Memo *memo, const Operator *limit)
{
    (void)memo;
    uint64_t most = limit->input->max_rows;
    bool keeps_all =
        limit->offset == 0 && (limit->limit == NO_LIMIT || most <= (uint64_t)limit->limit);
    return keeps_all && (limit->ordering.count == 0 || most <= 1) ? limit->input : NULL;
}

/* OPT-56 */
static Group *merge_limits(Memo *memo, const Operator *limit)
{
    const Operator *below = group_normal_form(limit->input);
    if (below->kind != PLAN_LIMIT || !ordering_starts_with(below->ordering, limit->ordering) ||
        below->offset > INT64_MAX - limit->offset)
        return NULL;
    Operator merged = *below;
    merged.offset += limit->offset;
    if (merged.limit != NO_LIMIT)
        merged.limit = MAX(merged.limit - limit->offset, 0);
    merged.limit = MIN(merged.limit, limit->limit);
    return normalize(memo, &merged);
}

static bool orders_by_columns_of(Arena *arena, const Operator *limit, const Group *group)
{
    return bitset_is_subset(columns_with_ordering(arena, (Bitset){0}, limit->ordering),
                            group->columns);
}

/* OPT-57 */
static Group *push_limit_through_render(Memo *memo, const Operator *limit)
{
    const Operator *render = group_normal_form(limit->input);
    if (render->kind != PLAN_RENDER || !orders_by_columns_of(memo->arena, limit, render->input) ||
        operator_traits(memo, render).is_volatile)
        return NULL;
    return normalize_with_input(memo, render, normalize_with_input(memo, limit, render->input));
}

/* OPT-58: each row of that side gives at least one, so no later row of it can be needed. */
static Group *push_limit_into_outer_join(Memo *memo, const Operator *limit)
{
    Operator join = *group_normal_form(limit->input);
    if (join.kind != PLAN_HASH_JOIN ||
        join_pads(join.join, LEFT_SIDE) == join_pads(join.join, RIGHT_SIDE) ||
        limit->input->traits.is_volatile || limit->limit >= NO_LIMIT - limit->offset)
        return NULL;
    Group **kept = join_pads(join.join, RIGHT_SIDE) ? &join.input : &join.right;
    Operator lower = {
        .kind = PLAN_LIMIT, .ordering = limit->ordering, .limit = limit->offset + limit->limit};
    if ((*kept)->max_rows <= (uint64_t)lower.limit ||
        !orders_by_columns_of(memo->arena, limit, *kept))
        return NULL;
    *kept = normalize_with_input(memo, &lower, *kept);
    return normalize_with_input(memo, limit, normalize(memo, &join));
}

const NormalizationRule limit_rules[] = {
    {"drop-loose-limit", ON(PLAN_LIMIT), drop_loose_limit},
    {"merge-limits", ON(PLAN_LIMIT), merge_limits},
    {"push-limit-through-render", ON(PLAN_LIMIT), push_limit_through_render},
    {"push-limit-into-outer-join", ON(PLAN_LIMIT), push_limit_into_outer_join},
    {0},
};
