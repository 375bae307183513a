#include "dist/plan/run.h"

#include "base/sort.h"
#include "dist/plan/core_specs.h"
#include "dist/plan/flow_specs.h"
#include "runtime/message.h"
#include "sql/types/encoding.h"

typedef struct Runner {
    FlowService *flows;
    Transaction *transaction;
    const EvaluationContext *evaluation;
    Arena *arena;
    SubqueryResult **results; /* by subquery */
    QueryOutcome *outcome;
    MemorySettings memory;
    uint64_t *collected_bytes; /* by all the steps */
    WriteLog *writes;
} Runner;

typedef struct Collector {
    const Runner *runner;
    BatchBuilder *rows;
} Collector;

/* MEMORY-17 */
static Error *collect(void *context, const Batch *batch)
{
    const Collector *collector = context;
    const Runner *runner = collector->runner;
    *runner->collected_bytes += batch_bytes(batch);
    TRY(memory_check_limit(runner->arena, runner->memory, *runner->collected_bytes,
                           "the result of a query and its subqueries"));
    batch_builder_append(collector->rows, batch);
    return NULL;
}

static Error *run_step(const Runner *runner, const Step *step, const ResultSink *sink,
                       const Batch **rows)
{
    TypeIdList types = {0};
    EACH(column, step->last->columns)
        APPEND(runner->arena, &types, step->plan.query.columns.items[*column].type.id);
    BatchBuilder *builder = NEW(runner->arena, BatchBuilder);
    *builder = batch_builder_create(runner->arena, types);
    *rows = &builder->batch;

    ResultSink collecting = {collect, .context = &(Collector){runner, builder}};
    if (!sink)
        sink = &collecting;
    FlowRun run = {
        .flows = flow_specs_of(&step->plan),
        .transaction = runner->transaction,
        .evaluation = runner->evaluation,
        .writes = runner->writes,
        .sink = sink->take,
        .statistics = step->statistics,
        .sink_context = sink->context,
        .has_enough = sink->has_enough,
        .memory = runner->memory,
        .exhibit = step,
    };
    EACH_BIT(subquery, step->subqueries)
        APPEND(runner->arena, &run.subqueries, runner->results[subquery]);
    runner->outcome->was_distributed |= run.flows.count > 1;
    return flow_service_run(runner->flows, runner->arena, &run);
}

static int compare_by_first_column(const void *left, const void *right, void *rows)
{
    SortKey ascending = {.column = 0};
    return batch_compare_rows((Ordering){.items = &ascending, .count = 1}, rows,
                              *(const uint32_t *)left, rows, *(const uint32_t *)right);
}

static const Batch *sorted(Arena *arena, const Batch *rows)
{
    if (rows->column_count == 0)
        return rows;
    IndexList order = {0};
    for (uint32_t row = 0; row < rows->row_count; row++)
        APPEND(arena, &order, row);
    SORT(arena, order, compare_by_first_column, (void *)rows);
    return batch_gather(arena, rows, (Selection){order.items, order.count});
}

/* PLAN-15, PLAN-16 */
static Error *run_subquery(const Runner *runner, const Step *step)
{
    const Batch *rows = NULL;
    Error *error = run_step(runner, step, NULL, &rows);
    if (error &&
        (!error_is_about_data(error) || step->plan.query.subqueries.items[step->subquery].is_write))
        return error;

    SubqueryResult *result = NEW_MESSAGE(runner->arena, subquery_result);
    result->subquery = step->subquery;
    SET_REPEATED(result, types, type_ids_of(&step->plan, step->last->columns));
    result->error = error_to_message(runner->arena, error);
    if (!error && step->plan.query.subqueries.items[step->subquery].kind != EXPR_ROWS)
        rows = sorted(runner->arena, rows);
    if (!error)
        result->rows = bytes_to_field(batch_encode(runner->arena, rows));
    runner->results[step->subquery] = result;
    return NULL;
}

Error *run_steps(FlowService *flows, Transaction *transaction, const EvaluationContext *evaluation,
                 MemorySettings memory, Arena *arena, StepList steps, const ResultSink *sink,
                 WriteLog *writes, QueryOutcome *outcome)
{
    const Step *main_query = &LAST(steps);
    size_t subquery_count = main_query->plan.query.subqueries.count;
    Runner runner = {flows,
                     transaction,
                     evaluation,
                     arena,
                     NEW_ARRAY(arena, SubqueryResult *, subquery_count),
                     outcome,
                     memory,
                     NEW(arena, uint64_t),
                     writes};
    *outcome = (QueryOutcome){0};
    for (const Step *step = steps.items; step != main_query; step++)
        TRY(run_subquery(&runner, step));
    return run_step(&runner, main_query, sink, &outcome->rows);
}
