/* A table's descriptor as the messages of spec/proto/catalog.proto, and back. */
#include "runtime/message.h"
#include "sql/catalog/descriptor.h"
#include "sql/types/encoding.h"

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

static bool has_column_with_id(const TableDescriptor *table, uint32_t id)
{
    EACH(column, table->columns) {
        if (column->id == id)
            return true;
    }
    return false;
}

static bool add_constraint(Arena *arena, TableDescriptor *table, const ConstraintSpec *spec)
{
    Constraint constraint;
    if (!constraint_from_spec(arena, spec, &constraint))
        return false;
    EACH(id, constraint.columns) {
        if (!has_column_with_id(table, *id))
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
