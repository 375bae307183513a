/* The operators that extend each input row with rows of its own: of functions, or of a subquery. */
#include "sql/opt/columns.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

/* A guess. */
enum {
    ROWS_OF_FUNCTION = 100
};

/* The operator's `columns` are only those that it adds. */
static void derive_extended(Memo *memo, const Operator *shape, Group *group)
{
    group->columns = columns_with_list(memo->arena, shape->input->columns, shape->columns);
    group->keeps_order = shape->input->keeps_order;
    EACH(call, shape->expressions)
        group->keeps_order |= memo->subqueries.items[(*call)->index].group->keeps_order;
}

static void extract_extended(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    const Operator *member = winner->member;
    node->join = member->join;
    node->set_calls = member->set_calls;
    node->expressions = member->expressions;
    needed = extract_condition(memo->arena, member->conjuncts, needed, node);
    needed = columns_with_expressions(memo->arena, needed, node->expressions);
    EACH(call, node->set_calls)
        needed = columns_with_list(memo->arena, needed, call->arguments);
    node->input = extract_side(memo, winner->inputs[0], needed);
    node->columns = LIST_COPY(memo->arena, node->input->columns);
    EACH(column, member->columns)
        APPEND(memo->arena, &node->columns, *column);
}

static double estimate_project_set(const Memo *memo, const Operator *shape)
{
    (void)memo;
    return shape->input->rows * ROWS_OF_FUNCTION;
}

static void format_project_set(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "project set");
    set_calls_format(out, &plan->columns, node->set_calls);
}

const OperatorClass project_set_class = {
    .name = "project set",
    .is_pipelined = true,
    .derive = derive_extended,
    .estimate = estimate_project_set,
    .provide = provide_input_ordering,
    .extract = extract_extended,
    .format = format_project_set,
};

static void fingerprint_lateral(Buffer *out, const Operator *lateral)
{
    fingerprint_number(out, expr_hash(lateral->expressions.items[0]));
}

static double estimate_lateral(const Memo *memo, const Operator *lateral)
{
    const Group *rows = memo->subqueries.items[lateral->expressions.items[0]->index].group;
    double each = rows->rows * estimate_conjuncts(memo, lateral->conjuncts);
    return lateral->input->rows * (lateral->join == JOIN_LEFT ? MAX(each, 1) : each);
}

static void format_lateral(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    size_t first = node->input->columns.count;
    buffer_append_text(out, node->join == JOIN_LEFT ? "left lateral " : "lateral ");
    format_expr(out, plan, node->expressions.items[0]);
    buffer_append_text(out, " as");
    format_columns(
        out, plan,
        (ColumnList){.items = node->columns.items + first, .count = node->columns.count - first});
    if (node->condition) {
        buffer_append_text(out, " on ");
        format_expr(out, plan, node->condition);
    }
}

const OperatorClass lateral_class = {
    .name = "lateral",
    .is_pipelined = true,
    .fingerprint = fingerprint_lateral,
    .derive = derive_extended,
    .estimate = estimate_lateral,
    .provide = provide_input_ordering,
    .extract = extract_extended,
    .format = format_lateral,
};
