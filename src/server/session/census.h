/* Asks the cluster's nodes what their sessions are doing, and signals one of those. */
#pragma once

#include "server/session/activity.h"
#include "sql/catalog/privileges.h"
#include "sql/expr/function_session.h"

typedef struct NodeActivity {
    NodeId node;
    const ActivityReport *own;
    LIST(const ReportedSession *) sessions;
} NodeActivity;

typedef LIST(NodeActivity) Census;

/* One that asks for no plan or flow, as that role of that session. */
ActivityRequest *census_request(Arena *arena, const Session *viewer, const Authority *authority);

/* Of the nodes that answer, by id. Fails only if the fiber is interrupted. */
Error *census_take(const Services *services, Arena *arena, const ActivityRequest *request,
                   Census *census);

/* pg_cancel_backend and pg_terminate_backend, as the lookup's current role. */
Error *census_signal(const Session *sender, Lookup *lookup, SessionSignal signal, bool *has_worked);
