#include "server/session/recheck.h"

#include "server/session/command.h"
#include "server/session/phases.h"
#include "server/session/query.h"

typedef struct Errand {
    const Statement *statement;
    Recheck recheck;
} Errand;

static Error *run_if_accepted(Execution *execution, void *context)
{
    const Errand *errand = context;
    BoundStatement bound;
    if (errand->recheck.plan == RECHECK_LOCALLY)
        execution->plans_locally = execution->shows_plan = true;
    execution->varies_plan = errand->recheck.plan == RECHECK_OTHERWISE;
    TRY(execution_bind(execution, errand->statement, &bound));
    execution->result->cache = MISS_NEW;
    query_name_columns(execution, &bound.query);
    if (bound.kind != BOUND_QUERY || bound.targets.count > 0 || !errand->recheck.filter(&bound))
        return NULL;
    return execution_run_query(execution, &bound.query, &execution->result->rows);
}

static bool has_only_literals(SyntaxList arguments)
{
    EACH(argument, arguments) {
        const Syntax *value = *argument;
        while (value->kind == SYNTAX_CAST)
            value = value->operands.items[0];
        if (!syntax_is_plain_literal(value))
            return false;
    }
    return true;
}

/* Binding an EXECUTE evaluates its arguments, which must have no effect. */
static bool can_be_bound_again(const Statement *statement)
{
    return statement->kind == STATEMENT_EXECUTE
               ? has_only_literals(statement->arguments)
               : statement->kind == STATEMENT_SELECT || statement_writes(statement);
}

Error *session_recheck(Session *session, Arena *arena, const char *sql, Recheck recheck,
                       StatementResult *result)
{
    StatementList statements = {0};
    *result = (StatementResult){0};
    if (execution_parse(session, arena, sql, &statements) || statements.count != 1 ||
        !can_be_bound_again(statements.items[0]))
        return NULL;
    Command command = {"SELECT", ACCESS_READ, run_if_accepted,
                       .context = &(Errand){statements.items[0], recheck}};
    return command_run_one(session, arena, command, result);
}
