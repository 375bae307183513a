/* session_show: takes a statement part of the way, and prints it there. */
#include "dist/plan/plan_text.h"
#include "server/session/command.h"
#include "server/session/explain.h"
#include "server/session/phases.h"
#include "server/session/statement.h"
#include "sql/opt/memo_format.h"

static Error *show_query(const Execution *execution, Stage stage, const BoundQuery *query,
                         Buffer *out)
{
    QueryPlan plan;
    TRY(execution_optimize(execution, query, &plan));
    if (stage == STAGE_RULES) { /* EXPLAIN-4 */
        EACH(name, plan.fired_rules)
            buffer_format(out, "%s\n", *name);
    } else if (stage == STAGE_MEMO) {
        memo_format(out, &plan);
    } else if (stage == STAGE_OPTIMIZE) {
        query_plan_format(out, &plan, (PlanDetails){.rows = true});
    } else if (stage == STAGE_RECOMMEND) {
        PlannerOptions options = execution_planner_options(execution);
        recommendation_format(out, &plan, options.mode, options.is_classic);
    } else {
        StepList steps;
        TRY(execution_plan(execution, &plan, &steps));
        steps_format(out, steps, false);
    }
    return NULL;
}

typedef struct Show {
    Stage stage;
    const Statement *statement;
    Buffer *out;
} Show;

static Error *show_bound(Execution *execution, void *context)
{
    const Show *show = context;
    if (show->stage == STAGE_PLAN && show->statement->kind == STATEMENT_EXPLAIN) /* EXPLAIN-11 */
        return explain_format(execution, show->statement, show->out);
    BoundStatement bound;
    TRY(execution_bind(execution, show->statement, &bound));
    if (show->stage == STAGE_BIND) {
        bound_format(show->out, &bound);
        return NULL;
    }
    if (bound.kind != BOUND_QUERY && bound.kind != BOUND_WRITE)
        return error_new(execution->arena, SQLSTATE_WRONG_OBJECT_TYPE,
                         "only a query or a write has a plan");
    return show_query(execution, show->stage, &bound.query, show->out);
}

static Error *show_once(Execution *execution, void *context)
{
    execution->shows_plan = true;
    TRY(show_bound(execution, context));
    execution->is_unrepeatable = true;
    return NULL;
}

Error *session_show(Session *session, Arena *arena, Stage stage, const char *sql, Buffer *out)
{
    StatementList statements = {0};
    TRY(execution_parse(session, arena, sql, &statements));
    EACH(statement, statements) {
        StatementResult result;
        Command command = {"EXPLAIN", ACCESS_READ, show_once,
                           .context = &(Show){stage, *statement, out}};
        if ((*statement)->kind == STATEMENT_EXPLAIN)
            command.access = statement_command(*statement).access;
        if (stage == STAGE_PARSE)
            statement_format(out, *statement);
        else
            TRY(command_run_one(session, arena, command, &result));
    }
    return NULL;
}
