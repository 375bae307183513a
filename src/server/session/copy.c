#include "server/session/copy.h"
#include "server/session/savepoint.h"

#include "server/session/copy_reader.h"
#include "server/session/copy_writer.h"
#include "server/session/definition.h"
#include "server/session/delivery.h"
#include "server/session/loader.h"
#include "server/session/phases.h"
#include "server/session/query.h"
#include "server/session/statement.h"

struct FreshTable {
    ObjectId id;
    const FreshTable *next;
};

void copy_note_changes(Session *session, CatalogChangeList changes)
{
    EACH(change, changes) {
        if (!change->after || !change->after->table || (change->before && !change->truncates))
            continue;
        FreshTable fresh = {change->after->id, session->block.fresh_tables};
        session->block.fresh_tables = arena_copy(session->transaction_arena, &fresh, sizeof fresh);
    }
}

/* COPY-15 */
static Error *check_is_fresh(const Execution *execution, ObjectId table)
{
    const Block *block = &execution->session->block;
    const FreshTable *older = savepoint_fresh_tables(block->savepoint);
    for (const FreshTable *fresh = block->fresh_tables; fresh != older; fresh = fresh->next)
        if (fresh->id == table)
            return NULL;
    return error_new(execution->arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                     "cannot perform COPY FREEZE because the table was not created or truncated in "
                     "the current subtransaction");
}

static Error *bind_target(const Execution *execution, const Statement *statement,
                          BoundStatement *bound)
{
    TRY(execution_bind(execution, statement, bound));
    const Object *table = bound->targets.items[0];
    if (table->persistence != PERSISTENCE_TEMPORARY &&
        execution->session->block.characteristics.is_read_only)
        return error_new(execution->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                         "cannot execute COPY FROM in a read-only transaction");
    if (statement->copy->freezes)
        TRY(check_is_fresh(execution, table->id));
    bool has_changed = false;
    TRY(definition_admit_writer(execution, table, &has_changed));
    return has_changed ? execution_bind(execution, statement, bound) : NULL;
}

static Error *supply(void *context, Arena *arena, Bytes *piece)
{
    Delivery *delivery = context;
    Error *error = delivery->recipient->operations->read_copy(delivery->recipient, arena, piece);
    delivery->has_failed = error != NULL;
    return error;
}

/* COPY-13, COPY-14 */
static Error *copy_from(Execution *execution, const Statement *statement)
{
    Arena *arena = execution->arena;
    Recipient *client = execution->delivery->recipient;
    BoundStatement bound;
    TRY(bind_target(execution, statement, &bound));
    if (!client)
        return error_new(arena, SQLSTATE_QUERY_CANCELED,
                         "COPY from stdin failed: a test file has no input for COPY");
    execution->is_unrepeatable = true;
    TRY(client->operations->start_copy_in(client, arena, bound.copy->fields.count,
                                          statement->copy->format == COPY_BINARY));
    CopyReader reader = {{statement->copy, supply, execution->delivery, .held = {.arena = arena}},
                         bound.copy,
                         .evaluation = &execution->evaluation};
    RowFeed feed = copy_reader_feed(arena, &reader);
    return loader_run(execution, &feed);
}

/* A query streams its rows, and a write leaves them in the result. */
static Error *write_rows(const Execution *execution, const Statement *statement, CopyWriter *writer)
{
    StatementResult *result = execution->result;
    TRY(query_run(execution, statement));
    const Batch *rows = result->rows;
    if (rows) {
        TRY(delivery_start(execution, execution->delivery->columns));
        TRY(delivery_take(execution, rows));
    }
    return copy_writer_finish(writer, execution->arena);
}

static Error *copy_to(const Execution *execution, const Statement *statement)
{
    CopyWriter writer =
        copy_writer_create(execution->arena, execution->delivery->recipient, statement->copy);
    Execution writing = *execution;
    writing.delivery = &(Delivery){.recipient = &writer.recipient};
    Error *error = write_rows(&writing, statement, &writer);
    execution->delivery->has_failed = writing.delivery->has_failed;
    execution->result->rows = NULL;
    execution->result->column_names = (TextList){0};
    execution->result->rows_written = writer.row_count;
    return error;
}

Error *copy_run(Execution *execution, void *context)
{
    const Statement *statement = context;
    return statement->copy->is_from ? copy_from(execution, statement)
                                    : copy_to(execution, statement);
}

Error *session_copy(Session *session, Arena *arena, const char *sql, Recipient *recipient,
                    StatementResult *result)
{
    StatementList statements = {0};
    Error *error = execution_parse(session, arena, sql, &statements);
    CommandList commands = statement_commands(arena, statements);
    if (!error && (commands.count != 1 || commands.items[0].work != copy_run))
        error = error_new(arena, SQLSTATE_SYNTAX_ERROR, "expected one COPY statement");
    if (!error)
        return command_run_call(session, arena, &(Call){commands, recipient, .commits = true},
                                result);
    *result = (StatementResult){0};
    command_fail(session, error);
    return error;
}
