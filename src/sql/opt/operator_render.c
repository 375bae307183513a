/* A row of expressions for each row of the input. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"
#include "sql/opt/traits.h"

static void derive_render(Memo *memo, const Operator *render, Group *group)
{
    const Group *input = render->input;
    derive_from_input(memo, render, group);
    derive_own_columns(memo, render, group);
    group->min_rows = input->min_rows;
    for (size_t i = 0; i < render->columns.count; i++) {
        ColumnId column = render->columns.items[i];
        const Expr *expr = render->expressions.items[i];
        if (bitset_contains(input->columns, column))
            continue;
        double count = estimate_expression_distinct(memo, expr);
        estimate_record_distinct(
            memo, column, expr->volatility == VOLATILE ? input->rows : MIN(count, input->rows));
        if (is_never_null(expr, input->not_null))
            group->not_null = bitset_with(memo->arena, group->not_null, column);
    }
}

static Dependencies depend_on_expressions(const Memo *memo, const Operator *render)
{
    Arena *arena = memo->arena;
    Dependencies dependencies = depend_on_input(memo, render);
    for (size_t i = 0; i < render->columns.count; i++) {
        const Expr *expr = render->expressions.items[i];
        if (bitset_contains(render->input->columns, render->columns.items[i]) ||
            traits_of(memo, expr).is_volatile)
            continue;
        Bitset made = bitset_with(arena, (Bitset){0}, render->columns.items[i]);
        Bitset read = expr_columns(arena, expr);
        if (expr->kind == EXPR_COLUMN)
            dependencies_append(arena, &dependencies, (Dependency){.from = made, .to = read});
        if (expr->kind == EXPR_COLUMN || !tells_equal_values_apart(expr))
            dependencies_append(arena, &dependencies, (Dependency){.from = read, .to = made});
    }
    return dependencies;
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
    needed = columns_with_volatile(memo, needed, render->columns, render->expressions);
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
    .depend = depend_on_expressions,
    .suggest = suggest_from_inputs,
    .cost = cost_of_evaluating_input,
    .provide = provide_through_render,
    .extract = extract_render,
    .format = format_render,
};
