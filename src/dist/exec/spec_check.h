/*
 * Decodes the parts that specs have in common. A spec may come from another node, so all that
 * running relies on is checked here, once. Failures are 08P01, in the flow's arena.
 */
#pragma once

#include "dist/exec/core.h"

Error *bad_spec(const Processor *processor, const char *format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull, warn_unused_result));

/* In these, `types` are those of the rows that the spec refers to. */
Error *check_column(const Processor *processor, uint32_t column, TypeIdList types);
Error *check_columns(const Processor *processor, uint32_t *columns, size_t count, TypeIdList types,
                     IndexList *list);
Error *check_ordering(const Processor *processor, SortKeySpec *const *keys, size_t count,
                      TypeIdList types, Ordering *ordering);

/* Sets the processor's `presorted` to these columns, each of which must be one of `keys`. */
Error *check_presorted(Processor *processor, const uint32_t *columns, size_t count, IndexList keys);

/* Also makes the subqueries that the expression calls known to the processor. */
Error *check_expression(Processor *processor, const ExprSpec *spec, TypeIdList types,
                        const Expr **expr);

/* A boolean expression. An absent spec gives NULL. */
Error *check_condition(Processor *processor, const ExprSpec *spec, TypeIdList types,
                       const Expr **condition);

/* Whether a value of one type can stand for the other. `what` names it in the message. */
Error *check_type(const Processor *processor, const char *what, TypeId actual, TypeId expected);

/* The same for whole rows. */
Error *check_same_types(const Processor *processor, TypeIdList actual, TypeIdList expected);
