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
    buffer_append_text(out, index->nulls_not_distinct ? ") nulls not distinct" : ")");
}

static void name_column(const void *table, Buffer *out, uint32_t column)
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
    if (column->generator) {
        buffer_append_text(out, " stored as ");
        expr_format(out, column->generator, name_column, change->after->table);
    }
    if (change->before && change->values.count > 0 && change->values.items[position]) {
        buffer_append_text(out, " := ");
        expr_format(out, change->values.items[position], name_column, change->before->table);
    }
    buffer_append_byte(out, '\n');
}

static void format_constraint(Buffer *out, const TableDescriptor *table,
                              const Constraint *constraint)
{
    buffer_format(out, "  %s %s ", constraint->condition ? "check" : "foreign key",
                  constraint->name);
    if (constraint->condition) {
        expr_format(out, constraint->condition, name_column, table);
    } else {
        IndexList positions = table_positions(out->arena, table, constraint->columns);
        EACH(position, positions)
            buffer_format(out, "%s%s", position == positions.items ? "(" : ", ",
                          table->columns.items[*position].name);
        buffer_format(out, ") on delete %s on update %s",
                      key_action_keywords(constraint->on_delete),
                      key_action_keywords(constraint->on_update));
    }
    buffer_append_text(out, constraint->is_valid ? "\n" : ", not valid\n");
}

static void format_change(Buffer *out, const CatalogChange *change)
{
    const Object *before = change->before;
    const Object *after = change->after;
    const char *verb = !after ? "drop" : !before ? "create" : change->truncates ? "empty" : "alter";
    const Object *subject = before ? before : after;
    ASSERT(subject);
    buffer_format(out, "%s %s %s\n", verb, object_kind_name(subject->kind), subject->name);
    if (!after || change->truncates || after->kind == OBJECT_SEQUENCE)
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
    EACH(constraint, after->table->constraints)
        format_constraint(out, after->table, constraint);
}

void catalog_changes_format(Buffer *out, CatalogChangeList changes)
{
    if (changes.count == 0)
        buffer_append_text(out, "nothing\n");
    EACH(change, changes)
        format_change(out, change);
}
