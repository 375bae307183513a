/* Scalar subqueries, EXISTS and ANY (EXPR-14 to EXPR-16). */
#include "sql/expr/evaluation.h"

/* A second row shows that a scalar subquery has too many. */
static size_t rows_needed(ExprKind kind)
{
    if (kind == EXPR_EXISTS)
        return 1;
    return kind == EXPR_SCALAR_SUBQUERY ? 2 : SIZE_MAX;
}

static Error *run(const Evaluator *evaluator, const Expr *subquery, const Value *outer_values,
                  const Batch **rows)
{
    ASSERT(evaluator->run_subquery);
    return evaluator->run_subquery(evaluator->subquery_context, evaluator->arena, subquery->index,
                                   outer_values, rows_needed(subquery->kind), rows);
}

Error *error_subquery_has_many_rows(Arena *arena)
{
    return error_new(arena, SQLSTATE_CARDINALITY_VIOLATION,
                     "more than one row returned by a subquery used as an expression");
}

/* What EXISTS or a scalar subquery makes of the rows. It borrows from them. */
static Error *summarize(Arena *arena, const Expr *subquery, const Batch *rows, Value *value)
{
    if (subquery->kind == EXPR_EXISTS) {
        *value = (Value){.integer = rows->row_count > 0};
        return NULL;
    }
    if (rows->row_count > 1)
        return error_subquery_has_many_rows(arena);
    *value = rows->row_count == 0 ? NULL_VALUE : vector_get(&rows->columns[0], 0);
    return NULL;
}

static Error *evaluate_uncorrelated(const Evaluation *evaluation, const Expr *subquery,
                                    const Operand *arguments, Selection selection, Operand *result)
{
    const Batch *rows = NULL;
    TRY(run(&evaluation->evaluator, subquery, NULL, &rows));
    if (subquery->kind == EXPR_ANY) {
        *result = create_result(evaluation, subquery);
        compare_with_any_sorted(subquery->comparison, &arguments[0], rows->columns, rows->row_count,
                                selection, &result->vector);
        return NULL;
    }
    Value *value = NEW(evaluation->evaluator.arena, Value);
    *result = operand_of_value(subquery->type.id, value);
    return summarize(evaluation->evaluator.arena, subquery, rows, value);
}

static Error *evaluate_for_row(const Evaluator *evaluator, const Expr *subquery,
                               const Value *arguments, Value *value)
{
    const Batch *rows = NULL;
    TRY(run(evaluator, subquery, arguments + expr_first_outer_value(subquery), &rows));
    if (subquery->kind == EXPR_ANY) {
        *value =
            compare_with_any(subquery->comparison, arguments[0], rows->columns, rows->row_count);
        return NULL;
    }
    TRY(summarize(evaluator->arena, subquery, rows, value));
    *value = value_copy(evaluator->arena, subquery->type.id, *value);
    return NULL;
}

static Error *evaluate_correlated(const Evaluation *evaluation, const Expr *subquery,
                                  const Operand *arguments, Selection selection, Operand *result)
{
    Value *values = NEW_ARRAY(evaluation->evaluator.arena, Value, subquery->arguments.count);
    *result = create_result(evaluation, subquery);
    EACH_ROW(row, selection) {
        for (size_t i = 0; i < subquery->arguments.count; i++)
            values[i] = operand_get(&arguments[i], row);
        Value value = {0};
        TRY(evaluate_for_row(&evaluation->evaluator, subquery, values, &value));
        vector_set(&result->vector, row, value);
    }
    return NULL;
}

Error *evaluate_subquery(const Evaluation *evaluation, const Expr *expr, Selection selection,
                         Operand *result)
{
    Operand *arguments = NEW_ARRAY(evaluation->evaluator.arena, Operand, expr->arguments.count);
    for (size_t i = 0; i < expr->arguments.count; i++)
        TRY(evaluate_node(evaluation, expr->arguments.items[i], selection, &arguments[i]));
    if (expr_is_correlated_subquery(expr))
        return evaluate_correlated(evaluation, expr, arguments, selection, result);
    return evaluate_uncorrelated(evaluation, expr, arguments, selection, result);
}
