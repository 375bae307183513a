/* UNION ALL, and the two set operations that match rows. A plain UNION is a grouping of the first.
 */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static double rows_of_all_branches(const Memo *memo, const Operator *shape)
{
    (void)memo;
    double rows = 0;
    EACH(branch, shape->branches)
        rows += (*branch)->rows;
    return rows;
}

static void extract_branches(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    (void)needed;
    const Operator *member = winner->member;
    node->columns = member->columns;
    node->branch_columns = member->branch_columns;
    node->set_operator = member->set_operator;
    node->is_all = member->is_all;
    for (size_t i = 0; i < member->branches.count; i++) {
        Bitset read = columns_of_list(memo->arena, member->branch_columns.items[i]);
        APPEND(memo->arena, &node->branches, extract_at_least(memo, winner->inputs[i], read));
    }
}

static void format_set_operation(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    set_operation_format(out, node->set_operator, node->is_all);
    format_columns(out, plan, node->columns);
}

const OperatorClass union_all_class = {
    .name = "union all",
    .is_pipelined = true,
    .derive = derive_own_columns,
    .estimate = rows_of_all_branches,
    .extract = extract_branches,
    .format = format_set_operation,
};

static void fingerprint_set_operation(Buffer *out, const Operator *shape)
{
    fingerprint_number(out, 2 * shape->set_operator + shape->is_all);
}

static double estimate_set_operation(const Memo *memo, const Operator *shape)
{
    (void)memo;
    double rows = shape->branches.items[0]->rows;
    if (shape->set_operator == SET_INTERSECT) {
        EACH(branch, shape->branches)
            rows = MIN(rows, (*branch)->rows);
    }
    return rows;
}

static double set_operation_cost(const Memo *memo, const Group *group, const Operator *member)
{
    (void)group;
    return BUILD_COST * rows_of_all_branches(memo, member);
}

const OperatorClass set_operation_class = {
    .name = "set operation",
    .fingerprint = fingerprint_set_operation,
    .derive = derive_own_columns,
    .estimate = estimate_set_operation,
    .cost = set_operation_cost,
    .extract = extract_branches,
    .format = format_set_operation,
};
