#include "server/session/query.h"

#include "server/session/compile.h"
#include "server/session/definition.h"
#include "server/session/delivery.h"
#include "server/session/phases.h"

ColumnInfoList query_columns(Arena *arena, const BoundQuery *query)
{
    ColumnInfoList columns = {0};
    for (size_t i = 0; i < query->output_names.count; i++)
        APPEND(arena, &columns,
               {.name = query->output_names.items[i],
                .type = query->columns.items[query->output.items[i]].type,
                .origin = query->output_origins.items[i]});
    return columns;
}

void query_name_columns(const Execution *execution, const BoundQuery *query)
{
    delivery_describe(execution, query_columns(execution->arena, query));
}

/* QUERY-9 */
Error *query_check_lock(const Execution *execution, const BoundStatement *bound)
{
    if (!bound->lock || !execution->session->block.characteristics.is_read_only)
        return NULL;
    return error_new(execution->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                     "cannot execute SELECT %s in a read-only transaction", bound->lock);
}

static Error *pass_on(void *execution, const Batch *rows)
{
    return delivery_take(execution, rows);
}

static Error *run_query(const Execution *execution, const Compiled *compiled)
{
    const BoundStatement *bound = &compiled->bound;
    TRY(query_check_lock(execution, bound));
    if (!delivery_is_direct(execution->delivery)) {
        query_name_columns(execution, &bound->query);
        return execution_run_plan(execution, &compiled->plan, &execution->result->rows);
    }
    const Batch *none = NULL;
    Execution streaming = *execution;
    streaming.sink = &(ResultSink){pass_on, .context = (void *)execution};
    TRY(delivery_start(execution, query_columns(execution->arena, &bound->query)));
    return execution_run_plan(&streaming, &compiled->plan, &none);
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
