/* session_load: rows of text into a table, in one transaction. */
#include <string.h>

#include "server/session/command.h"
#include "server/session/definition.h"
#include "server/session/loader.h"
#include "sql/catalog/privileges.h"

typedef struct Loading {
    const Execution *execution;
    const Load *load;
    RowFeed feed;
} Loading;

/* A header cannot quote a name as SQL does, so where none is spelled exactly any case will do. */
static const ColumnDescriptor *find_column(const TableDescriptor *table, const char *name)
{
    const ColumnDescriptor *column = table_find_column(table, bytes_of_text(name));
    for (size_t i = 0; !column && i < table_visible_column_count(table); i++) {
        if (strcasecmp(table->columns.items[i].name, name) == 0)
            column = &table->columns.items[i];
    }
    return column;
}

static Error *find_target(Loading *loading, Bytes name)
{
    Arena *arena = loading->execution->arena;
    const ColumnDescriptor *column = find_column(loading->feed.table, bytes_to_text(arena, name));
    if (!column)
        return error_new(arena, SQLSTATE_UNDEFINED_COLUMN,
                         "column \"%.*s\" of relation \"%s\" does not exist", BYTES_ARGUMENTS(name),
                         loading->feed.table->name);
    if (column->generator)
        return error_new(arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                         "column \"%s\" is a generated column", column->name);
    uint32_t position = (uint32_t)(column - loading->feed.table->columns.items);
    EACH(target, loading->feed.targets) {
        if (*target == position)
            return error_new(arena, SQLSTATE_DUPLICATE_COLUMN,
                             "column \"%s\" specified more than once", column->name);
    }
    APPEND(arena, &loading->feed.targets, position);
    return NULL;
}

static Error *find_table(Loading *loading)
{
    const Execution *execution = loading->execution;
    const char *name = loading->load->table;
    FoundRelation found = {0};
    TRY(execution_find(execution, name, &found));
    if (!found.object || found.kind != OBJECT_TABLE)
        return error_new(execution->arena, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist",
                         name);
    Lookup *lookup = execution_lookup(execution);
    bool has_changed = false;
    TRY(check_privileges(lookup, lookup->identity->role, found.object, PRIVILEGE_INSERT));
    if (found.object->persistence != PERSISTENCE_TEMPORARY)
        TRY(execution_check_writable(execution));
    TRY(definition_admit_writer(execution, found.object, &has_changed));
    if (has_changed)
        TRY(execution_find(execution, name, &found));
    loading->feed.table = found.object->table;
    return NULL;
}

static Error *read_row(void *context, Arena *arena, Value *values, RowOrigin *origin)
{
    const Loading *loading = context;
    const EvaluationContext *evaluation = &loading->execution->evaluation;
    IndexList targets = loading->feed.targets;
    BytesList fields = {0};
    size_t line = 0;
    TRY(loading->load->read(loading->load->context, arena, &fields, &line));
    if (fields.count == 0)
        return NULL;
    if (fields.count != targets.count)
        return error_new(arena, SQLSTATE_BAD_COPY_FILE_FORMAT, "line %zu: %zu fields, expected %zu",
                         line, fields.count, targets.count);

    origin->line = line;
    for (size_t i = 0; i < fields.count; i++) {
        const ColumnDescriptor *column = &loading->feed.table->columns.items[targets.items[i]];
        values[i] = NULL_VALUE;
        if (!fields.items[i].data)
            continue;
        origin->size += fields.items[i].size;
        const Error *error =
            value_input(arena, &evaluation->conventions, evaluation->transaction_start,
                        column->type, fields.items[i], &values[i]);
        if (error)
            return error_new(arena, error->sqlstate, "line %zu, column %s: %s", line, column->name,
                             error->message);
    }
    return NULL;
}

static Error *locate_row(void *context, Arena *arena, Error *error, const RowOrigin *origin)
{
    (void)context;
    return error_new(arena, error->sqlstate, "line %zu: %s", origin->line, error->message);
}

/* SESSION-4 */
static Error *load_rows(Execution *execution, void *load)
{
    Loading loading = {execution, load, {.read = read_row, .locate = locate_row}};
    loading.feed.context = &loading;
    TRY(find_table(&loading));
    ASSERT(loading.feed.table);
    EACH(column, loading.load->columns)
        TRY(find_target(&loading, *column));
    TypeIdList types = {0};
    EACH(target, loading.feed.targets)
        APPEND(execution->arena, &types, loading.feed.table->columns.items[*target].type.id);
    if (loading.load->describe)
        loading.load->describe(loading.load->context, types);
    return loader_run(execution, &loading.feed);
}

Error *session_load(Session *session, Arena *arena, const Load *load, StatementResult *result)
{
    return command_run_one(session, arena,
                           (Command){"COPY", ACCESS_WRITE, load_rows, .context = (void *)load},
                           result);
}
