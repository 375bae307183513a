/* CREATE TABLE and CREATE INDEX: from definitions to descriptors. */
#include <string.h>

#include "sql/bind/index_name.h"
#include "sql/bind/scope.h"
#include "sql/bind/tables.h"

static const char hidden_key_name[] = "rowid";

typedef LIST(IndexDefinition) IndexDefinitionList;

static Error *report_duplicate(const Binder *binder, const char *name)
{
    return error_new(binder->arena, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists",
                     name);
}

static Error *check_index_count(const Binder *binder, size_t count)
{
    if (count <= MAX_TABLE_INDEXES)
        return NULL;
    return error_new(binder->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "tables can have at most %d indexes", MAX_TABLE_INDEXES);
}

static Error *find_keys(const Binder *binder, const TableDescriptor *table,
                        const IndexDefinition *definition, Ordering *keys)
{
    if (definition->columns.count > MAX_INDEX_COLUMNS)
        return error_new(binder->arena, SQLSTATE_TOO_MANY_COLUMNS,
                         "cannot use more than %d columns in an index", MAX_INDEX_COLUMNS);
    EACH(key, definition->columns) {
        const ColumnDescriptor *column = table_find_column(table, bytes_of_text(key->name));
        if (!column && is_system_column(key->name))
            return error_unsupported(binder->arena, "index creation on system columns");
        if (!column)
            return error_new(binder->arena, SQLSTATE_UNDEFINED_COLUMN,
                             "column \"%s\" does not exist", key->name);
        ordering_add_key(binder->arena, keys,
                         (SortKey){(uint32_t)(column - table->columns.items),
                                   key->direction.descending, key->direction.nulls_first});
    }
    return NULL;
}

static Error *name_index(const Binder *binder, const TableDescriptor *table,
                         const IndexDefinition *definition, IndexDescriptor *index)
{
    if (definition->name) {
        bool is_taken = false;
        index->name = definition->name;
        TRY(name_is_taken(binder, table, index->name, &is_taken));
        return is_taken ? report_duplicate(binder, index->name) : NULL;
    }
    if (definition->is_primary)
        return choose_index_name(binder, table, (TextList){0}, "pkey", &index->name);
    TextList columns = {0};
    EACH(key, definition->columns)
        APPEND(binder->arena, &columns, key->name);
    return choose_index_name(binder, table, columns, index->is_constraint ? "key" : "idx",
                             &index->name);
}

static Error *append_index(const Binder *binder, TableDescriptor *table, IndexDescriptor index)
{
    index.id = table->next_index_id++;
    APPEND(binder->arena, &table->indexes, index);
    return check_index_count(binder, table->indexes.count);
}

static Error *add_index(const Binder *binder, TableDescriptor *table,
                        const IndexDefinition *definition, bool is_constraint)
{
    IndexDescriptor index = {.is_unique = definition->is_unique, .is_constraint = is_constraint};
    TRY(find_keys(binder, table, definition, &index.keys));
    TRY(name_index(binder, table, definition, &index));
    if (definition->is_primary)
        EACH(key, index.keys)
            table->columns.items[key->column].not_null = true;
    return append_index(binder, table, index);
}

static Error *add_hidden_key(const Binder *binder, TableDescriptor *table)
{
    IndexDescriptor index = {.is_unique = true, .is_constraint = true};
    APPEND(binder->arena, &index.keys, {.column = (uint32_t)table->columns.count});
    APPEND(binder->arena, &table->columns,
           {.name = hidden_key_name,
            .type = type_of(TYPE_BIGINT),
            .not_null = true,
            .is_hidden = true});
    TRY(choose_index_name(binder, table, (TextList){0}, hidden_key_name, &index.name));
    return append_index(binder, table, index);
}

static Error *add_columns(const Binder *binder, const Statement *statement, TableDescriptor *table)
{
    if (statement->columns.count > MAX_TABLE_COLUMNS)
        return error_new(binder->arena, SQLSTATE_TOO_MANY_COLUMNS,
                         "tables can have at most %d columns", MAX_TABLE_COLUMNS);
    EACH(column, statement->columns) {
        if (table_find_column(table, bytes_of_text(column->name)))
            return error_new(binder->arena, SQLSTATE_DUPLICATE_COLUMN,
                             "column \"%s\" specified more than once", column->name);
        if (is_system_column(column->name))
            return error_new(binder->arena, SQLSTATE_DUPLICATE_COLUMN,
                             "column name \"%s\" conflicts with a system column name",
                             column->name);
        APPEND(binder->arena, &table->columns,
               {.name = column->name, .type = column->type, .not_null = column->not_null});
    }
    return NULL;
}

