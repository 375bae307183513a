/* Exploration of joining first and grouping afterwards, which computes only the wanted groups. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/dependencies.h"
#include "sql/opt/rule.h"

enum {
    LEAST_GROUPS_PER_ROW = 2, /* or else the join would leave out few of them */
    MAX_MEMO_GROUPS = 1000,   /* each new join has orders of its own, where the rule fires again */
};

static bool is_worth_joining_first(const Memo *memo, const Operator *join)
{
    return join->input->rows * LEAST_GROUPS_PER_ROW <= join->right->rows &&
           memo->groups.count <= MAX_MEMO_GROUPS;
}

/* Whether it holds of either all or none of the rows of a group. */
static bool equates_key(const Conjunct *conjunct, const Operator *join, Bitset keys)
{
    ColumnId columns[SIDE_COUNT];
    return conjunct_equates_columns(conjunct, join->input, join->right, columns) &&
           bitset_contains(keys, columns[RIGHT_SIDE]);
}

/* OPT-91: no two left rows are alike, so each pair of one with a group is a group of the join. */
static void group_after_join(Memo *memo, Group *group, const Operator *join)
{
    Arena *arena = memo->arena;
    Group *left = join->input;
    Operator grouping = *group_normal_form(join->right);
    if (join->join != JOIN_INNER || join->keys.count > 0 || grouping.kind != PLAN_GROUP ||
        grouping.input->keeps_order || !group_runs_once(group) ||
        !is_worth_joining_first(memo, join) || !group_is_unique_on(memo, left, left->columns))
        return;
    Bitset keys = columns_of_list(arena, grouping.keys);
    ConjunctList below = {0};
    ConjunctList above = {0};
    EACH(conjunct, join->conjuncts)
        APPEND(arena, equates_key(*conjunct, join, keys) ? &below : &above, *conjunct);
    if (below.count == 0)
        return;

    /* Joins there must get their own orders before they count as a part of the new one. */
    explore(memo, left);
    explore(memo, grouping.input);
    grouping.input = memo_intern(memo, &(Operator){.kind = PLAN_HASH_JOIN,
                                                   .join = JOIN_INNER,
                                                   .input = left,
                                                   .right = grouping.input,
                                                   .conjuncts = below});
    grouping.keys = columns_listed(arena, bitset_union(arena, keys, left->columns));
    if (above.count == 0) {
        memo_add_member(memo, group, &grouping);
        return;
    }
    Operator filter = {
        .kind = PLAN_FILTER, .input = memo_intern(memo, &grouping), .conjuncts = above};
    memo_add_member(memo, group, &filter);
}

const ExplorationRule grouping_rules[] = {
    {"group-after-join", ON(PLAN_HASH_JOIN), group_after_join},
    {0},
};
