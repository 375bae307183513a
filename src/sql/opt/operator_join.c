/* Joins of two inputs. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void derive_join(Memo *memo, const Operator *join, Group *group)
{
    group->columns = bitset_union(memo->arena, join->input->columns, join->right->columns);
}

/* From the normal form, which has no keys. */
static double estimate_join(const Memo *memo, const Operator *join)
{
    double rows = join->input->rows * join->right->rows * estimate_conjuncts(memo, join->conjuncts);
    if (join_pads_right(join->join))
        rows = MAX(rows, join->input->rows);
    if (join_pads_left(join->join))
        rows = MAX(rows, join->right->rows);
    return rows;
}

static double join_cost(const Memo *memo, const Group *group, const Operator *join)
{
    (void)group;
    return join->input->rows * PROBE_COST + join->right->rows * BUILD_COST +
           estimate_key_matches(memo, join) * (1 + cost_of_expressions(join));
}

static void extract_join(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->join = winner->member->join;
    node->keys = winner->member->keys;
    node->right_keys = winner->member->right_keys;
    needed = extract_condition(memo->arena, winner->member->conjuncts, needed, node);
    needed = columns_with_list(memo->arena, needed, node->keys);
    needed = columns_with_list(memo->arena, needed, node->right_keys);
    node->input = extract_side(memo, winner->inputs[0], needed);
    node->right = extract_side(memo, winner->inputs[1], needed);
    node->columns = LIST_COPY(memo->arena, node->input->columns);
    EACH(column, node->right->columns)
        APPEND(memo->arena, &node->columns, *column);
}

static void format_join(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "hash-join %s", join_traits[node->join].name);
    if (node->keys.count > 0) {
        format_columns(out, plan, node->keys);
        buffer_append_text(out, " =");
        format_columns(out, plan, node->right_keys);
    }
    if (node->condition) {
        buffer_append_text(out, " on ");
        format_expr(out, plan, node->condition);
    }
}

const OperatorClass hash_join_class = {
    .name = "hash-join",
    .derive = derive_join,
    .estimate = estimate_join,
    .cost = join_cost,
    .extract = extract_join,
    .format = format_join,
};
