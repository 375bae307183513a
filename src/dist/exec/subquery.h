/*
 * The subqueries that a processor's expressions call. An uncorrelated one has run before the flow
 * and is only looked up, or is a subplan that runs once. A correlated one is a subplan, which runs
 * again for each call.
 */
#pragma once

#include "dist/exec/core.h"

/* Builds a subplan in `scope`, for the expressions of `apply` to call. */
Error *subquery_add_subplan(Processor *apply, Scope scope, const SubplanSpec *spec);

/* In apply.c: builds them all, over the inputs that the processor has beyond its core's own. */
Error *apply_add_subplans(Processor *processor, SubplanSpec *const *subplans, size_t count);

/* In apply.c: whether it only replays columns of a kept input, which was read without an error. */
bool replay_is_steady(const Processor *processor);

/*
 * In apply.c: all that a processor gives in any run, as a view in `arena` of rows that last as long
 * as the scope's memory. NULL unless it is steady, and its kept input is in memory.
 */
const Batch *replay_whole_output(const Processor *processor, Arena *arena);

/* Finds the subquery that `call` names, and checks the types that go in and come out. */
Error *subquery_check_call(Processor *processor, const Expr *call);

/* The context is the processor. */
SubqueryRunner subquery_run;

/* A call that reads all the rows of a subquery, as they come. */
typedef struct RowsCall {
    struct Subquery *subquery;
    ExprList outer_values;
    TypeIdList types; /* of its rows */
} RowsCall;

/* The outer values may read columns of these `types`. The subplans must be built already. */
Error *rows_call_prepare(Processor *processor, const RowsCallSpec *spec, TypeIdList types,
                         RowsCall *call);

/* Starts afresh for a batch of one row. That and the arena must last while rows are read. */
Error *rows_call_start(Processor *processor, const RowsCall *call, Arena *arena, const Batch *row);

/* As processor_next, but a batch may be empty. */
Error *rows_call_next(Processor *processor, const RowsCall *call, const Batch **batch);
