#include "sql/opt/generic_plan.h"

#include "base/buffer.h"
#include "sql/expr/placeholder.h"
#include "sql/types/encoding.h"

/* These kinds have at most one input, and no expression that fill_node would miss. */
static bool node_suits_any_values(const PlanNode *node)
{
    switch (node->kind) {
    case PLAN_VALUES:
        return true;
    case PLAN_SCAN:
        return node->expressions.count > 0;
    case PLAN_INDEX_JOIN:
    case PLAN_FILTER:
    case PLAN_RENDER:
    case PLAN_LIMIT:
    case PLAN_WRITE:
        return node_suits_any_values(node->input);
    default:
        return false;
    }
}

/* CACHE-20 */
bool generic_plan_suits_any_values(const QueryPlan *plan)
{
    return plan->subqueries.count == 0 && node_suits_any_values(plan->root);
}

typedef struct Filling {
    Arena *arena;
    const Value *values;
    bool has_null_key;
} Filling;

static const Expr *put_value(void *context, const Expr *expr)
{
    const Filling *filling = context;
    uint32_t number = placeholder_number(expr);
    return number ? expr_constant(filling->arena, expr->type, filling->values[number - 1]) : expr;
}

static ExprList fill_list(Filling *filling, ExprList list)
{
    ExprList filled = LIST_COPY(filling->arena, list);
    EACH(expr, filled)
        *expr = expr_rewrite(filling->arena, *expr, put_value, filling);
    return filled;
}

/* OPT-72 */
static void narrow_to_key(Filling *filling, PlanNode *scan)
{
    Buffer key = {.arena = filling->arena};
    buffer_append(&key, scan->spans.items[0].start);
    for (size_t i = 0; i < scan->expressions.count; i++) {
        const Expr *constant = scan->expressions.items[i];
        SortKey order = scan->index->keys.items[i];
        filling->has_null_key |= constant->value.is_null;
        key_encode(&key, constant->type.id, &constant->value, order.descending, order.nulls_first);
    }
    scan->expressions = (ExprList){0};
    scan->spans = (SpanList){0};
    APPEND(filling->arena, &scan->spans,
           {buffer_bytes(&key), bytes_prefix_end(filling->arena, buffer_bytes(&key))});
}

static const PlanNode *fill_node(Filling *filling, const PlanNode *generic)
{
    PlanNode *node = arena_copy(filling->arena, generic, sizeof *generic);
    if (node->input)
        node->input = fill_node(filling, node->input);
    if (node->condition)
        node->condition = expr_rewrite(filling->arena, node->condition, put_value, filling);
    node->expressions = fill_list(filling, node->expressions);
    node->rows = LIST_COPY(filling->arena, generic->rows);
    EACH(row, node->rows)
        *row = fill_list(filling, *row);
    if (node->kind == PLAN_SCAN)
        narrow_to_key(filling, node);
    return node;
}

bool generic_plan_fill_in(Arena *arena, const QueryPlan *plan, const Value *values,
                          QueryPlan *filled)
{
    Filling filling = {arena, .values = values};
    *filled = *plan;
    filled->root = fill_node(&filling, plan->root);
    return !filling.has_null_key;
}
