#include "server/session/statement.h"

#include "server/session/analyze.h"
#include "server/session/block.h"
#include "server/session/definition.h"
#include "sql/parse/ddl.h"

static Error *run_query(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    TRY(execution_bind(execution, statement, &bound));
    if (bound.lock && execution->session->block.characteristics.is_read_only) /* QUERY-9 */
        return error_new(execution->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                         "cannot execute SELECT %s in a read-only transaction", bound.lock);
    execution->result->column_names = bound.query.output_names;
    return execution_run_query(execution, &bound.query, &execution->result->rows);
}

static Error *run_write(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    const Batch *rows = NULL;
    TRY(execution_bind(execution, statement, &bound));
    TRY(execution_check_writable(execution));
    bool has_changed = false;
    TRY(definition_admit_writer(execution, bound.target, &has_changed));
    if (has_changed)
        TRY(execution_bind(execution, statement, &bound));
    TRY(execution_run_query(execution, &bound.query, &rows));
    StatementResult *result = execution->result;
    result->written_table_id = bound.write->table->id;
    result->rows_written = rows->row_count;
    result->column_names = bound.query.output_names;
    result->rows = result->column_names.count > 0 ? rows : NULL;
    return NULL;
}

static Error *run_definition(const Execution *execution, const Statement *statement)
{
    Execution own = *execution; /* whose transaction may be replaced */
    return definition_run(&own, statement);
}

static Error *run_analyze(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    TRY(execution_check_writable(execution));
    TRY(execution_bind(execution, statement, &bound));
    execution->result->warning = bound.warning;
    return analyze_tables(execution, bound.tables);
}

static const struct {
    const char *tag;
    Access access;
    Error *(*run)(const Execution *execution, const Statement *statement);
} kinds[] = {
    [STATEMENT_SELECT] = {"SELECT", ACCESS_READ, run_query},
    [STATEMENT_INSERT] = {"INSERT", ACCESS_WRITE, run_write},
    [STATEMENT_UPDATE] = {"UPDATE", ACCESS_WRITE, run_write},
    [STATEMENT_DELETE] = {"DELETE", ACCESS_WRITE, run_write},
    [STATEMENT_BEGIN] = {"BEGIN", ACCESS_NONE, block_run_begin},
    [STATEMENT_START_TRANSACTION] = {"START TRANSACTION", ACCESS_NONE, block_run_begin},
    [STATEMENT_COMMIT] = {"COMMIT", ACCESS_ENDING, block_run_end},
    [STATEMENT_ROLLBACK] = {"ROLLBACK", ACCESS_ENDING, block_run_end},
    [STATEMENT_SET_TRANSACTION] = {"SET", ACCESS_NONE, block_run_set_transaction},
    [STATEMENT_SET_CHARACTERISTICS] = {"SET", ACCESS_NONE, block_run_set_characteristics},
    [STATEMENT_SET] = {"SET", ACCESS_NONE, block_run_set},
    [STATEMENT_DDL] = {NULL, ACCESS_WRITE, run_definition},
    [STATEMENT_ANALYZE] = {"ANALYZE", ACCESS_WRITE, run_analyze},
};

static Error *run_statement(Execution *execution, void *context)
{
    const Statement *statement = context;
    return kinds[statement->kind].run(execution, statement);
}

Command statement_command(const Statement *statement)
{
    ASSERT(statement->kind < COUNT_OF(kinds) && kinds[statement->kind].run);
    const char *tag = statement->ddl ? statement->ddl->tag : kinds[statement->kind].tag;
    return (Command){tag, kinds[statement->kind].access, run_statement, (void *)statement};
}