static Error *check_constraint(const Binder *binder, const TableDescriptor *table,
                               const IndexDefinition *constraint)
{
    Map seen = {.arena = binder->arena};
    EACH(key, constraint->columns) {
        Bytes name = bytes_of_text(key->name);
        if (!table_find_column(table, name))
            return FAIL_AT(binder, constraint->position, SQLSTATE_UNDEFINED_COLUMN,
                           "column \"%s\" named in key does not exist", key->name);
        if (map_get(&seen, name))
            return FAIL_AT(binder, constraint->position, SQLSTATE_DUPLICATE_COLUMN,
                           "column \"%s\" appears twice in %s constraint", key->name,
                           constraint->is_primary ? "primary key" : "unique");
        map_put(&seen, name, key);
    }
    return NULL;
}

static bool have_same_columns(const IndexDefinition *left, const IndexDefinition *right)
{
    if (left->columns.count != right->columns.count)
        return false;
    for (size_t i = 0; i < left->columns.count; i++)
        if (strcmp(left->columns.items[i].name, right->columns.items[i].name) != 0)
            return false;
    return true;
}

/* A constraint that repeats an earlier one adds nothing but, if that had none, its name. */
static void add_unless_redundant(Arena *arena, IndexDefinitionList *list,
                                 const IndexDefinition *constraint)
{
    EACH(earlier, *list) {
        if (have_same_columns(earlier, constraint)) {
            earlier->name = earlier->name ? earlier->name : constraint->name;
            return;
        }
    }
    APPEND(arena, list, *constraint);
}

/* The constraints that need an index, with the primary key first. */
static Error *gather_constraints(const Binder *binder, const Statement *statement,
                                 const TableDescriptor *table, IndexDefinitionList *constraints)
{
    TRY(check_index_count(binder, statement->indexes.count));
    EACH(constraint, statement->indexes) {
        if (constraint->is_primary && constraints->count > 0)
            return FAIL_AT(binder, constraint->position, SQLSTATE_INVALID_TABLE_DEFINITION,
                           "multiple primary keys for table \"%s\" are not allowed", table->name);
        TRY(check_constraint(binder, table, constraint));
        if (constraint->is_primary)
            APPEND(binder->arena, constraints, *constraint);
    }
    EACH(constraint, statement->indexes)
        add_unless_redundant(binder->arena, constraints, constraint);
    return NULL;
}

/* BIND-24 */
Error *bind_create_table(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    TableLookup existing = {0};
    TRY(look_up_table(binder, statement->table, &existing));
    if (!existing.schema_exists)
        return error_at(statement->table.position, report_missing_schema(binder, statement->table));
    bound->kind = existing.table ? BOUND_NOTHING : BOUND_CREATE_TABLE;
    if (existing.table && statement->is_conditional)
        return NULL;

    TableDescriptor *table = NEW(binder->arena, TableDescriptor);
    *table = (TableDescriptor){.name = statement->table.name, .next_index_id = 1};
    IndexDefinitionList constraints = {0};
    TRY(add_columns(binder, statement, table));
    TRY(gather_constraints(binder, statement, table, &constraints));
    if (existing.table)
        return report_duplicate(binder, table->name);

    if (constraints.count == 0 || !constraints.items[0].is_primary)
        TRY(add_hidden_key(binder, table));
    EACH(constraint, constraints)
        TRY(add_index(binder, table, constraint, true));
    APPEND(binder->arena, &bound->tables, table);
    return NULL;
}

/* BIND-26 */
Error *bind_create_index(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    TableLookup lookup = {0};
    TRY(require_table_or_index(binder, statement->table, &lookup));
    if (lookup.is_index)
        return error_new(binder->arena, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is an index",
                         statement->table.name);

    TableDescriptor *table = table_copy(binder->arena, lookup.table);
    Error *error = add_index(binder, table, &statement->indexes.items[0], false);
    if (statement->is_conditional && error_is(error, SQLSTATE_DUPLICATE_TABLE)) {
        bound->kind = BOUND_NOTHING;
        return NULL;
    }
    bound->kind = BOUND_CREATE_INDEX;
    APPEND(binder->arena, &bound->tables, table);
    return error;
}
