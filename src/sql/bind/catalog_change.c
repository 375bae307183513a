#include "sql/bind/catalog_change.h"

#include "sql/parse/parse.h"

static void format_index(Buffer *out, const TableDescriptor *table, const IndexDescriptor *index)
{
    const char *kind = index->is_unique ? "unique index" : "index";
    buffer_format(out, "  %s %s", index == table_primary_index(table) ? "primary key" : kind,
                  index->name);
    EACH(key, index->keys) {
        buffer_format(out, "%s%s", key == index->keys.items ? " (" : ", ",
                      table->columns.items[key->column].name);
        direction_format(out, key->descending, key->nulls_first);
    }
    buffer_append_byte(out, ')');
}

static void name_old_column(const void *table, Buffer *out, uint32_t column)
{
    buffer_append_text(out, ((const TableDescriptor *)table)->columns.items[column].name);
}

static void format_column(Buffer *out, const CatalogChange *change, size_t position)
{
    const ColumnDescriptor *column = &object_columns(change->after).items[position];
    buffer_format(out, "  %s ", column->name);
    type_format(out, column->type);
    buffer_format(out, "%s%s", column->not_null ? " not null" : "",
                  column->is_hidden ? " hidden" : "");
    if (column->default_value) {
        buffer_append_text(out, " default ");
        expr_format(out, column->default_value, NULL, NULL);
    }
    if (change->before && change->values.count > 0 && change->values.items[position]) {
        buffer_append_text(out, " := ");
        expr_format(out, change->values.items[position], name_old_column, change->before->table);
    }
    buffer_append_byte(out, '\n');
}

static void format_change(Buffer *out, const CatalogChange *change)
{
    const Object *before = change->before;
    const Object *after = change->after;
    const char *verb = !after ? "drop" : !before ? "create" : change->truncates ? "empty" : "alter";
    const Object *subject = before ? before : after;
    ASSERT(subject);
    buffer_format(out, "%s %s %s\n", verb, object_kind_name(subject->kind), subject->name);
    if (!after || change->truncates)
        return;
    for (size_t i = 0; i < object_columns(after).count; i++)
        format_column(out, change, i);
    if (!after->table)
        return;
    EACH(index, after->table->indexes) {
        format_index(out, after->table, index);
        bool is_filled = before && !index_with_id(before->table->indexes, index->id);
        buffer_append_text(out, is_filled ? ", to be filled\n" : "\n");
    }
}

void catalog_changes_format(Buffer *out, CatalogChangeList changes)
{
    if (changes.count == 0)
        buffer_append_text(out, "nothing\n");
    EACH(change, changes)
        format_change(out, change);
}
