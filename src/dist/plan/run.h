/* Runs a query's steps in turn, handing each the results of the subqueries that it uses. */
#pragma once

#include "dist/exec/write_log.h"
#include "dist/flow/flow_service.h"
#include "dist/plan/planner.h"

typedef struct QueryOutcome {
    const Batch *rows;    /* of the main query */
    bool was_distributed; /* some step had flows on two or more nodes; set on failure too */
} QueryOutcome;

/* As in a FlowRun. */
typedef struct ResultSink {
    BatchSink *take;
    void *context;
    const bool *has_enough;
} ResultSink;

/*
 * With a `sink`, the main query's rows go there as they come, and the outcome has none. `writes`
 * may be NULL if no step writes.
 */
Error *run_steps(FlowService *flows, Transaction *transaction, const EvaluationContext *evaluation,
                 MemorySettings memory, Arena *arena, StepList steps, const ResultSink *sink,
                 WriteLog *writes, QueryOutcome *outcome);
