#include "server/session/vacuum.h"

#include "kv/txn/collection.h"
#include "server/session/analyze.h"
#include "server/session/phases.h"
#include "sql/catalog/keys.h"

/* BULK-2 */
Error *vacuum_run(const Execution *execution, const Statement *statement)
{
    Arena *arena = execution->arena;
    if (!execution->is_alone)
        return error_new(arena, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                         "VACUUM cannot run inside a transaction block");
    if (statement->analyzes)
        TRY(execution_check_writable(execution));
    BoundStatement bound;
    TRY(execution_bind(execution, statement, &bound));
    execution->result->warning = bound.warning;
    EACH(table, bound.tables)
        TRY(kv_collect(execution->services->kv, arena, table_span(arena, (*table)->table)));
    return statement->analyzes ? analyze_tables(execution, bound.tables) : NULL;
}
