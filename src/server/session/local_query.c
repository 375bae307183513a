/* session_query_locally */
#include "server/session/command.h"

typedef struct LocalQuery {
    const Statement *statement;
    StatementFilter *filter;
} LocalQuery;

static Error *run_if_accepted(Execution *execution, void *context)
{
    const LocalQuery *query = context;
    BoundStatement bound;
    execution->plans_locally = execution->shows_plan = true;
    TRY(execution_bind(execution, query->statement, &bound));
    if (bound.kind != BOUND_QUERY || !query->filter(&bound))
        return NULL;
    return execution_run_query(execution, &bound.query, &execution->result->rows);
}

Error *session_query_locally(Session *session, Arena *arena, const char *sql,
                             StatementFilter *filter, StatementResult *result)
{
    StatementList statements = {0};
    *result = (StatementResult){0};
    TRY(execution_parse(session, arena, sql, &statements));
    if (statements.count != 1 || statements.items[0]->kind != STATEMENT_SELECT)
        return NULL;
    Command command = {"SELECT", ACCESS_READ, run_if_accepted,
                       .context = &(LocalQuery){statements.items[0], filter}};
    return command_run_one(session, arena, command, result);
}
