/*
 * Evaluates expressions over batches. Nothing is computed or raised for an unselected row. On a
 * real node any call may yield, and fail for an interruption or for memory.
 */
#pragma once

#include "sql/expr/context.h"
#include "sql/expr/expr.h"

/*
 * Gives the rows of a subquery for one set of outer values; `max_rows` of them are enough. They
 * are valid until the next call. An uncorrelated subquery's rows stay valid, and are sorted with
 * nulls last, so that membership is a binary search. May yield.
 */
typedef Error *SubqueryRunner(void *context, Arena *arena, uint32_t subquery,
                              const Value *outer_values, size_t max_rows, const Batch **rows);

typedef struct Evaluator {
    Arena *arena;                     /* for results and errors */
    const EvaluationContext *context; /* may be NULL if the expression is immutable */
    const Value *outer_values;
    SubqueryRunner *run_subquery;
    void *subquery_context;
} Evaluator;

/* A value for every row of the batch. It may borrow from the batch and the expression. */
Error *evaluate(const Evaluator *evaluator, const Expr *expr, const Batch *batch, Vector *result);

/* The rows for which the condition is true, in order. */
Error *evaluate_filter(const Evaluator *evaluator, const Expr *condition, const Batch *batch,
                       Selection *passed);

/* 21000 */
Error *error_subquery_has_many_rows(Arena *arena);

/* For an expression that reads no column. */
Error *evaluate_scalar(const Evaluator *evaluator, const Expr *expr, Value *result);
