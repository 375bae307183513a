#include "server/session/temporary.h"

#include "server/catalog/schema_change.h"
#include "server/session/block.h"
#include "sql/catalog/keys.h"

static Error *drop(const Execution *execution, Lookup *lookup, ObjectList objects)
{
    CatalogChangeList changes = {0};
    TRY(bind_forced_drop(lookup, objects, &changes));
    return schema_apply(execution->services->catalog, execution->transaction,
                        &execution->evaluation, execution->arena, changes);
}

/* TEMP-3 */
Error *temporary_discard(const Execution *execution)
{
    if (execution->session->block.settings.identity.temporary_schema == NO_OBJECT)
        return NULL;
    Execution entered = *execution;
    const Object *schema = NULL;
    TRY(block_enter(&entered, false));
    Lookup *lookup = execution_lookup(&entered);
    TRY(lookup_temporary_schema(lookup, &schema));
    return schema ? drop(&entered, lookup, (ObjectList){.items = &schema, .count = 1}) : NULL;
}

static Error *delete_rows(const Execution *execution, Lookup *lookup, const TableDescriptor *table)
{
    EACH(id, table->referrers) {
        const Object *referrer = NULL;
        TRY(lookup_reference(lookup, *id, &referrer));
        if (referrer->on_commit != ON_COMMIT_DELETE_ROWS)
            return error_new(execution->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "unsupported ON COMMIT and foreign key combination");
    }
    return transaction_delete_span(execution->transaction, execution->arena,
                                   table_span(execution->arena, table));
}

/* TEMP-4 */
Error *temporary_before_commit(const Execution *execution)
{
    ObjectId schema = execution->session->block.settings.identity.temporary_schema;
    if (schema == NO_OBJECT || !transaction_has_written(execution->transaction))
        return NULL;
    transaction_next_statement(execution->transaction);
    Lookup *lookup = execution_lookup(execution);
    ObjectList relations = {0};
    ObjectList dropped = {0};
    TRY(lookup_dependents(lookup, schema, &relations));
    EACH(relation, relations) {
        if ((*relation)->on_commit == ON_COMMIT_DELETE_ROWS)
            TRY(delete_rows(execution, lookup, (*relation)->table));
        if ((*relation)->on_commit == ON_COMMIT_DROP)
            APPEND(execution->arena, &dropped, *relation);
    }
    return dropped.count > 0 ? drop(execution, lookup, dropped) : NULL;
}
