#include "server/session/portal.h"

#include "server/session/block.h"
#include "server/session/delivery.h"
#include "server/session/describe.h"
#include "server/session/phases.h"
#include "server/session/portal_set.h"
#include "server/session/statement.h"
#include "sql/parse/copy.h"
#include "sql/types/encoding.h"

static void settle_prepared(Session *session)
{
    if (!session->borrows_memories)
        prepared_set_settle(session->prepared);
}

static Error *fail_on(Session *session, Error *error)
{
    if (error)
        command_fail(session, error);
    return error;
}

void session_fail(Session *session)
{
    command_fail(session, &(Error){.sqlstate = SQLSTATE_PROTOCOL_VIOLATION, .message = ""});
}

/* GUARD-3 */
static Error *parse_cancellably(Session *session, Arena *arena, const char *sql,
                                StatementList *statements)
{
    Runtime *runtime = session->services->runtime;
    cancellation_arm(&session->cancellation, runtime);
    Error *error = execution_parse(session, arena, sql, statements);
    if (!error)
        error = fiber_check_interruption(runtime, arena);
    cancellation_disarm(&session->cancellation);
    return error;
}

Error *session_query(Session *session, Arena *arena, const char *sql, Recipient *recipient)
{
    session_close_portal(session, "");
    session_close_statement(session, "");
    StatementList statements = {0};
    TRY(fail_on(session, parse_cancellably(session, arena, sql, &statements)));
    CommandList commands = statement_commands(arena, statements);
    if (commands.count > 0)
        return command_run_call(session, arena, &(Call){commands, recipient, .commits = true},
                                &(StatementResult){0});
    TRY(session_sync(session, arena));
    return fail_on(session, recipient->operations->complete(recipient, arena, NULL));
}

/* SESSION-7 */
static Error *check_not_failed(const Session *session, Arena *arena, const Statement *statement)
{
    return statement ? command_check_status(session, arena, statement_command(statement).access)
                     : NULL;
}

typedef struct Parsing {
    const Statement *statement;
    TypeIdList declared_types;
    Prepared prepared;
} Parsing;

/* PORTAL-7: it leaves the snapshot to the first fetch, which can then be retried. */
static Error *describe_parsed(Execution *execution, void *context)
{
    Parsing *parsing = context;
    parsing->prepared.parameter_types = parsing->declared_types;
    TRY(describe_by_binding(execution, parsing->statement, &parsing->prepared));
    if (execution->took_snapshot)
        block_drop_snapshot(execution);
    return NULL;
}

/* PORTAL-5. The tree is in `own`. */
static Error *parse_and_describe(Session *session, Arena *arena, Arena *own, const char *sql,
                                 Parsing *parsing)
{
    StatementList statements = {0};
    TRY(error_copy(arena, parse_cancellably(session, own, sql, &statements)));
    if (statements.count > 1)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                         "cannot insert multiple commands into a prepared statement");
    if (statements.count == 0)
        return NULL;
    parsing->statement = statements.items[0];
    TRY(check_not_failed(session, arena, parsing->statement));
    if (!description_needs_catalog(parsing->statement))
        return NULL;
    Command command = {"PARSE", ACCESS_READ, describe_parsed, .context = parsing};
    return command_run_call(session, arena, &(Call){.commands = {.items = &command, .count = 1}},
                            &(StatementResult){0});
}

Error *session_parse(Session *session, Arena *arena, const char *name, const char *sql,
                     TypeIdList types)
{
    if (!*name)
        session_close_statement(session, name);
    Arena *own = prepared_set_lend_arena(session->prepared);
    Parsing parsing = {.declared_types = types, .prepared = {name, .parameter_types = types}};
    Error *error = parse_and_describe(session, arena, own, sql, &parsing);
    if (error) {
        arena_destroy(own);
        return fail_on(session, error);
    }
    error =
        prepared_add_parsed(session->prepared, arena, &parsing.prepared, own, parsing.statement);
    settle_prepared(session);
    return fail_on(session, error);
}

