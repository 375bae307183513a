/* The counts of OFFSET and LIMIT, which are worked out while binding if they can be. */
#pragma once

#include "sql/expr/evaluate.h"

/* A null offset gives 0, and a null limit INT64_MAX. 2201X or 2201W for a negative one. */
Error *evaluate_row_counts(const Evaluator *evaluator, const Expr *offset, const Expr *limit,
                           int64_t *skipped, int64_t *kept);
