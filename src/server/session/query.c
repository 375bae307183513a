#include "server/session/query.h"

#include "server/session/compile.h"
#include "server/session/definition.h"

void query_name_columns(const Execution *execution, const BoundQuery *query)
{
    EACH(name, query->output_names)
        APPEND(execution->arena, &execution->result->column_names,
               arena_copy_text(execution->arena, *name));
}

static Error *run_query(const Execution *execution, const Compiled *compiled)
{
    const BoundStatement *bound = &compiled->bound;
    if (bound->lock && execution->session->block.characteristics.is_read_only) /* QUERY-9 */
        return error_new(execution->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                         "cannot execute SELECT %s in a read-only transaction", bound->lock);
    query_name_columns(execution, &bound->query);
    return execution_run_plan(execution, &compiled->plan, &execution->result->rows);
}

static Error *run_write(const Execution *execution, const Compiled *compiled)
{
    const Batch *rows = NULL;
    if (execution->is_alone)
        transaction_set_purpose(execution->transaction, PURPOSE_LONE_WRITE);
    TRY(execution_run_plan(execution, &compiled->plan, &rows));
    StatementResult *result = execution->result;
    result->written_table_id = compiled->bound.write->table->id;
    result->rows_written = rows->row_count;
    query_name_columns(execution, &compiled->bound.query);
    result->rows = result->column_names.count > 0 ? rows : NULL;
    return NULL;
}

/* Compiles the statement again whenever that changes a table. */
static Error *admit_writes(const Execution *execution, const Invocation *invocation,
                           const Compiled **compiled)
{
    for (size_t i = 0; i < (*compiled)->bound.targets.count; i++) {
        const Object *table = (*compiled)->bound.targets.items[i];
        bool has_changed = false;
        if (table->persistence != PERSISTENCE_TEMPORARY)
            TRY(execution_check_writable(execution));
        TRY(definition_admit_writer(execution, table, &has_changed));
        if (has_changed)
            TRY(compile(execution, invocation, compiled));
    }
    return NULL;
}

Error *query_run(const Execution *execution, const Statement *statement)
{
    Invocation invocation;
    const Compiled *compiled = NULL;
    TRY(invocation_of(execution, statement, &invocation));
    TRY(compile(execution, &invocation, &compiled));
    TRY(admit_writes(execution, &invocation, &compiled));
    return compiled->bound.kind == BOUND_WRITE ? run_write(execution, compiled)
                                               : run_query(execution, compiled);
}
