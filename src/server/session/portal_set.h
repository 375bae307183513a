/* A session's portals: statements that are ready to run, or have rows left. Private. */
#pragma once

#include "server/session/row_stream.h"

/* Besides the unnamed one. */
enum {
    MAX_PORTALS = 256
};

typedef enum PortalState {
    PORTAL_READY,
    PORTAL_DONE, /* it has run to its end in one fetch */
    PORTAL_FAILED,
} PortalState;

struct Portal {
    Arena *arena;
    const char *name;
    uint64_t birth;           /* the session's portals_moment before it */
    const Prepared *prepared; /* which it holds; NULL for a cursor that DECLARE has made */
    const Value *values;
    Bytes note;
    PortalState state;
    RowStream *rows;   /* NULL until it is started, and for one that is run to its end at once */
    bool has_snapshot; /* the rows come from the session's transaction */
    bool is_in_use;    /* so that closing it leaves it to portal_end_use to free it */
    bool is_closed;
};

/* NULL, or else 34000, if there is none. `noun` is "portal" or "cursor". */
Portal *portal_find(const Session *session, const char *name);
Error *portal_require(const Session *session, Arena *arena, const char *noun, const char *name,
                      Portal **portal);

/* An empty one, which replaces the unnamed one. 42P03 for another name that is taken. */
Error *portal_create(Session *session, Arena *arena, const char *name, Portal **portal);

/* 53200, with the portal closed, if it has made the portals too large. */
Error *portal_check_size(Session *session, Arena *arena, Portal *portal);

/* Of a portal that has a prepared statement which is not empty. */
Invocation portal_invocation(const Session *session, const Portal *portal);

/* Takes over the stream. */
Error *portal_give_rows(const Execution *execution, Portal *portal, RowStream *rows);

/* Whether its statement is a query that row_stream_open takes, and has not been started. */
bool portal_awaits_stream(const Session *session, const Portal *portal);
Error *portal_open_stream(const Execution *execution, Portal *portal);

/* 55000 */
Error *portal_refuse(Arena *arena, const Portal *portal);

/* As row_stream_take. The portal fails for good unless another attempt can take the same rows. */
Error *portal_take(const Execution *execution, Portal *portal, Taking *taking);

void portal_end_use(Session *session, Portal *portal);

/* These may yield. The last leaves a portal that is in use. */
void portal_close(Session *session, Portal *portal);
uint64_t portals_moment(const Session *session);
void portals_close_since(Session *session, uint64_t moment);

/* Before a write, which the queries that are already bound must not see. */
Error *portals_take_snapshots(Execution *execution);

/* 40001 if the transaction has written, and cannot validate all that its portals have read. */
Error *portals_before_commit(const Execution *execution);

/* These two do not yield. After the first, a portal that was bound can start anew. */
void portals_lose_snapshot(Session *session);
void portals_discard(Session *session);
