/*
 * Expressions above a grouping are first bound to the FROM clause's columns, with each aggregate
 * replaced by its result column. Once the keys are known, they are rewritten to read those.
 */
#pragma once

#include "sql/bind/scope.h"

/* The result column of an aggregate whose columns are among the grouping's inputs. */
const Expr *grouping_add_aggregate(Scope *scope, Aggregate aggregate, TypeId type);

void grouping_add_key(Scope *scope, const Expr *key, const char *name);

/* Makes `*expr` read the grouping's output. 42803 if it needs a column that is not there. */
Error *grouping_rewrite(Scope *scope, const Expr **expr);

/* Call after the last rewrite, which may add keys. */
const Relation *grouping_finish(Scope *scope, const Relation *input);

Error *report_misplaced_aggregate(const Binder *binder, Position position, const char *clause);
