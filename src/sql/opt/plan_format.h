/* The parts that the lines of plan nodes are made of. */
#pragma once

#include "sql/opt/plan_node.h"

/* Longer lists of spans or rows end with how many more there are. */
enum {
    MAX_ITEMS_SHOWN = 8
};

void format_column(Buffer *out, const QueryPlan *plan, ColumnId column);
void format_expr(Buffer *out, const QueryPlan *plan, const Expr *expr);

/* As in " (a:0, b:1)". */
void format_columns(Buffer *out, const QueryPlan *plan, ColumnList columns);

/* Ends a list of `count` items. */
void format_omitted(Buffer *out, size_t count);

/* The node's `input_ordering`, if it has one. */
void format_presorted(Buffer *out, const QueryPlan *plan, const PlanNode *node);
