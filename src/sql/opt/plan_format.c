#include "sql/opt/plan_format.h"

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

static void format_tree(Buffer *out, const QueryPlan *plan, const PlanNode *node, size_t depth)
{
    buffer_indent(out, depth);
    plan_node_format(out, plan, node);
    buffer_format(out, "  rows=%lld\n", (long long)node->estimated_rows);
    EACH_INPUT(input, node)
        format_tree(out, plan, input, depth + 1);
}

void query_plan_format(Buffer *out, const QueryPlan *plan)
{
    format_tree(out, plan, plan->root, 0);
    for (size_t i = 0; i < plan->subqueries.count; i++) {
        const SubqueryPlan *subquery = &plan->subqueries.items[i];
        if (!subquery->root)
            continue;
        buffer_format(out, "subquery %zu%s\n", i + 1,
                      subquery->is_correlated ? ", correlated" : "");
        format_tree(out, plan, subquery->root, 1);
    }
}
