/* One evaluation over one batch: what evaluate.c and subquery.c share. */
#pragma once

#include "base/map.h"
#include "sql/expr/evaluate.h"
#include "sql/expr/operand.h"

/* What one mention of a volatile function has given so far. */
typedef struct Draw {
    Operand values;
    bool *is_drawn; /* for each row */
} Draw;

typedef struct Evaluation {
    Evaluator evaluator;
    const Batch *batch;
    Map *draws; /* by the number of the mention */
} Evaluation;

/* Computes the expression for the selected rows, of which there is at least one. */
typedef Error *NodeEvaluator(const Evaluation *evaluation, const Expr *expr, Selection selection,
                             Operand *result);

NodeEvaluator evaluate_node;
NodeEvaluator evaluate_subquery;

/* Room for the expression's value in every row of the batch. */
static inline Operand create_result(const Evaluation *evaluation, const Expr *expr)
{
    return operand_of_vector(
        vector_create(evaluation->evaluator.arena, expr->type.id, evaluation->batch->row_count));
}