static Error *describe(const Session *session, Arena *arena, const Prepared *prepared,
                       Description *description)
{
    *description = (Description){.parameter_types = prepared->parameter_types,
                                 .conventions = &session->block.settings.conventions};
    description->gives_rows = describe_rows(session, arena, prepared, &description->columns);
    return description->gives_rows ? command_check_status(session, arena, ACCESS_READ) : NULL;
}

Error *session_describe_statement(Session *session, Arena *arena, const char *name,
                                  Description *description)
{
    const Prepared *prepared = NULL;
    TRY(fail_on(session, prepared_require(session->prepared, arena, name, &prepared)));
    return fail_on(session, describe(session, arena, prepared, description));
}

static Error *bind_portal(Session *session, Arena *arena, const char *name, const char *statement,
                          const Value *values, Bytes note)
{
    const Prepared *prepared = NULL;
    Portal *portal = NULL;
    TRY(prepared_require(session->prepared, arena, statement, &prepared));
    TRY(check_not_failed(session, arena, prepared_statement(session->services->runtime, prepared)));
    TRY(portal_create(session, arena, name, &portal));

    TypeIdList types = prepared->parameter_types;
    Value *copies = NEW_ARRAY(portal->arena, Value, types.count);
    for (size_t i = 0; i < types.count; i++)
        copies[i] = value_copy(portal->arena, types.items[i], values[i]);
    prepared_hold(prepared);
    portal->prepared = prepared;
    portal->values = copies;
    portal->note = bytes_copy(portal->arena, note);
    return portal_check_size(session, arena, portal);
}

Error *session_bind(Session *session, Arena *arena, const char *portal, const char *statement,
                    const Value *values, Bytes note)
{
    return fail_on(session, bind_portal(session, arena, portal, statement, values, note));
}

Error *session_describe_portal(Session *session, Arena *arena, const char *name,
                               Description *description, Bytes *note)
{
    Portal *portal = NULL;
    TRY(fail_on(session, portal_require(session, arena, "portal", name, &portal)));
    *note = portal->note;
    if (portal->prepared)
        return fail_on(session, describe(session, arena, portal->prepared, description));
    *description = (Description){.gives_rows = true,
                                 .columns = row_stream_columns(portal->rows),
                                 .conventions = &session->block.settings.conventions};
    return fail_on(session, command_check_status(session, arena, ACCESS_READ));
}

typedef struct Fetching {
    Portal *portal;
    uint64_t most_rows;
    Command statement;
    bool is_suspended;
} Fetching;

static Error *run_statement(Execution *execution, const Fetching *fetching)
{
    Invocation invocation = portal_invocation(execution->session, fetching->portal);
    execution->invocation = &invocation;
    Error *error = fetching->statement.work(execution, fetching->statement.context);
    execution->invocation = NULL;
    return error;
}

/* PORTAL-12 */
static Error *run_and_keep_rows(Execution *execution, const Fetching *fetching)
{
    StatementResult *result = execution->result;
    Delivery *delivery = execution->delivery;
    *delivery = (Delivery){delivery->recipient, .holds_rows = true};
    TRY(run_statement(execution, fetching));
    if (!result->rows)
        return NULL;
    RowStream *rows =
        row_stream_of(execution->services->runtime, delivery_columns(execution), result->rows);
    *delivery = (Delivery){delivery->recipient, .holds_rows = true};
    result->column_names = (TextList){0};
    return portal_give_rows(execution, fetching->portal, rows);
}

static Error *give_no_more_rows(const Execution *execution, const Portal *portal)
{
    ColumnInfoList columns;
    if (portal->state == PORTAL_FAILED ||
        !describe_rows(execution->session, execution->arena, portal->prepared, &columns))
        return portal_refuse(execution->arena, portal);
    return delivery_start(execution, columns);
}

