#include "sql/bind/tables.h"

#include <string.h>

/* BIND-9 */
Error *look_up_table(const Binder *binder, TableName name, TableLookup *lookup)
{
    if (name.schema && is_among_words(name.schema, "information_schema pg_catalog pg_temp"))
        return error_at(name.position,
                        error_unsupported(binder->arena, "schema \"%s\"", name.schema));
    *lookup = (TableLookup){.schema_exists = !name.schema || strcmp(name.schema, "public") == 0};
    if (!lookup->schema_exists)
        return NULL;
    const Resolver *resolver = binder->resolver;
    TRY(resolver->find(resolver->context, binder->arena, name.name, &lookup->table));
    lookup->is_index = lookup->table && strcmp(lookup->table->name, name.name) != 0;
    return NULL;
}

static Error *report_missing_table(const Binder *binder, TableName name)
{
    if (!name.schema && bytes_start_with(bytes_of_text(name.name), bytes_of_text("pg_")))
        return error_unsupported(binder->arena, "system catalog \"%s\"", name.name);
    return error_new(binder->arena, SQLSTATE_UNDEFINED_TABLE, "relation \"%s%s%s\" does not exist",
                     name.schema ? name.schema : "", name.schema ? "." : "", name.name);
}

Error *report_missing_schema(const Binder *binder, TableName name)
{
    return error_new(binder->arena, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist",
                     name.schema);
}

Error *require_table(const Binder *binder, TableName name, const TableDescriptor **table)
{
    TableLookup lookup = {0};
    TRY(look_up_table(binder, name, &lookup));
    if (!lookup.table)
        return error_at(name.position, report_missing_table(binder, name));
    if (lookup.is_index)
        return FAIL_AT(binder, name.position, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is an index",
                       name.name);
    *table = lookup.table;
    return NULL;
}

Error *require_table_or_index(const Binder *binder, TableName name, TableLookup *lookup)
{
    TRY(look_up_table(binder, name, lookup));
    if (!lookup->schema_exists)
        return report_missing_schema(binder, name);
    return lookup->table ? NULL : report_missing_table(binder, name);
}

static void add_table_once(const Binder *binder, Map *added, const TableDescriptor *table,
                           BoundStatement *bound)
{
    MapEntry *entry = map_entry(added, bytes_of_text(table->name));
    if (!entry->value)
        APPEND(binder->arena, &bound->tables, table);
    entry->value = (void *)table;
}

/* BIND-27 */
Error *bind_drop_table(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Map added = {.arena = binder->arena};
    EACH(name, statement->tables) {
        TableLookup lookup = {0};
        TRY(look_up_table(binder, *name, &lookup));
        if (lookup.is_index)
            return error_new(binder->arena, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a table",
                             name->name);
        if (lookup.table)
            add_table_once(binder, &added, lookup.table, bound);
        else if (!statement->is_conditional && !lookup.schema_exists)
            return report_missing_schema(binder, *name);
        else if (!statement->is_conditional)
            return error_new(binder->arena, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist",
                             name->name);
    }
    bound->kind = bound->tables.count > 0 ? BOUND_DROP_TABLE : BOUND_NOTHING;
    return NULL;
}

/* BIND-28. As in PostgreSQL, an index is passed over. */
Error *bind_analyze(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Map added = {.arena = binder->arena};
    EACH(name, statement->tables) {
        TableLookup lookup = {0};
        TRY(require_table_or_index(binder, *name, &lookup));
        ASSERT(lookup.table);
        if (!lookup.is_index)
            add_table_once(binder, &added, lookup.table, bound);
    }
    bool is_left_empty = statement->tables.count > 0 && bound->tables.count == 0;
    bound->kind = is_left_empty ? BOUND_NOTHING : BOUND_ANALYZE;
    return NULL;
}
