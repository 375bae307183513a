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

/* Where the catalog cannot be read, the client is only told less. */
Error *disclose_violation(const Execution *execution, Error *outcome)
{
    if (outcome && outcome->violation && execution->session->recipient && execution->transaction)
        (void)disclose(execution_lookup(execution), outcome->violation);
    return outcome;
}
