#include "server/session/explain.h"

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

/* EXPLAIN-1 */
Error *explain_run(const Execution *execution, const Statement *statement)
{
    Execution showing = *execution;
    showing.shows_plan = true;
    BoundStatement bound;
    QueryPlan plan;
    TRY(execution_bind(&showing, statement, &bound));
    TRY(execution_optimize(&showing, &bound.query, &plan));

    const Explain *explain = statement->explain;
    Buffer text = {.arena = execution->arena};
    query_plan_format(&text, &plan,
                      (PlanDetails){explain->has_costs, explain->has_costs, explain->is_verbose});
    APPEND(execution->arena, &execution->result->column_names, "QUERY PLAN");
    execution->result->rows = rows_of_lines(execution->arena, buffer_bytes(&text));
    return NULL;
}
