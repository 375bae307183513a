/* Normalization of operators that give no rows, or do nothing. */
#include "sql/opt/columns.h"
#include "sql/opt/rule.h"

static bool is_empty(const Group *group)
{
    return group->max_rows == 0;
}

static bool has_false_conjunct(ConjunctList conjuncts)
{
    EACH(conjunct, conjuncts) {
        if (is_boolean_constant((*conjunct)->expr, false))
            return true;
    }
    return false;
}

static bool gives_no_rows(const Operator *shape)
{
    switch (shape->kind) {
    case PLAN_HASH_JOIN:
        return (is_empty(shape->input) && !join_traits[shape->join].keeps_unmatched[RIGHT_SIDE]) ||
               (is_empty(shape->right) && !join_traits[shape->join].keeps_unmatched[LEFT_SIDE]);
    case PLAN_GROUP:
        return is_empty(shape->input) && shape->keys.count > 0;
    case PLAN_LIMIT:
        return is_empty(shape->input) || shape->limit == 0;
    default:
        return is_empty(shape->input) || has_false_conjunct(shape->conjuncts);
    }
}

/* OPT-20 */
static Group *replace_with_empty(Memo *memo, const Operator *shape)
{
    if (!gives_no_rows(shape))
        return NULL;
    ColumnList columns = columns_listed(memo->arena, operator_columns(memo, shape));
    return normalize(memo, &(Operator){.kind = PLAN_VALUES, .columns = columns});
}

/* OPT-21: any columns that it hid are dropped again when the plan is extracted. */
static Group *drop_identity_render(Memo *memo, const Operator *render)
{
    (void)memo;
    return columns_pass_through(render->columns, render->expressions) ? render->input : NULL;
}

/* OPT-21 */
static Group *drop_unread_aggregation(Memo *memo, const Operator *grouping)
{
    if (grouping->keys.count > 0 || grouping->aggregates.count > 0 ||
        grouping->input->traits.is_volatile)
        return NULL;
    Operator one_row = {.kind = PLAN_VALUES};
    APPEND(memo->arena, &one_row.rows, {0});
    return normalize(memo, &one_row);
}

const NormalizationRule trivial_rules[] = {
    {"replace-with-empty",
     ON(PLAN_FILTER) | ON(PLAN_RENDER) | ON(PLAN_HASH_JOIN) | ON(PLAN_GROUP) | ON(PLAN_LIMIT),
     replace_with_empty},
    {"drop-identity-render", ON(PLAN_RENDER), drop_identity_render},
    {"drop-unread-aggregation", ON(PLAN_GROUP), drop_unread_aggregation},
    {0},
};
