#include "server/session/disclosure.h"

#include "sql/catalog/privileges.h"

/* VIOLATION-2. A table that the failed statement was creating is not found. */
static Error *disclose(Lookup *lookup, Violation *violation)
{
    const Object *table = NULL;
    const Object *schema = NULL;
    TRY(lookup_id(lookup, violation->table_id, &table));
    if (table) {
        TRY(lookup_reference(lookup, table->parent, &schema));
        violation->schema = schema->name;
    }

    const Object *source = NULL;
    const Authority *authority = NULL;
    if (violation->values)
        TRY(lookup_id(lookup, violation->source_id, &source));
    TRY(lookup_authority(lookup, lookup->identity->role, &authority));
    violation->may_show_values = source && privileges_held(authority, source) & PRIVILEGE_SELECT;
    return NULL;
}

static Error *disclose_apart(Execution *execution, void *violation)
{
    return disclose(execution_lookup(execution), violation);
}

/*
 * A statement that defines or locks may have replaced the transaction that `execution` began with,
 * and an index build that fails leaves none. COMMIT begins with none, and has disclosed by now.
 * Where the catalog cannot be read, the client is only told less.
 */
Error *disclose_violation(const Execution *execution, Error *outcome)
{
    Session *session = execution->session;
    if (!outcome || !outcome->violation || !session->recipient || !execution->transaction)
        return outcome;
    Violation told = *outcome->violation;
    Arena *arena = execution->arena;
    const Error *error = session->transaction
                             ? disclose(session_lookup(session, session->transaction, arena), &told)
                             : session_transact(session, arena, disclose_apart, &told);
    if (!error)
        *outcome->violation = told;
    return outcome;
}
