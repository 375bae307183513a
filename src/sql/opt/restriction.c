#include "sql/opt/restriction.h"

void restriction_collect(Arena *arena, ConjunctList conjuncts, ColumnId column, ConjunctList *found)
{
    EACH(conjunct, conjuncts) {
        if ((*conjunct)->is_range && bitset_contains((*conjunct)->columns, column))
            APPEND(arena, found, *conjunct);
    }
}

/* The input whose values of the column the operator hands on, or NULL. */
static const Group *source_of(const Operator *form, ColumnId column)
{
    if (form->kind == PLAN_HASH_JOIN) {
        JoinSide side = bitset_contains(form->input->columns, column) ? LEFT_SIDE : RIGHT_SIDE;
        return join_pads(form->join, side) ? NULL : INPUT_AT(form, side);
    }
    bool hands_on = form->kind == PLAN_FILTER || form->kind == PLAN_RENDER ||
                    form->kind == PLAN_GROUP || form->kind == PLAN_LIMIT;
    return hands_on && bitset_contains(form->input->columns, column) ? form->input : NULL;
}

Restriction restriction_of(const Memo *memo, const Group *group, ColumnId column)
{
    Restriction restriction = {0};
    bool is_blocked = group->traits.is_volatile;
    while (group) {
        const Operator *form = group_normal_form(group);
        if (form->kind == PLAN_FILTER || (form->kind == PLAN_HASH_JOIN && form->join == JOIN_INNER))
            restriction_collect(memo->arena, form->conjuncts, column, &restriction.conjuncts);
        is_blocked |= form->kind == PLAN_LIMIT;
        restriction.reaches_table = form->kind == PLAN_SCAN && !is_blocked;
        group = source_of(form, column);
    }
    return restriction;
}
