#include "sql/catalog/descriptor.h"

#include <string.h>

#include "runtime/message.h"
#include "sql/types/encoding.h"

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

ColumnSpec *column_to_spec(Arena *arena, const ColumnDescriptor *column)
{
    ColumnSpec *spec = NEW_MESSAGE(arena, column_spec);
    spec->id = column->id;
    if (column->default_value)
        spec->default_value = expr_to_spec(arena, column->default_value);
    if (column->generator)
        spec->generator = expr_to_spec(arena, column->generator);
    spec->generation = column->generation;
    spec->name = (char *)column->name;
    spec->type = type_to_spec(arena, column->type);
    spec->not_null = column->not_null;
    spec->is_hidden = column->is_hidden;
    spec->comment = comment_to_spec(column->comment);
    return spec;
}

static IndexSpec *index_to_spec(Arena *arena, const IndexDescriptor *index)
{
    IndexSpec *spec = NEW_MESSAGE(arena, index_spec);
    spec->id = index->id;
    spec->name = (char *)index->name;
    spec->is_unique = index->is_unique;
    spec->nulls_not_distinct = index->nulls_not_distinct;
    spec->is_constraint = index->is_constraint;
    spec->keys = ordering_to_spec(arena, index->keys);
    spec->n_keys = index->keys.count;
    spec->build_node = index->build.node;
    spec->build_number = index->build.number;
    spec->comment = comment_to_spec(index->comment);
    spec->constraint_comment = comment_to_spec(index->constraint_comment);
    return spec;
}

TableSpec *table_to_spec(Arena *arena, const TableDescriptor *table)
{
    TableSpec *spec = NEW_MESSAGE(arena, table_spec);
    spec->id = table->id;
    spec->name = (char *)table->name;
    EACH(column, table->columns)
        MESSAGE_APPEND(arena, spec, columns, column_to_spec(arena, column));
    EACH(index, table->indexes)
        MESSAGE_APPEND(arena, spec, indexes, index_to_spec(arena, index));
    EACH(index, table->write_only_indexes)
        MESSAGE_APPEND(arena, spec, write_only_indexes, index_to_spec(arena, index));
    EACH(constraint, table->constraints)
        MESSAGE_APPEND(arena, spec, constraints, constraint_to_spec(arena, constraint));
    spec->referrers = table->referrers.items;
    spec->n_referrers = table->referrers.count;
    spec->next_column_id = table->next_column_id;
    spec->next_index_id = table->next_index_id;
    return spec;
}

bool column_from_spec(Arena *arena, const ColumnSpec *spec, ColumnDescriptor *column)
{
    *column = (ColumnDescriptor){
        .id = spec->id,
        .name = spec->name,
        .generation = spec->generation,
        .not_null = spec->not_null,
        .is_hidden = spec->is_hidden,
        .comment = comment_from_spec(spec->comment),
    };
    if (spec->default_value && expr_from_spec(arena, spec->default_value, &column->default_value))
        return false;
    if (spec->generator && expr_from_spec(arena, spec->generator, &column->generator))
        return false;
    return spec->generation <= GENERATED_STORED && spec->type &&
           !type_from_spec(arena, spec->type, &column->type);
}

static bool add_column(Arena *arena, TableDescriptor *table, const ColumnSpec *spec, bool is_last)
{
    ColumnDescriptor column;
    if (!column_from_spec(arena, spec, &column))
        return false;
    APPEND(arena, &table->columns, column);
    return !column.is_hidden || (is_last && column.type.id == TYPE_BIGINT);
}

static bool add_index(Arena *arena, const TableDescriptor *table, const IndexSpec *spec,
                      IndexDescriptorList *indexes)
{
    IndexDescriptor index = {
        .id = spec->id,
        .name = spec->name,
        .is_unique = spec->is_unique,
        .nulls_not_distinct = spec->nulls_not_distinct,
        .is_constraint = spec->is_constraint,
        .keys = ordering_from_spec(arena, spec->keys, spec->n_keys),
        .build = {spec->build_node, spec->build_number},
        .comment = comment_from_spec(spec->comment),
        .constraint_comment = comment_from_spec(spec->constraint_comment),
    };
    EACH(key, index.keys) {
        if (key->column >= table->columns.count)
            return false;
    }
    APPEND(arena, indexes, index);
    return index.keys.count > 0;
}

/* Whether the expression reads only visible columns of the table, as their own types. */
static bool reads_own_row(const TableDescriptor *table, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->index < table_visible_column_count(table) &&
               table->columns.items[expr->index].type.id == expr->type.id;
    EACH(argument, expr->arguments) {
        if (!reads_own_row(table, *argument))
            return false;
    }
    return expr->kind != EXPR_OUTER && !expr_is_subquery(expr);
}

static bool add_constraint(Arena *arena, TableDescriptor *table, const ConstraintSpec *spec)
{
    Constraint constraint;
    if (!constraint_from_spec(arena, spec, &constraint))
        return false;
    EACH(id, constraint.columns) {
        if (position_of_id(table, *id) == table->columns.count)
            return false;
    }
    APPEND(arena, &table->constraints, constraint);
    return !constraint.condition || reads_own_row(table, constraint.condition);
}

/* ROW-2 */
Error *table_from_spec(Arena *arena, const TableSpec *spec, TableDescriptor **table)
{
    *table = NEW(arena, TableDescriptor);
    **table = (TableDescriptor){
        .id = spec->id,
        .name = spec->name,
        .referrers = {.items = spec->referrers, .count = spec->n_referrers},
        .next_column_id = spec->next_column_id,
        .next_index_id = spec->next_index_id,
    };
    bool is_well_formed = spec->n_indexes > 0;
    for (size_t i = 0; is_well_formed && i < spec->n_columns; i++)
        is_well_formed = add_column(arena, *table, spec->columns[i], i + 1 == spec->n_columns);
    for (size_t i = 0; is_well_formed && i < spec->n_indexes; i++)
        is_well_formed = add_index(arena, *table, spec->indexes[i], &(*table)->indexes);
    for (size_t i = 0; is_well_formed && i < spec->n_write_only_indexes; i++)
        is_well_formed =
            add_index(arena, *table, spec->write_only_indexes[i], &(*table)->write_only_indexes);
    for (size_t i = 0; is_well_formed && i < spec->n_constraints; i++)
        is_well_formed = add_constraint(arena, *table, spec->constraints[i]);
    EACH(column, (*table)->columns)
        is_well_formed &= !column->generator || reads_own_row(*table, column->generator);
    if (!is_well_formed)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED,
                         "the descriptor of table \"%s\" is malformed", spec->name);
    return NULL;
}
