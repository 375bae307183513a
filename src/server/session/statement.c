#include "server/session/statement.h"

#include "server/catalog/schema_change.h"
#include "server/session/analyze.h"
#include "server/session/block.h"

static Error *run_query(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    TRY(execution_bind(execution, statement, &bound));
    execution->result->column_names = bound.query.output_names;
    return execution_run_query(execution, &bound.query, &execution->result->rows);
}

static Error *run_write(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    const Batch *rows = NULL;
    TRY(execution_bind(execution, statement, &bound));
    TRY(execution_check_writable(execution));
    TRY(execution_run_query(execution, &bound.query, &rows));
    StatementResult *result = execution->result;
    result->written_table_id = bound.write->table->id;
    result->rows_written = rows->row_count;
    result->column_names = bound.query.output_names;
    result->rows = result->column_names.count > 0 ? rows : NULL;
    return NULL;
}

static Error *run_drop_tables(const Execution *execution, TableList tables)
{
    EACH(table, tables)
        TRY(schema_drop_table(execution->transaction, execution->arena, *table));
    return NULL;
}

static Error *run_definition(const Execution *execution, const Statement *statement)
{
    BoundStatement bound;
    TRY(execution_check_writable(execution));
    TRY(execution_bind(execution, statement, &bound));
    switch (bound.kind) {
    case BOUND_CREATE_TABLE:
        return schema_create_table(execution->transaction, execution->arena, bound.tables.items[0]);
    case BOUND_CREATE_INDEX:
        execution->result->written_table_id = bound.tables.items[0]->id;
        return schema_create_index(execution->transaction, execution->arena, bound.tables.items[0]);
    case BOUND_DROP_TABLE:
        return run_drop_tables(execution, bound.tables);
    case BOUND_ANALYZE:
        return analyze_tables(execution, bound.tables);
    default:
        ASSERT(bound.kind == BOUND_NOTHING);
        return NULL;
    }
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
    [STATEMENT_CREATE_TABLE] = {"CREATE TABLE", ACCESS_WRITE, run_definition},
    [STATEMENT_CREATE_INDEX] = {"CREATE INDEX", ACCESS_WRITE, run_definition},
    [STATEMENT_DROP_TABLE] = {"DROP TABLE", ACCESS_WRITE, run_definition},
    [STATEMENT_ANALYZE] = {"ANALYZE", ACCESS_WRITE, run_definition},
};

static Error *run_statement(Execution *execution, void *context)
{
    const Statement *statement = context;
    return kinds[statement->kind].run(execution, statement);
}

Command statement_command(const Statement *statement)
{
    ASSERT(statement->kind < COUNT_OF(kinds) && kinds[statement->kind].run);
    return (Command){kinds[statement->kind].tag, kinds[statement->kind].access, run_statement,
                     (void *)statement};
}
