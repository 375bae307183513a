#include "server/session/definition.h"

#include "server/catalog/schema_change.h"
#include "server/session/block.h"
#include "server/session/copy.h"
#include "server/session/delivery.h"
#include "server/session/online_build.h"
#include "server/session/overseer.h"
#include "server/session/password.h"
#include "server/session/phases.h"
#include "server/session/system_access.h"
#include "server/session/temporary.h"
#include "sql/parse/ddl.h"

bool definition_must_be_alone(const Ddl *ddl)
{
    return ddl->is_concurrent || ddl->kind == DDL_CREATE_DATABASE ||
           (ddl->kind == DDL_DROP && ddl->object == OBJECT_DATABASE);
}

/* DDL-2, DDL-17, DDL-18 */
static Error *check_may_run(const Execution *execution, const Ddl *ddl)
{
    if (ddl->kind != DDL_REINDEX)
        TRY(execution_check_writable(execution));
    if (execution->is_alone || !definition_must_be_alone(ddl))
        return NULL;
    return error_new(execution->arena, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                     "%s%s cannot run inside a transaction block", ddl->tag,
                     ddl->is_concurrent ? " CONCURRENTLY" : "");
}

static Error *bind_changes(const Execution *execution, const Statement *statement,
                           BoundStatement *bound)
{
    TRY(execution_bind(execution, statement, bound));
    execution->result->warning = bound->warning;
    online_build_adopt(execution, bound->changes);
    return NULL;
}

/* DDL-14 */
static Error *fill_new_table(const Execution *execution, const BoundStatement *bound)
{
    const Batch *rows = NULL;
    TRY(execution_run_query(execution, &bound->query, &rows));
    execution->result->command = "SELECT";
    execution->result->written_table_id = bound->write->table->id;
    execution->result->rows_written = rows->row_count;
    return NULL;
}

/* LOCK-1: a statement that can be retried needs no lock until it has met a conflict. */
static bool lock_tables(const Execution *execution, CatalogChangeList changes)
{
    Session *session = execution->session;
    if (session->block.status != TRANSACTION_OPEN && execution->result->retries == 0)
        return false;
    ObjectIdList tables = {0};
    EACH(change, changes)
        if (change_reads_rows(execution->arena, change))
            APPEND(execution->arena, &tables, change->before->id);
    return locks_acquire(session->locks, tables);
}

Error *definition_apply(const Execution *execution, CatalogChangeList changes)
{
    const Services *services = execution->services;
    ChangeContext context = {services->runtime, services->catalog, execution->transaction,
                             &execution->evaluation, execution->session->block.settings.memory};
    overseer_note_changes(services, changes);
    Arena *files = execution_open_files(execution);
    return execution_close_files(execution, files, schema_apply(context, files, changes));
}

Error *definition_run(Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    TRY(check_may_run(execution, statement->ddl));
    statement = password_conceal(execution->services, execution->arena, statement);
    TRY(bind_changes(execution, statement, &bound));
    if (online_build_is_due(execution, bound.changes)) {
        block_drop_snapshot(execution);
        TRY(online_build_run(execution, statement, bound.changes.items[0].before->id));
        TRY(block_enter(execution, false));
        TRY(bind_changes(execution, statement, &bound));
    }
    if (lock_tables(execution, bound.changes) && execution->took_snapshot) {
        block_drop_snapshot(execution);
        TRY(block_enter(execution, false));
        TRY(bind_changes(execution, statement, &bound));
    }
    EACH(notice, bound.notices)
        delivery_notify(execution, *notice);
    CatalogChangeList changes = bound.changes;
    if (changes.count == 1 && changes.items[0].after && changes.items[0].after->table)
        execution->result->written_table_id = changes.items[0].after->id;
    if (bound.write) /* DDL-14: the query sees the catalog without the new table */
        TRY(system_access_read_ahead(execution->evaluation.session, &bound.query));
    if (bound.temporary_schema != NO_OBJECT)
        TRY(temporary_adopt_schema(execution, bound.temporary_schema));
    temporary_note_changes(execution->session, changes);
    TRY(definition_apply(execution, changes));
    copy_note_changes(execution->session, changes);
    return bound.write ? fill_new_table(execution, &bound) : NULL;
}

/* Spares a writer the work that its commit would find to be in vain. */
static Error *check_is_current(const Execution *execution, const Object *table)
{
    if (transaction_changes_catalog(execution->transaction))
        return NULL; /* the table may be its own */
    Arena *arena = execution->arena;
    Transaction *present = NULL;
    uint64_t version = 0;
    TRY(transaction_begin(execution->services->kv, arena, &present));
    transaction_will_only_read(present);
    Error *error =
        catalog_object_version(execution->services->catalog, present, arena, table->id, &version);
    transaction_roll_back(present);
    if (error || version == table->version)
        return error;
    return error_new(arena, SQLSTATE_SERIALIZATION_FAILURE,
                     "could not serialize access: table \"%s\" has been altered", table->name);
}

Error *definition_admit_writer(const Execution *execution, const Object *table, bool *has_changed)
{
    bool has_waited = false;
    *has_changed = false;
    TRY(locks_admit_writer(execution->session->locks, execution->arena, table->id,
                           transaction_has_written(execution->transaction), &has_waited));
    CatalogChange sweep = {0};
    if (table->table->write_only_indexes.count > 0)
        sweep = builds_sweeping_change(execution->services->builds, execution->arena, table);
    if (has_waited || sweep.after)
        TRY(check_is_current(execution, table));
    *has_changed = sweep.after != NULL;
    return online_build_sweep(execution, sweep);
}

void definition_end_statement(Session *session, const Error *error)
{
    /* What a cancelled statement has built must still be taken down. */
    Runtime *runtime = session->services->runtime;
    Interruption *interruption = fiber_swap_interruption(runtime, NULL);
    online_build_end(session, error);
    fiber_swap_interruption(runtime, interruption);
    if (!session->transaction)
        locks_release(session->locks, error_is(error, SQLSTATE_SERIALIZATION_FAILURE));
}
