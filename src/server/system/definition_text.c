/* SYSTEM-12 */
#include "server/system/definition_text.h"

#include "server/system/expression_text.h"
#include "sql/bind/relation_name.h"
#include "sql/parse/parse.h"

bool class_is_visible(const Inventory *inventory, const Class *class)
{
    EACH(schema, inventory->path) {
        const Class *found = inventory_class_named(inventory, (*schema)->id, class->name);
        if (found)
            return found == class;
    }
    return false;
}

void class_name_text(Buffer *out, const Inventory *inventory, const Class *class,
                     bool is_always_qualified)
{
    bool is_own_temporary = class->schema->id == inventory->lookup->identity->temporary_schema;
    if (is_always_qualified || !class_is_visible(inventory, class))
        qualifier_format(out, is_own_temporary ? "pg_temp" : class->schema->name);
    identifier_format(out, class->name);
}

const char *column_expression_text(const Inventory *inventory, const Class *table,
                                   uint32_t position, bool is_pretty)
{
    const ColumnDescriptor *column = &table->object->table->columns.items[position];
    const Expr *expr = column_expression(column);

    /* A generator is stored with the cast to its column's type, which goes without saying. */
    if (column->generator && expr->kind == EXPR_CAST && !expr->clips &&
        cast_context(expr->arguments.items[0]->type.id, expr->type.id) <= CAST_ASSIGNMENT)
        expr = expr->arguments.items[0];
    Buffer text = {.arena = inventory->arena};
    expression_text(&text, inventory, table, expr, is_pretty);
    return buffer_text(&text);
}

const char *index_text(const Inventory *inventory, const Class *index, bool is_pretty)
{
    const TableDescriptor *table = index->object->table;
    Buffer text = {.arena = inventory->arena};
    buffer_format(&text, "CREATE %sINDEX ", index->index->is_unique ? "UNIQUE " : "");
    identifier_format(&text, index->name);
    buffer_append_text(&text, " ON ");
    class_name_text(&text, inventory, inventory_class(inventory, oid_of(table->id)), !is_pretty);
    buffer_append_text(&text, " USING btree (");
    EACH(key, index->index->keys) {
        buffer_append_text(&text, key == index->index->keys.items ? "" : ", ");
        identifier_format(&text, table->columns.items[key->column].name);
        buffer_append_text(&text, key->descending ? " DESC" : "");
        if (key->nulls_first != key->descending)
            buffer_append_text(&text, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
    buffer_append_text(&text, index->index->nulls_not_distinct ? ") NULLS NOT DISTINCT" : ")");
    return buffer_text(&text);
}

static void print_columns(Buffer *out, const Class *table, IndexList positions)
{
    buffer_append_text(out, "(");
    EACH(position, positions) {
        buffer_append_text(out, position == positions.items ? "" : ", ");
        identifier_format(out, table->object->table->columns.items[*position].name);
    }
    buffer_append_text(out, ")");
}

static void print_foreign_key(Buffer *out, const Inventory *inventory, const TableConstraint *key)
{
    const Constraint *definition = key->definition;
    buffer_append_text(out, "FOREIGN KEY ");
    print_columns(out, key->table, key->columns);
    buffer_append_text(out, " REFERENCES ");
    class_name_text(out, inventory, key->referenced, false);
    print_columns(out, key->referenced, key->referenced_columns);
    buffer_append_text(out, definition->matches_full ? " MATCH FULL" : "");
    if (definition->on_update != KEY_NO_ACTION)
        buffer_format(out, " ON UPDATE %s", key_action_keywords(definition->on_update));
    if (definition->on_delete != KEY_NO_ACTION)
        buffer_format(out, " ON DELETE %s", key_action_keywords(definition->on_delete));
    IndexList cleared = constraint_cleared_columns(out->arena, key);
    if (cleared.count > 0) {
        buffer_append_text(out, " ");
        print_columns(out, key->table, cleared);
    }
    buffer_append_text(out, definition->deferral != NOT_DEFERRABLE ? " DEFERRABLE" : "");
    buffer_append_text(out,
                       definition->deferral == INITIALLY_DEFERRED ? " INITIALLY DEFERRED" : "");
}

const char *constraint_text(const Inventory *inventory, const TableConstraint *constraint,
                            bool is_pretty)
{
    const Constraint *definition = constraint->definition;
    Buffer text = {.arena = inventory->arena};
    if (!definition) {
        buffer_append_text(&text,
                           class_is_primary_index(constraint->index) ? "PRIMARY KEY " : "UNIQUE ");
        if (constraint->index->index->nulls_not_distinct)
            buffer_append_text(&text, "NULLS NOT DISTINCT ");
        print_columns(&text, constraint->table, constraint->columns);
    } else if (definition->kind == CONSTRAINT_CHECK) {
        buffer_append_text(&text, "CHECK (");
        expression_text(&text, inventory, constraint->table, definition->condition, is_pretty);
        buffer_append_text(&text, ")");
    } else {
        print_foreign_key(&text, inventory, constraint);
    }
    buffer_append_text(&text, definition && !definition->is_valid ? " NOT VALID" : "");
    return buffer_text(&text);
}

const char *view_text(const Inventory *inventory, const Class *class)
{
    const char *query = class->object->view.query;
    return class->kind == OBJECT_VIEW && query ? arena_format(inventory->arena, " %s;", query)
                                               : NULL;
}
