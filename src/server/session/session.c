#include "server/session/session.h"

#include <strings.h>

#include "server/catalog/schema_change.h"
#include "server/session/analyze.h"

Session *session_open(const Services *services)
{
    Arena *arena = arena_create(runtime_heap(services->runtime));
    Session *session = NEW(arena, Session);
    *session = (Session){
        .services = services,
        .arena = arena,
        .default_distribution = DISTRIBUTION_AUTO,
    };
    return session;
}

void session_close(Session *session)
{
    arena_destroy(session->arena);
}

void session_set_default_distribution(Session *session, DistributionMode mode)
{
    session->default_distribution = mode;
}

/* SESSION-3 */
static Error *run_set(const Execution *execution, const char *setting, const char *value)
{
    Session *session = execution->session;
    if (strcasecmp(setting, "distsql") != 0)
        return error_unsupported(execution->arena, "the setting \"%s\"", setting);
    if (!value) {
        session->has_chosen_distribution = false;
        return NULL;
    }
    for (DistributionMode mode = 0; mode < DISTRIBUTION_MODE_COUNT; mode++) {
        if (strcasecmp(value, distribution_mode_name(mode)) == 0) {
            session->chosen_distribution = mode;
            session->has_chosen_distribution = true;
            return NULL;
        }
    }
    return error_new(
        execution->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
        "invalid value for parameter \"distsql\": \"%s\" (use off, auto, on or always)", value);
}

static Error *run_query(const Execution *execution, const BoundQuery *query,
                        StatementResult *result)
{
    QueryOutcome outcome = {0};
    Error *error = execution_run_query(execution, query, &outcome);
    result->was_distributed = outcome.was_distributed;
    result->rows = error ? NULL : outcome.rows;
    result->column_names = query->output_names;
    return error;
}

static Error *run_insert(const Execution *execution, const BoundQuery *query,
                         StatementResult *result)
{
    QueryOutcome outcome = {0};
    TRY(execution_run_query(execution, query, &outcome));
    result->written_table_id = query->relation->table->id;
    result->rows_written = (uint64_t)outcome.rows->columns[0].integers[0];
    return NULL;
}

static Error *run_drop_tables(const Execution *execution, TableList tables)
{
    EACH(table, tables)
        TRY(schema_drop_table(execution->transaction, execution->arena, *table));
    return NULL;
}

static Error *run_statement(Execution *execution, const Statement *statement,
                            StatementResult *result)
{
    BoundStatement bound;
    TRY(execution_bind(execution, statement, &bound));
    switch (bound.kind) {
    case BOUND_QUERY:
        return run_query(execution, &bound.query, result);
    case BOUND_INSERT:
        return run_insert(execution, &bound.query, result);
    case BOUND_CREATE_TABLE:
        return schema_create_table(execution->transaction, execution->arena, bound.tables.items[0]);
    case BOUND_CREATE_INDEX:
        result->written_table_id = bound.tables.items[0]->id;
        return schema_create_index(execution->transaction, execution->arena, bound.tables.items[0]);
    case BOUND_DROP_TABLE:
        return run_drop_tables(execution, bound.tables);
    case BOUND_ANALYZE:
        return analyze_tables(execution, bound.tables);
    case BOUND_SET:
        return run_set(execution, bound.setting, bound.value);
    case BOUND_NOTHING:
        return NULL;
    }
    UNREACHABLE();
}

Error *session_execute(Session *session, Arena *arena, const char *sql, StatementResult *result)
{
    const Statement *statement = NULL;
    Execution execution;
    *result = (StatementResult){0};
    TRY(execution_parse(session, arena, sql, &statement));
    if (!statement)
        return NULL;
    TRY(execution_begin(session, arena, &execution));
    return execution_end(&execution, run_statement(&execution, statement, result));
}
