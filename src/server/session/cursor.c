#include "server/session/cursor.h"

#include "server/session/delivery.h"
#include "server/session/portal_set.h"

/* PORTAL-16 */
Error *cursor_run_declare(const Execution *execution, const Statement *statement)
{
    Arena *arena = execution->arena;
    Invocation invocation;
    RowStream *rows = NULL;
    Portal *portal = NULL;
    if (execution->is_alone)
        return error_new(arena, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                         "DECLARE CURSOR can only be used in transaction blocks");
    TRY(invocation_of(execution, statement, &invocation));
    TRY(row_stream_open(
        execution, &(Invocation){statement->inner, .parameters = invocation.parameters}, &rows));
    Error *error = portal_create(execution->session, arena, statement->name, &portal);
    if (!error)
        return portal_give_rows(execution, portal, rows);
    row_stream_destroy(rows);
    return error;
}

/* PORTAL-10: Execute has taken all the rows of its query at once, and left no stream. */
static Error *fetch_past_end(const Execution *execution, const Statement *statement,
                             const Portal *portal)
{
    if (portal->state != PORTAL_DONE || portal->prepared->columns.count == 0)
        return portal_refuse(execution->arena, portal);
    return statement->kind == STATEMENT_MOVE ? NULL
                                             : delivery_start(execution, portal->prepared->columns);
}

/* PORTAL-17 */
Error *cursor_run_fetch(const Execution *execution, const Statement *statement)
{
    Portal *portal = NULL;
    TRY(portal_require(execution->session, execution->arena, "cursor", statement->name, &portal));
    if (portal_awaits_stream(execution->session, portal))
        TRY(portal_open_stream(execution, portal));
    if (!portal->rows)
        return fetch_past_end(execution, statement, portal);

    Taking taking = {statement->row_count, .skips = statement->kind == STATEMENT_MOVE};
    if (!taking.skips)
        TRY(delivery_start(execution, row_stream_columns(portal->rows)));
    TRY(portal_take(execution, portal, &taking));
    if (taking.skips)
        execution->result->rows_written = taking.row_count; /* which is the count of its tag */
    return NULL;
}

Error *cursor_run_close(const Execution *execution, const Statement *statement)
{
    Portal *portal = NULL;
    if (!statement->name) {
        execution->result->command = "CLOSE CURSOR ALL";
        portals_close_since(execution->session, 0);
        return NULL;
    }
    TRY(portal_require(execution->session, execution->arena, "cursor", statement->name, &portal));
    portal_close(execution->session, portal);
    return NULL;
}
