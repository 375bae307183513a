#include "server/session/portal_set.h"

#include <string.h>

#include "server/session/delivery.h"
#include "server/session/retry.h"
#include "sql/parse/ast.h"

Portal *portal_find(const Session *session, const char *name)
{
    EACH(portal, session->portals.open) {
        if (strcmp((*portal)->name, name) == 0)
            return *portal;
    }
    return NULL;
}

Error *portal_require(const Session *session, Arena *arena, const char *noun, const char *name,
                      Portal **portal)
{
    *portal = portal_find(session, name);
    if (*portal)
        return NULL;
    return error_new(arena, SQLSTATE_INVALID_CURSOR_NAME, "%s \"%s\" does not exist", noun, name);
}

/* PORTAL-9, PORTAL-15 */
Error *portal_create(Session *session, Arena *arena, const char *name, Portal **portal)
{
    PortalSet *set = &session->portals;
    Portal *earlier = portal_find(session, name);
    if (earlier && *name)
        return error_new(arena, SQLSTATE_DUPLICATE_CURSOR, "cursor \"%s\" already exists", name);
    if (earlier)
        portal_close(session, earlier);
    if (*name && set->open.count - (portal_find(session, "") != NULL) >= MAX_PORTALS)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the session has more portals and cursors than the limit of %d",
                         MAX_PORTALS);
    Arena *own = arena_create_child(session->arena);
    *portal = NEW(own, Portal);
    **portal = (Portal){own, arena_copy_text(own, name), .birth = set->birth_count++};
    APPEND(session->arena, &set->open, *portal);
    return NULL;
}

/* PORTAL-15 */
Error *portal_check_size(Session *session, Arena *arena, Portal *portal)
{
    if (!*portal->name)
        return NULL;
    uint64_t size = 0;
    EACH(each, session->portals.open) {
        const Portal *other = *each;
        if (*other->name)
            size += arena_size(other->arena) + (other->rows ? row_stream_size(other->rows) : 0) +
                    (other->prepared ? prepared_size(other->prepared) : 0);
    }
    Error *error = memory_check_limit(arena, session->block.settings.memory, size,
                                      "the session's portals and cursors");
    if (error)
        portal_close(session, portal);
    return error;
}

Invocation portal_invocation(const Session *session, const Portal *portal)
{
    const Prepared *prepared = portal->prepared;
    return (Invocation){prepared_statement(session->services->runtime, prepared),
                        {prepared->parameter_types, .values = portal->values},
                        prepared};
}

Error *portal_give_rows(const Execution *execution, Portal *portal, RowStream *rows)
{
    portal->rows = rows;
    portal->has_snapshot = execution->transaction != NULL;
    return portal_check_size(execution->session, execution->arena, portal);
}

bool portal_awaits_stream(const Session *session, const Portal *portal)
{
    if (portal->state != PORTAL_READY || portal->rows || !portal->prepared)
        return false;
    const Statement *statement = portal_invocation(session, portal).statement;
    return statement && statement->kind == STATEMENT_SELECT && !statement_writes(statement);
}

Error *portal_open_stream(const Execution *execution, Portal *portal)
{
    Invocation invocation = portal_invocation(execution->session, portal);
    RowStream *rows = NULL;
    TRY(row_stream_open(execution, &invocation, &rows));
    return portal_give_rows(execution, portal, rows);
}

Error *portal_refuse(Arena *arena, const Portal *portal)
{
    return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                     "portal \"%s\" cannot be run", portal->name);
}

Error *portal_take(const Execution *execution, Portal *portal, Taking *taking)
{
    if (portal->state == PORTAL_FAILED)
        return portal_refuse(execution->arena, portal);
    execution->delivery->is_continued = !row_stream_is_at_start(portal->rows);
    Error *error = row_stream_take(portal->rows, execution, taking);
    if (error && (execution->delivery->is_continued || !error_may_be_retried(error)))
        portal->state = PORTAL_FAILED;
    return error;
}

static void drop_rows(Portal *portal)
{
    if (portal->rows)
        row_stream_destroy(portal->rows);
    portal->rows = NULL;
    portal->has_snapshot = false;
}

/* One that is in use stays listed, since a retry may start it again. */
static void discard(Session *session, Portal *portal)
{
    drop_rows(portal);
    portal->is_closed = true;
    if (portal->is_in_use)
        return;
    size_t position = session->portals.open.count - 1;
    while (session->portals.open.items[position] != portal)
        position--;
    REMOVE_AT(session->portals.open, position);
    if (portal->prepared)
        prepared_release(portal->prepared);
    arena_destroy(portal->arena);
}

void portal_end_use(Session *session, Portal *portal)
{
    portal->is_in_use = false;
    if (portal->is_closed)
        discard(session, portal);
}

static void stop(Session *session, const Portal *portal)
{
    if (portal->has_snapshot && !row_stream_stop(portal->rows, session->transaction))
        session->portals.has_lost_reads = true;
}

void portal_close(Session *session, Portal *portal)
{
    stop(session, portal);
    discard(session, portal);
}

uint64_t portals_moment(const Session *session)
{
    return session->portals.birth_count;
}

void portals_close_since(Session *session, uint64_t moment)
{
    for (size_t i = session->portals.open.count; i-- > 0;) {
        Portal *portal = session->portals.open.items[i];
        if (portal->birth >= moment && !portal->is_in_use)
            portal_close(session, portal);
    }
}

/* PORTAL-11 */
Error *portals_take_snapshots(Execution *execution)
{
    EACH(portal, execution->session->portals.open) {
        if ((*portal)->is_in_use || !portal_awaits_stream(execution->session, *portal))
            continue;
        execution->took_snapshot = false; /* so it is not dropped from under the portal */
        TRY(portal_open_stream(execution, *portal));
    }
    transaction_forget_views(execution->transaction);
    EACH(portal, execution->session->portals.open) {
        if ((*portal)->has_snapshot)
            row_stream_keep_view((*portal)->rows, execution->transaction);
    }
    return NULL;
}

/* PORTAL-14 */
Error *portals_before_commit(const Execution *execution)
{
    Session *session = execution->session;
    if (!transaction_has_written(execution->transaction))
        return NULL;
    EACH(portal, session->portals.open)
        stop(session, *portal);
    if (!session->portals.has_lost_reads)
        return NULL;
    return error_new(execution->arena, SQLSTATE_SERIALIZATION_FAILURE,
                     "could not serialize access: a node has not told what it read for a query");
}

void portals_lose_snapshot(Session *session)
{
    session->portals.has_lost_reads = false;
    for (size_t i = session->portals.open.count; i-- > 0;) {
        Portal *portal = session->portals.open.items[i];
        if (!portal->prepared)
            discard(session, portal);
        else if (portal->has_snapshot)
            drop_rows(portal);
    }
}

/* PORTAL-9 */
void portals_discard(Session *session)
{
    for (size_t i = session->portals.open.count; i-- > 0;)
        discard(session, session->portals.open.items[i]);
}
