#include "server/session/describe.h"

#include <string.h>

#include "server/session/phases.h"
#include "server/session/portal_set.h"
#include "server/session/query.h"
#include "server/session/set.h"

bool description_needs_catalog(const Statement *statement)
{
    if (statement->kind == STATEMENT_DDL)
        return statement_takes_parameters(statement) &&
               memchr(statement->text.data, '$', statement->text.size);
    return statement_takes_parameters(statement);
}

static Error *bind_once(const Execution *execution, const Statement *statement,
                        Parameters *parameters, BoundStatement *bound)
{
    execution_start_phase(execution, "bind");
    return bind_statement(&execution->evaluation, execution_lookup(execution),
                          (BindInputs){parameters, setting_access(execution, false)}, statement,
                          bound);
}

static size_t count_known(TypeIdList types)
{
    size_t count = 0;
    EACH(type, types)
        count += *type != TYPE_UNKNOWN;
    return count;
}

/* PREPARE-1 */
Error *describe_by_binding(const Execution *execution, const Statement *statement,
                           Prepared *prepared)
{
    Parameters parameters = {.types = LIST_COPY(execution->arena, prepared->parameter_types)};
    BoundStatement bound;
    if (statement->kind == STATEMENT_DECLARE) {
        TRY(bind_once(execution, statement->inner, &parameters, &bound));
        prepared->parameter_types = parameters.types;
        return NULL;
    }
    TRY(bind_once(execution, statement, &parameters, &bound));

    /* The columns are those of an execution, which knows every type from the start. */
    if (parameters.types.count > count_known(prepared->parameter_types) &&
        bound.query.output_names.count > 0)
        TRY(bind_once(execution, statement, &parameters, &bound));
    prepared->parameter_types = parameters.types;
    if (statement_is_plannable(statement))
        prepared->columns = query_columns(execution->arena, &bound.query);
    return NULL;
}

static ColumnInfoList columns_of_text(Arena *arena, TextList names)
{
    ColumnInfoList columns = {0};
    EACH(name, names)
        APPEND(arena, &columns, {.name = *name, .type = type_of(TYPE_TEXT)});
    return columns;
}

static bool describe_cursor(const Portal *cursor, ColumnInfoList *columns)
{
    if (cursor)
        *columns = cursor->rows ? row_stream_columns(cursor->rows) : cursor->prepared->columns;
    return cursor != NULL;
}

/* PORTAL-6 */
bool describe_rows(const Session *session, Arena *arena, const Prepared *prepared,
                   ColumnInfoList *columns)
{
    Runtime *runtime = session->services->runtime;
    const Statement *statement = prepared_statement(runtime, prepared);
    if (statement && statement->kind == STATEMENT_EXECUTE) {
        prepared = prepared_find(session->prepared, statement->name);
        statement = prepared ? prepared_statement(runtime, prepared) : NULL;
    }
    *columns = (ColumnInfoList){0};
    if (!statement)
        return false;
    if (statement->kind == STATEMENT_FETCH)
        return describe_cursor(portal_find(session, statement->name), columns);
    if (statement->kind == STATEMENT_SHOW)
        *columns = columns_of_text(arena, show_column_names(arena, statement));
    else if (statement->kind == STATEMENT_EXPLAIN)
        *columns =
            columns_of_text(arena, (TextList){.items = &(const char *){"QUERY PLAN"}, .count = 1});
    else
        *columns = prepared->columns;
    return columns->count > 0 || statement->kind == STATEMENT_SELECT;
}
