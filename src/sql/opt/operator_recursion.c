/* A recursion, and the work table that its subquery reads. */
#include "sql/opt/columns.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

/* Guesses. A recursion may be endless, so a join had better not hold it. */
enum {
    GROWTH_OF_RECURSION = 10000,
    ROWS_OF_WORK_TABLE = 10,
};

static void fingerprint_work_table(Buffer *out, const Operator *shape)
{
    fingerprint_number(out, shape->work_table);
}

static double estimate_recursion(const Memo *memo, const Operator *recursion)
{
    (void)memo;
    return recursion->input->rows * GROWTH_OF_RECURSION;
}

static void extract_own(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    (void)needed;
    const Operator *member = winner->member;
    node->columns = member->columns;
    node->keys = member->keys;
    node->expressions = member->expressions;
    node->work_table = member->work_table;
    node->is_all = member->is_all;
    if (member->input)
        node->input =
            extract_at_least(memo, winner->inputs[0], columns_of_list(memo->arena, node->keys));
}

static void format_recursion(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "recursion %u", node->work_table);
    format_columns(out, plan, node->columns);
    buffer_append_text(out, node->is_all ? " union all " : " union ");
    format_expr(out, plan, node->expressions.items[0]);
}

const OperatorClass recursion_class = {
    .name = "recursion",
    .fingerprint = fingerprint_work_table,
    .derive = derive_own_columns,
    .estimate = estimate_recursion,
    .extract = extract_own,
    .format = format_recursion,
};

static double estimate_work_table(const Memo *memo, const Operator *shape)
{
    (void)memo;
    (void)shape;
    return ROWS_OF_WORK_TABLE;
}

static void format_work_table(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "work table %u", node->work_table);
    format_columns(out, plan, node->columns);
}

const OperatorClass work_table_class = {
    .name = "work table",
    .fingerprint = fingerprint_work_table,
    .derive = derive_own_columns,
    .estimate = estimate_work_table,
    .extract = extract_own,
    .format = format_work_table,
};
