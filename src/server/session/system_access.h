/* How a session's statements reach the system relations. */
#pragma once

#include "server/session/session.h"
#include "server/system/relation.h"
#include "sql/bind/bound.h"

/* The stored catalog, with the system schemas in the identity's database. That may be NULL. */
Resolver with_system_schemas(Arena *arena, const Identity *identity, Resolver stored);

/*
 * Fills in the calls that read the catalog, for one statement, whose arena this is. They read it
 * when first asked, in whichever transaction the session then has, and keep to that.
 */
void system_access_open(Session *session, Arena *arena, SessionCalls *calls);

/* Has those calls read the catalog now, if the query has a system relation in a FROM clause. */
Error *system_access_read_ahead(const SessionCalls *calls, const BoundQuery *query);

/* session_views.c */
extern const SystemFamily session_views;

/* cluster_views.c */
extern const SystemFamily cluster_views;
