/* session_show: takes a statement part of the way, and prints it there. */
#include "dist/plan/plan_text.h"
#include "server/session/execution.h"

static Error *show_query(const Execution *execution, Stage stage, const BoundQuery *query,
                         Buffer *out)
{
    QueryPlan plan;
    TRY(execution_optimize(execution, query, &plan));
    if (stage == STAGE_OPTIMIZE) {
        query_plan_format(out, &plan);
    } else if (stage == STAGE_RECOMMEND) {
        recommendation_format(out, &plan, session_distribution(execution->session));
    } else {
        StepList steps;
        TRY(execution_plan(execution, &plan, &steps));
        steps_format(out, steps);
    }
    return NULL;
}

static Error *show_bound(Execution *execution, Stage stage, const Statement *statement, Buffer *out)
{
    BoundStatement bound;
    TRY(execution_bind(execution, statement, &bound));
    if (stage == STAGE_BIND) {
        bound_format(out, &bound);
        return NULL;
    }
    if (bound.kind != BOUND_QUERY && bound.kind != BOUND_INSERT)
        return error_new(execution->arena, SQLSTATE_WRONG_OBJECT_TYPE,
                         "only a query or an INSERT has a plan");
    return show_query(execution, stage, &bound.query, out);
}

Error *session_show(Session *session, Arena *arena, Stage stage, const char *sql, Buffer *out)
{
    const Statement *statement = NULL;
    TRY(execution_parse(session, arena, sql, &statement));
    if (!statement)
        return NULL;
    if (stage == STAGE_PARSE) {
        statement_format(out, statement);
        return NULL;
    }
    Execution execution;
    TRY(execution_begin(session, arena, &execution));
    return execution_end(&execution, show_bound(&execution, stage, statement, out));
}
