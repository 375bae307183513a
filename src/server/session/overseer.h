/*
 * Whoever runs a simulated cluster, as its sessions see it. A real node has none, and no setting or
 * statement gives it one.
 */
#pragma once

#include "server/session/services.h"
#include "sql/bind/catalog_change.h"
#include "sql/catalog/lookup.h"

/* Each is called from a fiber of the session's node, and borrows its arguments. */
struct Overseer {
    /* May yield. `*answer` is the function's result. */
    Error *(*carry_out)(void *context, Arena *arena, ClusterOrder order, int64_t *answer);

    /* These four do not yield. The first two are only for sessions that serve a connection. */
    DistributionMode (*choose_distribution)(void *context);
    void (*note_statement)(void *context, const StatementResult *result); /* that has succeeded */
    void (*note_password)(void *context, const char *password, const char *verifier);
    void (*note_table_change)(void *context, ObjectId table); /* which may yet be rolled back */

    void *context;
    ChangeCounts *insertions; /* by all nodes since each table's statistics; no crash loses them */
};

/* The rest is for this folder. */

void overseer_start_call(Session *session);
void overseer_note_statement(const Session *session, const StatementResult *result);
void overseer_note_changes(const Services *services, CatalogChangeList changes);
void overseer_note_statistics(const Services *services, ObjectId table);

/* The rows inserted since that. 0 if there is no overseer. */
uint64_t overseer_insertions(const Services *services, ObjectId table);

/* As the lookup's current role. */
Error *overseer_give_order(Session *session, Lookup *lookup, ClusterOrder order, int64_t *answer);
