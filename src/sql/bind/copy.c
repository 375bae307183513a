/* COPY's table, columns and privileges (COPY-4, COPY-5). */
#include "sql/bind/copy.h"

#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/relation_name.h"
#include "sql/bind/table_edit.h"
#include "sql/bind/tables.h"
#include "sql/parse/copy.h"

static Error *find_table(Binder *binder, const Statement *statement, const Object **table)
{
    TRY(require_readable(binder->lookup, statement->table, table));
    if ((*table)->kind == OBJECT_TABLE)
        return NULL;
    return error_new(binder->arena, SQLSTATE_WRONG_OBJECT_TYPE, "cannot copy %s %s \"%s\"",
                     statement->copy->is_from ? "to" : "from",
                     (*table)->kind == OBJECT_SEQUENCE ? "sequence" : "view", (*table)->name);
}

/* `count` if it is absent. */
static size_t position_among(TextList names, const char *name)
{
    size_t position = 0;
    while (position < names.count && strcmp(names.items[position], name) != 0)
        position++;
    return position;
}

static Error *check_in_table(Arena *arena, const TableDescriptor *table, const char *name)
{
    const ColumnDescriptor *column = table_find_column(table, bytes_of_text(name));
    if (!column)
        return error_new(arena, SQLSTATE_UNDEFINED_COLUMN,
                         "column \"%s\" of relation \"%s\" does not exist", name, table->name);
    if (column->generator)
        return error_new(arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                         "column \"%s\" is a generated column", name);
    return NULL;
}

/* Each of `names` must be one of `copied`, once. `table` is NULL if a query is copied. */
static Error *check_columns(Arena *arena, const TableDescriptor *table, TextList copied,
                            const char *option, TextList names)
{
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        bool is_copied = position_among(copied, name) < copied.count;
        if (table)
            TRY(check_in_table(arena, table, name));
        else if (!is_copied)
            return error_new(arena, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist",
                             name);
        if (position_among(names, name) < i)
            return error_new(arena, SQLSTATE_DUPLICATE_COLUMN,
                             "column \"%s\" specified more than once", name);
        if (!is_copied)
            return error_new(arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                             "%s column \"%s\" not referenced by COPY", option, name);
    }
    return NULL;
}

static Error *find_columns(Arena *arena, const Statement *statement, const TableDescriptor *table,
                           TextList *names)
{
    EACH(name, statement->insert_columns)
        APPEND(arena, names, name->text);
    EACH(column, table->columns)
        if (statement->insert_columns.count == 0 && !column->is_hidden && !column->generator)
            APPEND(arena, names, column->name);
    const Copy *copy = statement->copy;
    TRY(check_columns(arena, table, *names, "", *names));
    TRY(check_columns(arena, table, *names, "FORCE_QUOTE", copy->force_quote));
    TRY(check_columns(arena, table, *names, "FORCE_NOT_NULL", copy->force_not_null));
    return check_columns(arena, table, *names, "FORCE_NULL", copy->force_null);
}

static Error *bind_filter(Binder *binder, const Syntax *where, BoundCopy *copy)
{
    const TableDescriptor *table = copy->table;
    Scope scope = scope_of_row(binder, table->name, columns_of_row(binder->arena, table));
    scope.lone_expression = "COPY FROM WHERE condition";
    TRY(bind_condition(&scope, "COPY FROM WHERE conditions", "WHERE", where, &copy->filter));
    Bitset read = expr_columns(binder->arena, copy->filter);
    EACH_BIT(position, read)
        if (table->columns.items[position].generator)
            return error_new(binder->arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                             "generated columns are not supported in COPY FROM WHERE conditions");
    return NULL;
}

static Error *bind_copy_from(Binder *binder, const Statement *statement, const Object *object,
                             TextList columns, BoundStatement *bound)
{
    TextList not_null = statement->copy->force_not_null;
    TextList null = statement->copy->force_null;
    BoundCopy *copy = NEW(binder->arena, BoundCopy);
    copy->table = object->table;
    EACH(name, columns)
        APPEND(binder->arena, &copy->fields,
               {table_find_column(copy->table, bytes_of_text(*name)),
                position_among(not_null, *name) < not_null.count,
                position_among(null, *name) < null.count});
    binder_require(binder, object, PRIVILEGE_INSERT);
    APPEND(binder->arena, &binder->targets, object);
    bound->kind = BOUND_NOTHING;
    bound->copy = copy;
    return statement->where ? bind_filter(binder, statement->where, copy) : NULL;
}

static const Statement *select_columns(Arena *arena, const Statement *statement, TextList columns)
{
    Select *select = NEW(arena, Select);
    EACH(name, columns) {
        Syntax column = {SYNTAX_COLUMN, .text = *name};
        APPEND(arena, &select->items, {.value = arena_copy(arena, &column, sizeof column)});
    }
    FromItem table = {FROM_TABLE, .table = statement->table};
    APPEND(arena, &select->from, arena_copy(arena, &table, sizeof table));
    Statement query = {STATEMENT_SELECT, statement->source, statement->text, .select = select};
    return arena_copy(arena, &query, sizeof query);
}

Error *bind_copy(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Scope scope = {.binder = binder};
    if (statement->inner) {
        TRY(bind_within_with(&scope, statement->inner, bound));
        return check_columns(binder->arena, NULL, bound->query.output_names, "FORCE_QUOTE",
                             statement->copy->force_quote);
    }
    const Object *table = NULL;
    TextList columns = {0};
    TRY(find_table(binder, statement, &table));
    TRY(find_columns(binder->arena, statement, table->table, &columns));
    if (statement->copy->is_from)
        return bind_copy_from(binder, statement, table, columns, bound);
    return bind_within_with(&scope, select_columns(binder->arena, statement, columns), bound);
}

IndexList copy_targets(Arena *arena, const BoundCopy *copy)
{
    IndexList targets = {0};
    EACH(field, copy->fields)
        APPEND(arena, &targets, (uint32_t)(field->column - copy->table->columns.items));
    return targets;
}
