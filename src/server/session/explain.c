#include "server/session/explain.h"

#include "dist/plan/plan_text.h"
#include "server/session/phases.h"
#include "server/session/query.h"

/* The text ends with a newline. */
static const Batch *rows_of_lines(Arena *arena, Bytes text)
{
    BytesList lines = {0};
    for (size_t start = 0, end = 0; end < text.size; end++) {
        if (text.data[end] != '\n')
            continue;
        APPEND(arena, &lines, {text.data + start, end - start});
        start = end + 1;
    }
    TypeId type = TYPE_TEXT;
    Batch *rows = batch_create(arena, (TypeIdList){.items = &type, .count = 1}, lines.count);
    for (size_t row = 0; row < lines.count; row++)
        rows->columns[0].strings[row] = lines.items[row];
    return rows;
}

static Error *plan_only(const Execution *execution, const Statement *statement, Analysis *analysis)
{
    BoundStatement *bound = NEW(execution->arena, BoundStatement);
    QueryPlan *plan = NEW(execution->arena, QueryPlan);
    TRY(execution_bind(execution, statement, bound));
    TRY(execution_optimize(execution, &bound->query, plan));
    analysis->query = plan;
    return statement->explain->shows_flows ? execution_plan(execution, plan, &analysis->steps)
                                           : NULL;
}

/* EXPLAIN-10 */
static Error *run_measured(Execution execution, const Statement *statement, Analysis *analysis)
{
    execution.analysis = analysis;
    execution.delivery = NULL;
    TRY(query_run(&execution, statement));
    execution.result->column_names = (TextList){0};
    execution.result->rows = NULL;
    return NULL;
}

Error *explain_format(const Execution *execution, const Statement *statement, Buffer *out)
{
    const Explain *explain = statement->explain;
    Execution showing = *execution;
    showing.shows_plan = true;
    Analysis analysis = {0};
    TRY(explain->runs ? run_measured(showing, statement, &analysis)
                      : plan_only(&showing, statement, &analysis));

    Buffer logical = {.arena = execution->arena};
    query_plan_format(&logical, analysis.query,
                      (PlanDetails){explain->has_costs, explain->has_costs, explain->is_verbose});
    PlannerOptions options = execution_planner_options(&showing);
    decision_format(&logical, analysis.query, options.mode, options.is_classic);
    if (explain->is_graph) {
        steps_format_graph(out, analysis.steps, explain->has_times, buffer_bytes(&logical));
    } else {
        buffer_append(out, buffer_bytes(&logical));
        steps_format(out, analysis.steps, explain->has_times);
    }
    return NULL;
}

/* EXPLAIN-1 */
Error *explain_run(const Execution *execution, const Statement *statement)
{
    Buffer text = {.arena = execution->arena};
    TRY(explain_format(execution, statement, &text));
    APPEND(execution->arena, &execution->result->column_names, "QUERY PLAN");
    execution->result->rows = rows_of_lines(execution->arena, buffer_bytes(&text));
    return NULL;
}
