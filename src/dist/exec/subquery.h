/*
 * The subqueries that a processor's expressions call. An uncorrelated one has run before the flow
 * and is only looked up. A correlated one is a subplan, which runs again for each call.
 */
#pragma once

#include "dist/exec/core.h"

/* Builds a subplan in `scope`, for the expressions of `apply` to call. */
Error *subquery_add_subplan(Processor *apply, Scope scope, const SubplanSpec *spec);

/* In apply.c: builds them all, over the inputs that the processor has beyond its core's own. */
Error *apply_add_subplans(Processor *processor, SubplanSpec *const *subplans, size_t count);

/* Finds the subquery that `call` names, and checks the types that go in and come out. */
Error *subquery_check_call(Processor *processor, const Expr *call);

/* The context is the processor. */
SubqueryRunner subquery_run;
