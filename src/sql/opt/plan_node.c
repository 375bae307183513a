#include "sql/opt/plan_node.h"

#include "sql/catalog/keys.h"

/* Longer lists of spans or rows end with how many more there are. */
enum {
    MAX_ITEMS_SHOWN = 8
};

typedef void NodeFormatter(Buffer *out, const QueryPlan *plan, const PlanNode *node);

static void format_column(Buffer *out, const QueryPlan *plan, ColumnId column)
{
    column_format(&plan->columns, out, column);
}

static void format_expr(Buffer *out, const QueryPlan *plan, const Expr *expr)
{
    expr_format(out, expr, column_format, &plan->columns);
}

static void format_columns(Buffer *out, const QueryPlan *plan, ColumnList columns)
{
    buffer_append_text(out, " (");
    for (size_t i = 0; i < columns.count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        format_column(out, plan, columns.items[i]);
    }
    buffer_append_text(out, ")");
}

static void format_omitted(Buffer *out, size_t count)
{
    if (count > MAX_ITEMS_SHOWN)
        buffer_format(out, " and %zu more", count - MAX_ITEMS_SHOWN);
}

static void format_scan(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "scan %s@%s", node->table->name, node->index->name);
    format_columns(out, plan, node->columns);
    for (size_t i = 0; node->is_constrained && i < MIN(node->spans.count, MAX_ITEMS_SHOWN); i++) {
        buffer_append_text(out, " ");
        index_format_span(out, node->table, node->index, node->spans.items[i]);
    }
    format_omitted(out, node->spans.count);
}

static void format_index_join(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "index-join %s", node->table->name);
    format_columns(out, plan, node->columns);
}

static void format_values(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "values");
    format_columns(out, plan, node->columns);
    buffer_append_text(out, node->rows.count > 0 ? " =" : " empty");
    for (size_t i = 0; i < MIN(node->rows.count, MAX_ITEMS_SHOWN); i++) {
        buffer_append_text(out, " (");
        for (size_t j = 0; j < node->columns.count; j++) {
            buffer_append_text(out, j > 0 ? ", " : "");
            format_expr(out, plan, node->rows.items[i].items[j]);
        }
        buffer_append_text(out, ")");
    }
    format_omitted(out, node->rows.count);
}

static void format_filter(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "filter ");
    format_expr(out, plan, node->condition);
}

static void format_render(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "render (");
    for (size_t i = 0; i < node->columns.count; i++) {
        const Expr *expr = node->expressions.items[i];
        buffer_append_text(out, i > 0 ? ", " : "");
        format_column(out, plan, node->columns.items[i]);
        if (expr->kind != EXPR_COLUMN || expr->index != node->columns.items[i]) {
            buffer_append_text(out, " := ");
            format_expr(out, plan, expr);
        }
    }
    buffer_append_text(out, ")");
}

static void format_join(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    static const char *const names[] = {
        [JOIN_INNER] = "inner", [JOIN_LEFT] = "left", [JOIN_RIGHT] = "right", [JOIN_FULL] = "full"};
    buffer_format(out, "hash-join %s", names[node->join]);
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

static void format_aggregate(Buffer *out, const QueryPlan *plan, const Aggregate *aggregate)
{
    if (aggregate->kind == AGGREGATE_COUNT_ROWS) {
        buffer_append_text(out, "count(*)");
        return;
    }
    buffer_format(out, "%s(%s", aggregate_name(aggregate->kind),
                  aggregate->is_distinct ? "DISTINCT " : "");
    format_column(out, plan, aggregate->argument);
    buffer_append_text(out, ")");
}

static void format_group(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "group");
    format_columns(out, plan, node->keys);
    EACH(aggregate, node->aggregates) {
        buffer_append_text(out, aggregate == node->aggregates.items ? " " : ", ");
        format_column(out, plan, aggregate->result);
        buffer_append_text(out, " := ");
        format_aggregate(out, plan, aggregate);
    }
}

static void format_sort(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "sort ");
    ordering_format(out, &plan->columns, node->ordering);
}

static void format_limit(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    (void)plan;
    if (node->limit == NO_LIMIT)
        buffer_append_text(out, "limit all");
    else
        buffer_format(out, "limit %lld", (long long)node->limit);
    if (node->offset > 0)
        buffer_format(out, " offset %lld", (long long)node->offset);
}

static void format_write(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    write_format(out, &plan->columns, node->write);
}

void plan_node_format(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    static NodeFormatter *const formatters[PLAN_KIND_COUNT] = {
        [PLAN_SCAN] = format_scan,     [PLAN_INDEX_JOIN] = format_index_join,
        [PLAN_VALUES] = format_values, [PLAN_FILTER] = format_filter,
        [PLAN_RENDER] = format_render, [PLAN_HASH_JOIN] = format_join,
        [PLAN_GROUP] = format_group,   [PLAN_SORT] = format_sort,
        [PLAN_LIMIT] = format_limit,   [PLAN_WRITE] = format_write,
    };
    formatters[node->kind](out, plan, node);
}

static void format_tree(Buffer *out, const QueryPlan *plan, const PlanNode *node, size_t depth)
{
    if (!node)
        return;
    buffer_indent(out, depth);
    plan_node_format(out, plan, node);
    buffer_format(out, "  rows=%lld\n", (long long)node->estimated_rows);
    format_tree(out, plan, node->input, depth + 1);
    format_tree(out, plan, node->right, depth + 1);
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
