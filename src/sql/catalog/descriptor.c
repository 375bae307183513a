#include "sql/catalog/descriptor.h"

#include <string.h>

const ColumnDescriptor *table_find_column(const TableDescriptor *table, Bytes name)
{
    EACH(column, table->columns) {
        if (!column->is_hidden && bytes_equal(bytes_of_text(column->name), name))
            return column;
    }
    return NULL;
}

const IndexDescriptor *table_find_index(const TableDescriptor *table, const char *name)
{
    EACH(index, table->indexes) {
        bool is_hidden = table->columns.items[index->keys.items[0].column].is_hidden;
        if (!is_hidden && strcmp(index->name, name) == 0)
            return index;
    }
    return NULL;
}

const Constraint *table_find_constraint(const TableDescriptor *table, const char *name)
{
    EACH(constraint, table->constraints) {
        if (strcmp(constraint->name, name) == 0)
            return constraint;
    }
    return NULL;
}

/* The count of columns if there is none. */
static uint32_t position_of_id(const TableDescriptor *table, uint32_t id)
{
    uint32_t position = 0;
    while (position < table->columns.count && table->columns.items[position].id != id)
        position++;
    return position;
}

IndexList table_positions(Arena *arena, const TableDescriptor *table, IndexList ids)
{
    IndexList positions = LIST_COPY(arena, ids);
    EACH(position, positions) {
        *position = position_of_id(table, *position);
        ASSERT(*position < table->columns.count);
    }
    return positions;
}

bool index_is_unique_on(const IndexDescriptor *index, IndexList positions)
{
    EACH(position, positions) {
        if (!index_has_key_column(index, *position))
            return false;
    }
    EACH(key, index->keys) {
        if (!list_has_index(positions, key->column))
            return false;
    }
    return index->is_unique;
}

const IndexDescriptor *table_index_on(const TableDescriptor *table, IndexList positions)
{
    EACH(index, table->indexes) {
        if (index_is_unique_on(index, positions))
            return index;
    }
    return NULL;
}

const IndexDescriptor *table_primary_index(const TableDescriptor *table)
{
    return &table->indexes.items[0];
}

bool table_has_hidden_key(const TableDescriptor *table)
{
    return LAST(table->columns).is_hidden;
}

size_t table_visible_column_count(const TableDescriptor *table)
{
    return table->columns.count - (table_has_hidden_key(table) ? 1 : 0);
}

IndexDescriptorList table_written_indexes(Arena *arena, const TableDescriptor *table)
{
    IndexDescriptorList indexes = LIST_COPY(arena, table->indexes);
    EACH(index, table->write_only_indexes)
        APPEND(arena, &indexes, *index);
    return indexes;
}

const IndexDescriptor *index_with_id(IndexDescriptorList indexes, uint32_t id)
{
    EACH(index, indexes) {
        if (index->id == id)
            return index;
    }
    return NULL;
}

const Expr *column_default(Arena *arena, const ColumnDescriptor *column)
{
    const Expr *value = column->default_value;
    if (!value)
        return expr_constant(arena, column->type, NULL_VALUE);
    return type_equal(value->type, column->type) ? value
                                                 : expr_cast(arena, value, column->type, false);
}

bool index_has_key_column(const IndexDescriptor *index, uint32_t column)
{
    EACH(key, index->keys) {
        if (key->column == column)
            return true;
    }
    return false;
}

bool index_holds_column(const TableDescriptor *table, const IndexDescriptor *index, uint32_t column)
{
    const IndexDescriptor *primary = table_primary_index(table);
    return index->id == primary->id || index_has_key_column(index, column) ||
           index_has_key_column(primary, column);
}

bool index_holds_columns(const TableDescriptor *table, const IndexDescriptor *index,
                         IndexList columns)
{
    EACH(column, columns) {
        if (!index_holds_column(table, index, *column))
            return false;
    }
    return true;
}

static IndexDescriptorList copy_indexes(Arena *arena, IndexDescriptorList indexes)
{
    IndexDescriptorList copy = LIST_COPY(arena, indexes);
    EACH(index, copy)
        index->keys = LIST_COPY(arena, index->keys);
    return copy;
}

TableDescriptor *table_copy(Arena *arena, const TableDescriptor *table)
{
    TableDescriptor *copy = arena_copy(arena, table, sizeof *table);
    copy->columns = LIST_COPY(arena, table->columns);
    copy->constraints = LIST_COPY(arena, table->constraints);
    copy->referrers = LIST_COPY(arena, table->referrers);
    copy->indexes = copy_indexes(arena, table->indexes);
    copy->write_only_indexes = copy_indexes(arena, table->write_only_indexes);
    return copy;
}
