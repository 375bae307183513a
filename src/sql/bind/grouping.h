/*
 * Expressions above a grouping are first bound to the FROM clause's columns, with each aggregate
 * replaced by its result column. Once the keys are known, they are rewritten to read those.
 */
#pragma once

#include "sql/bind/scope.h"

/* The result column of an aggregate whose columns are among the grouping's inputs. */
const Expr *grouping_add_aggregate(Scope *scope, Aggregate aggregate, TypeId type);

/* Gives its position among the keys. */
uint32_t grouping_add_key(Scope *scope, const Expr *key, const char *name);

/* Each mention of a volatile function is an expression of its own, but names a key all the same. */
bool grouping_find_key_as_written(const Scope *scope, const Expr *expr, uint32_t *position);

/* Makes `*expr` read the grouping's output. 42803 if it needs a column that is not there. */
Error *grouping_rewrite(Scope *scope, const Expr **expr);

/* Call after the last rewrite, which may add keys. */
Error *grouping_finish(Scope *scope, const Relation **relation);

/* grouping_sets.c. Whether the key at this position is null in some sets. */
bool grouping_masks_key(const Grouping *grouping, uint32_t position);

/* Makes a plain grouping one for each set, if there are several, and adds the calls of GROUPING. */
Error *grouping_apply_sets(Scope *scope, Relation group, const Relation **relation);

Error *report_misplaced_aggregate(const Binder *binder, Position position, const char *clause);
