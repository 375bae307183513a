#include "server/session/statement.h"

#include "server/session/analyze.h"
#include "server/session/block.h"
#include "server/session/copy.h"
#include "server/session/cursor.h"
#include "server/session/deferral.h"
#include "server/session/definition.h"
#include "server/session/explain.h"
#include "server/session/invocation.h"
#include "server/session/lock.h"
#include "server/session/prepare.h"
#include "server/session/query.h"
#include "server/session/savepoint.h"
#include "server/session/set.h"
#include "server/session/vacuum.h"
#include "sql/parse/ddl.h"

static Error *run_definition(const Execution *execution, const Statement *statement)
{
    Execution own = *execution; /* whose transaction may be replaced */
    return definition_run(&own, statement);
}

static const struct {
    const char *tag;
    Access access;
    Error *(*run)(const Execution *execution, const Statement *statement);
} kinds[] = {
    [STATEMENT_SELECT] = {"SELECT", ACCESS_READ, query_run},
    [STATEMENT_INSERT] = {"INSERT", ACCESS_WRITE, query_run},
    [STATEMENT_UPDATE] = {"UPDATE", ACCESS_WRITE, query_run},
    [STATEMENT_DELETE] = {"DELETE", ACCESS_WRITE, query_run},
    [STATEMENT_BEGIN] = {"BEGIN", ACCESS_NONE, block_run_begin},
    [STATEMENT_START_TRANSACTION] = {"START TRANSACTION", ACCESS_NONE, block_run_begin},
    [STATEMENT_COMMIT] = {"COMMIT", ACCESS_ENDING, block_run_end},
    [STATEMENT_ROLLBACK] = {"ROLLBACK", ACCESS_ENDING, block_run_end},
    [STATEMENT_SAVEPOINT] = {"SAVEPOINT", ACCESS_NONE, savepoint_run},
    [STATEMENT_RELEASE] = {"RELEASE", ACCESS_NONE, savepoint_run_release},
    [STATEMENT_ROLLBACK_TO] = {"ROLLBACK", ACCESS_ENDING, savepoint_run_rollback},
    [STATEMENT_LOCK] = {"LOCK TABLE", ACCESS_WRITE, lock_run},
    [STATEMENT_SET_TRANSACTION] = {"SET", ACCESS_NONE, block_run_set_transaction},
    [STATEMENT_SET_CHARACTERISTICS] = {"SET", ACCESS_NONE, block_run_set_characteristics},
    [STATEMENT_SET] = {"SET", ACCESS_NONE, set_run},
    [STATEMENT_DDL] = {NULL, ACCESS_WRITE, run_definition},
    [STATEMENT_ANALYZE] = {"ANALYZE", ACCESS_WRITE, analyze_run},
    [STATEMENT_VACUUM] = {"VACUUM", ACCESS_WRITE, vacuum_run},
    [STATEMENT_RESET_ALL] = {"RESET", ACCESS_NONE, set_run_reset_all},
    [STATEMENT_SHOW] = {"SHOW", ACCESS_NONE, set_run_show},
    [STATEMENT_PREPARE] = {"PREPARE", ACCESS_READ, prepare_run},
    [STATEMENT_EXECUTE] = {"EXECUTE", ACCESS_READ, query_run},
    [STATEMENT_DEALLOCATE] = {"DEALLOCATE", ACCESS_NONE, prepare_run_deallocate},
    [STATEMENT_DISCARD] = {"DISCARD", ACCESS_NONE, prepare_run_discard},
    [STATEMENT_SET_CONSTRAINTS] = {"SET CONSTRAINTS", ACCESS_WRITE, deferral_run_set_constraints},
    [STATEMENT_DECLARE] = {"DECLARE CURSOR", ACCESS_READ, cursor_run_declare},
    [STATEMENT_FETCH] = {"FETCH", ACCESS_READ, cursor_run_fetch},
    [STATEMENT_MOVE] = {"MOVE", ACCESS_READ, cursor_run_fetch},
    [STATEMENT_CLOSE] = {"CLOSE CURSOR", ACCESS_READ, cursor_run_close},
    [STATEMENT_EXPLAIN] = {"EXPLAIN", ACCESS_READ, explain_run},
};

static Error *run_statement(Execution *execution, void *context)
{
    const Statement *statement = context;
    return kinds[statement->kind].run(execution, statement);
}

/* An earlier statement of the same text may have prepared it. */
static void refine_execute(Command *command, const Session *session)
{
    const Statement *execute = command->context;
    const Prepared *prepared = prepared_find(session->prepared, execute->name);
    const Statement *statement =
        prepared ? prepared_statement(session->services->runtime, prepared) : NULL;
    if (!statement || !statement_is_plannable(statement))
        return;
    Command inner = statement_command(statement);
    command->tag = inner.tag;
    command->access = inner.access;
}

static Access access_of(const Statement *statement)
{
    if (statement->kind == STATEMENT_EXPLAIN && statement->explain->runs)
        return access_of(statement->explain->statement);
    return statement_writes(statement) ? ACCESS_WRITE : kinds[statement->kind].access;
}

Command statement_command(const Statement *statement)
{
    if (statement->kind == STATEMENT_COPY)
        return (Command){"COPY", statement_writes(statement) ? ACCESS_WRITE : ACCESS_READ, copy_run,
                         .context = (void *)statement, .statement = statement};
    ASSERT(statement->kind < COUNT_OF(kinds) && kinds[statement->kind].run);
    const char *tag = statement->ddl ? statement->ddl->tag : kinds[statement->kind].tag;
    return (Command){tag,
                     access_of(statement),
                     run_statement,
                     (void *)statement,
                     statement->kind == STATEMENT_EXECUTE ? refine_execute : NULL,
                     statement};
}

CommandList statement_commands(Arena *arena, StatementList statements)
{
    CommandList commands = {0};
    EACH(statement, statements)
        APPEND(arena, &commands, statement_command(*statement));
    return commands;
}

bool statement_must_be_alone(const Statement *statement)
{
    if (statement->kind == STATEMENT_VACUUM)
        return true;
    return statement->ddl
               ? definition_must_be_alone(statement->ddl)
               : statement->kind == STATEMENT_DISCARD && statement->discard == DISCARD_ALL;
}