/* PORTAL-10 */
static Error *fetch_rows(Execution *execution, void *context)
{
    Fetching *fetching = context;
    Portal *portal = fetching->portal;
    ColumnInfoList columns;
    if (portal->state != PORTAL_READY)
        return give_no_more_rows(execution, portal);
    if (!portal->rows &&
        (fetching->most_rows == ALL_ROWS ||
         !describe_rows(execution->session, execution->arena, portal->prepared, &columns)))
        return run_statement(execution, fetching);
    if (portal_awaits_stream(execution->session, portal))
        TRY(portal_open_stream(execution, portal));
    else if (!portal->rows)
        TRY(run_and_keep_rows(execution, fetching));
    if (!portal->rows)
        return NULL;

    Taking taking = {.most_rows = fetching->most_rows};
    TRY(delivery_start(execution, row_stream_columns(portal->rows)));
    TRY(portal_take(execution, portal, &taking));
    execution->delivery->is_suspended = fetching->is_suspended =
        taking.row_count == taking.most_rows;
    return NULL;
}

static Error *run_portal(Session *session, Arena *arena, Fetch fetch, Recipient *recipient,
                         Fetching *fetching)
{
    const Portal *portal = fetching->portal;
    Call call = {.recipient = recipient, .commits = fetch.is_before_sync};
    fetching->statement = (Command){"SELECT", .access = ACCESS_READ};
    if (portal->prepared) {
        const Statement *statement = portal_invocation(session, portal).statement;
        if (!statement)
            return fail_on(session, recipient->operations->complete(recipient, arena, NULL));
        fetching->statement = statement_command(statement);
        if (statement->kind == STATEMENT_COPY && statement->copy->is_from)
            call.commits = false; /* WIRE-17: it ignores the Sync that follows */
        call.commits |= statement_must_be_alone(statement); /* PORTAL-8 */
    }
    if (fetching->statement.refine)
        fetching->statement.refine(&fetching->statement, session);
    Command command = {fetching->statement.tag, fetching->statement.access, fetch_rows,
                       .context = fetching, .statement = fetching->statement.statement};
    call.commands = (CommandList){.items = &command, .count = 1};
    TRY(command_run_call(session, arena, &call, &(StatementResult){0}));
    if (!fetching->portal->rows)
        fetching->portal->state = PORTAL_DONE;
    if (!call.commits && command.access != ACCESS_ENDING)
        session->block.is_pipelined = true;
    return NULL;
}

Error *session_fetch(Session *session, Arena *arena, Fetch fetch, Recipient *recipient,
                     bool *is_suspended)
{
    Fetching fetching = {.most_rows = fetch.most_rows > 0 ? fetch.most_rows : ALL_ROWS};
    *is_suspended = false;
    TRY(fail_on(session, portal_require(session, arena, "portal", fetch.portal, &fetching.portal)));
    fetching.portal->is_in_use = true;
    Error *error = run_portal(session, arena, fetch, recipient, &fetching);
    if (error && !error_is(error, SQLSTATE_IN_FAILED_SQL_TRANSACTION))
        fetching.portal->state = PORTAL_FAILED;
    portal_end_use(session, fetching.portal);
    *is_suspended = !error && fetching.is_suspended;
    return error;
}

void session_close_statement(Session *session, const char *name)
{
    if (!prepared_find(session->prepared, name))
        return;
    prepared_remove(session->prepared, name);
    settle_prepared(session);
}

void session_close_portal(Session *session, const char *name)
{
    Portal *portal = portal_find(session, name);
    if (portal)
        portal_close(session, portal);
}

static Error *do_nothing(Execution *execution, void *context)
{
    (void)execution;
    (void)context;
    return NULL;
}

/* PORTAL-8 */
Error *session_sync(Session *session, Arena *arena)
{
    if (session->block.status != TRANSACTION_IDLE)
        return NULL;
    if (session->block.is_pipelined)
        return command_run_one(session, arena,
                               (Command){"COMMIT", ACCESS_ENDING, .work = do_nothing},
                               &(StatementResult){0});
    portals_discard(session);
    return NULL;
}
