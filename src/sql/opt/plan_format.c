#include "sql/opt/plan_format.h"

#include "sql/opt/estimate.h"
#include "sql/opt/operator.h"

void format_column(Buffer *out, const QueryPlan *plan, ColumnId column)
{
    column_format(&plan->columns, out, column);
}

void format_expr(Buffer *out, const QueryPlan *plan, const Expr *expr)
{
    expr_format(out, expr, column_format, &plan->columns);
}

void format_columns(Buffer *out, const QueryPlan *plan, ColumnList columns)
{
    buffer_append_text(out, " (");
    for (size_t i = 0; i < columns.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        format_column(out, plan, columns.items[i]);
    }
    buffer_append_text(out, ")");
}

void format_omitted(Buffer *out, size_t count)
{
    if (count > MAX_ITEMS_SHOWN)
        buffer_format(out, " and %zu more", count - MAX_ITEMS_SHOWN);
}

void plan_node_format(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    operator_class(node->kind)->format(out, plan, node);
}

/* EXPLAIN-2, EXPLAIN-3 */
static void format_tree(Buffer *out, const QueryPlan *plan, const PlanNode *node,
                        PlanDetails details, size_t depth)
{
    buffer_indent(out, depth);
    plan_node_format(out, plan, node);
    if (details.rows)
        buffer_format(out, "  rows=%lld", (long long)node->estimated_rows);
    if (details.cost)
        buffer_format(out, " cost=%lld", (long long)estimate_whole(node->cost));
    if (details.columns) {
        buffer_append_byte(out, '\n');
        buffer_indent(out, depth + 2);
        buffer_append_text(out, "output");
        format_columns(out, plan, node->columns);
        buffer_append_text(out, node->ordering.count > 0 ? " in order of " : "");
        ordering_format(out, &plan->columns, node->ordering);
    }
    buffer_append_byte(out, '\n');
    EACH_INPUT(input, node)
        format_tree(out, plan, input, details, depth + 1);
}

void query_plan_format(Buffer *out, const QueryPlan *plan, PlanDetails details)
{
    format_tree(out, plan, plan->root, details, 0);
    for (size_t i = 0; i < plan->subqueries.count; i++) {
        const SubqueryPlan *subquery = &plan->subqueries.items[i];
        if (!subquery->root)
            continue;
        buffer_format(out, "subquery %zu%s\n", i + 1,
                      subquery->is_correlated ? ", correlated" : "");
        format_tree(out, plan, subquery->root, details, 1);
    }
}

void format_presorted(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, node->input_ordering.count > 0 ? " presorted by " : "");
    ordering_format(out, &plan->columns, node->input_ordering);
}
