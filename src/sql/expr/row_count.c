#include "sql/expr/row_count.h"

static Error *evaluate_count(const Evaluator *evaluator, const Expr *expr, const char *clause,
                             const char *negative_sqlstate, int64_t *count)
{
    Value value = {0};
    TRY(evaluate_scalar(evaluator, expr, &value));
    if (value.is_null)
        return NULL;
    if (value.integer < 0)
        return error_new(evaluator->arena, negative_sqlstate, "%s must not be negative", clause);
    *count = value.integer;
    return NULL;
}

Error *evaluate_row_counts(const Evaluator *evaluator, const Expr *offset, const Expr *limit,
                           int64_t *skipped, int64_t *kept)
{
    *skipped = 0;
    *kept = INT64_MAX;
    TRY(evaluate_count(evaluator, offset, "OFFSET",
                       SQLSTATE_INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE, skipped));
    return evaluate_count(evaluator, limit, "LIMIT", SQLSTATE_INVALID_ROW_COUNT_IN_LIMIT_CLAUSE,
                          kept);
}
