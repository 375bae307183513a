/* session_load: rows of text into a table, in one transaction. */
#include <string.h>

#include "dist/exec/row_check.h"
#include "dist/exec/table_write.h"
#include "server/session/command.h"
#include "server/session/definition.h"
#include "server/session/foreign_keys.h"
#include "sql/catalog/privileges.h"
#include "sql/expr/evaluate.h"

enum {
    ROWS_PER_WRITE = 1024
};

typedef struct Loader {
    const Execution *execution;
    const Load *load;
    const TableDescriptor *table;
    IndexList targets; /* for each field, its column */
    TypeIdList types;  /* of the visible columns */
    ExprList defaults; /* for each of those; NULL if it has a field */
    Arena *scratch;    /* holds the batch, and an error until it is located */
    Batch *batch;
    size_t *lines; /* for each row of the batch */
    WriteLog *log;
} Loader;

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

static Error *find_target(Loader *loader, Bytes name)
{
    Arena *arena = loader->execution->arena;
    const ColumnDescriptor *column = find_column(loader->table, bytes_to_text(arena, name));
    if (!column)
        return error_new(arena, SQLSTATE_UNDEFINED_COLUMN,
                         "column \"%.*s\" of relation \"%s\" does not exist", BYTES_ARGUMENTS(name),
                         loader->table->name);
    if (column->generator)
        return error_new(arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                         "column \"%s\" is a generated column", column->name);
    uint32_t position = (uint32_t)(column - loader->table->columns.items);
    EACH(target, loader->targets) {
        if (*target == position)
            return error_new(arena, SQLSTATE_DUPLICATE_COLUMN,
                             "column \"%s\" specified more than once", column->name);
    }
    APPEND(arena, &loader->targets, position);
    loader->defaults.items[position] = NULL;
    return NULL;
}

static Error *find_table(Loader *loader)
{
    const Execution *execution = loader->execution;
    const char *name = loader->load->table;
    FoundRelation found = {0};
    TRY(execution_find(execution, name, &found));
    if (!found.object || found.kind != OBJECT_TABLE)
        return error_new(execution->arena, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist",
                         name);
    Lookup *lookup = execution_lookup(execution);
    bool has_changed = false;
    TRY(check_privileges(lookup, lookup->identity->role, found.object, PRIVILEGE_INSERT));
    TRY(execution_check_writable(execution));
    TRY(definition_admit_writer(execution, found.object, &has_changed));
    if (has_changed)
        TRY(execution_find(execution, name, &found));
    loader->table = found.object->table;
    return NULL;
}

static Error *find_targets(Loader *loader)
{
    Arena *arena = loader->execution->arena;
    for (size_t i = 0; i < table_visible_column_count(loader->table); i++) {
        const ColumnDescriptor *column = &loader->table->columns.items[i];
        APPEND(arena, &loader->types, column->type.id);
        APPEND(arena, &loader->defaults, column_default(arena, column));
    }
    EACH(column, loader->load->columns)
        TRY(find_target(loader, *column));
    return NULL;
}

static Error *convert_field(const Loader *loader, Type type, Bytes field, Value *value)
{
    const EvaluationContext *context = &loader->execution->evaluation;
    return value_input(loader->scratch, &context->conventions, context->transaction_start, type,
                       field, value);
}

static Error *add_row(Loader *loader, BytesList fields, size_t line)
{
    Arena *arena = loader->scratch;
    Batch *batch = loader->batch;
    if (fields.count != loader->targets.count)
        return error_new(arena, SQLSTATE_BAD_COPY_FILE_FORMAT, "line %zu: %zu fields, expected %zu",
                         line, fields.count, loader->targets.count);

    for (size_t i = 0; i < fields.count; i++) {
        const ColumnDescriptor *column = &loader->table->columns.items[loader->targets.items[i]];
        Value value = NULL_VALUE;
        const Error *error = fields.items[i].data
                                 ? convert_field(loader, column->type, fields.items[i], &value)
                                 : NULL;
        if (error)
            return error_new(arena, error->sqlstate, "line %zu, column %s: %s", line, column->name,
                             error->message);
        vector_set(&batch->columns[loader->targets.items[i]], batch->row_count, value);
    }
    loader->lines[batch->row_count++] = line;
    return NULL;
}

/* A batch that is not full is the last. */
static Error *read_batch(Loader *loader)
{
    arena_reset(loader->scratch);
    loader->batch = batch_create(loader->scratch, loader->types, ROWS_PER_WRITE);
    loader->batch->row_count = 0;
    while (loader->batch->row_count < ROWS_PER_WRITE) {
        BytesList fields = {0};
        size_t line = 0;
        TRY(loader->load->read(loader->load->context, loader->scratch, &fields, &line));
        if (fields.count == 0)
            break;
        TRY(add_row(loader, fields, line));
    }
    return NULL;
}

static Error *write_batch(const Loader *loader)
{
    Batch *batch = loader->batch;
    for (size_t i = 0; i < batch->column_count; i++) {
        if (loader->defaults.items[i])
            TRY(evaluate(
                &(Evaluator){.arena = loader->scratch, .context = &loader->execution->evaluation},
                loader->defaults.items[i], batch, &batch->columns[i]));
    }
    TRY(rows_generate(loader->scratch, loader->table, batch));
    size_t bad_row = SIZE_MAX;
    WriteContext context = {loader->execution->transaction, &loader->execution->evaluation,
                            loader->log};
    Error *error = table_insert(context, loader->scratch, loader->table, loader->batch, &bad_row);
    if (!error || bad_row == SIZE_MAX)
        return error;
    return error_new(loader->scratch, error->sqlstate, "line %zu: %s", loader->lines[bad_row],
                     error->message);
}

/* SESSION-4 */
static Error *load_rows(Execution *execution, void *load)
{
    Arena *arena = execution->arena;
    WriteLog log = {.arena = arena};
    Loader loader = {
        .execution = execution, .log = &log, .load = load, .scratch = arena_create_child(arena)};
    loader.lines = NEW_ARRAY(arena, size_t, ROWS_PER_WRITE);
    TRY(find_table(&loader));
    ASSERT(loader.table);
    TRY(find_targets(&loader));
    execution->is_unrepeatable = true;
    execution->result->written_table_id = loader.table->id;
    do {
        TRY(read_batch(&loader));
        if (loader.batch->row_count > 0)
            TRY(write_batch(&loader));
        execution->result->rows_written += loader.batch->row_count;
    } while (loader.batch->row_count == ROWS_PER_WRITE);
    return foreign_keys_enforce(execution, &log);
}

Error *session_load(Session *session, Arena *arena, const Load *load, StatementResult *result)
{
    return command_run_one(session, arena,
                           (Command){"COPY", ACCESS_WRITE, load_rows, .context = (void *)load},
                           result);
}
