/* A row of expressions for each row of the input. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void derive_render(Memo *memo, const Operator *render, Group *group)
{
    derive_own_columns(memo, render, group);
    for (size_t i = 0; i < render->columns.count; i++) {
        double count = estimate_expression_distinct(memo, render->expressions.items[i]);
        estimate_record_distinct(memo, render->columns.items[i], MIN(count, render->input->rows));
    }
}

static bool provide_through_render(Memo *memo, const Operator *render, Requirement wanted,
                                   Requirement *of_inputs)
{
    of_inputs[0].ordering = LIST_COPY(memo->arena, wanted.ordering);
    EACH(key, of_inputs[0].ordering) {
        const Expr *expr = expression_for(render->columns, render->expressions, key->column);
        if (expr->kind != EXPR_COLUMN)
            return false;
        key->column = expr->index;
    }
    return true;
}

static void extract_render(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    const Operator *render = winner->member;
    node->columns = columns_kept(memo->arena, render->columns, needed);
    node->expressions = expressions_kept(memo->arena, render->columns, render->expressions, needed);
    Bitset read = columns_with_expressions(memo->arena, (Bitset){0}, node->expressions);
    node->input = extract_at_least(memo, winner->inputs[0], read);
    if (columns_pass_through(node->columns, node->expressions))
        *node = *node->input;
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

const OperatorClass render_class = {
    .name = "render",
    .is_pipelined = true,
    .derive = derive_render,
    .cost = cost_of_evaluating_input,
    .provide = provide_through_render,
    .extract = extract_render,
    .format = format_render,
};
