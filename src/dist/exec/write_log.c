#include "dist/exec/write_log.h"

#include "dist/exec/columns.h"
#include "sql/catalog/row_format.h"

static bool is_involved(const TableDescriptor *table)
{
    EACH(constraint, table->constraints) {
        if (constraint->kind == CONSTRAINT_FOREIGN_KEY)
            return true;
    }
    return table->referrers.count > 0;
}

static IndexList columns_to_keep(Arena *arena, const TableDescriptor *table, bool has_new_rows)
{
    IndexList columns = table_key_columns(arena, table);
    EACH(constraint, table->constraints) {
        if (!has_new_rows || constraint->kind != CONSTRAINT_FOREIGN_KEY)
            continue;
        IndexList positions = table_positions(arena, table, constraint->columns);
        EACH(position, positions) {
            if (!list_has_index(columns, *position))
                APPEND(arena, &columns, *position);
        }
    }
    return columns;
}

static RowChanges *find_changes(WriteLog *log, const TableDescriptor *table, bool has_old_rows,
                                bool has_new_rows)
{
    EACH(known, log->changes) {
        if ((*known)->table == table->id && (*known)->has_old_rows == has_old_rows &&
            (*known)->has_new_rows == has_new_rows)
            return *known;
    }
    IndexList columns = columns_to_keep(log->arena, table, has_new_rows);
    TypeIdList types = {0};
    EACH(column, columns)
        APPEND(log->arena, &types, table->columns.items[*column].type.id);
    RowChanges *changes = NEW(log->arena, RowChanges);
    *changes = (RowChanges){table->id, has_old_rows, has_new_rows, .columns = columns};
    changes->old_rows = batch_builder_create(log->arena, types);
    changes->new_rows = batch_builder_create(log->arena, types);
    APPEND(log->arena, &log->changes, changes);
    return changes;
}

void write_log_add(WriteLog *log, const TableDescriptor *table, const Batch *old_rows,
                   const Batch *new_rows)
{
    if (!is_involved(table) || (old_rows ? old_rows : new_rows)->row_count == 0)
        return;
    RowChanges *changes = find_changes(log, table, old_rows != NULL, new_rows != NULL);
    Arena *scratch = arena_create_child(log->arena);
    if (old_rows)
        batch_builder_append(&changes->old_rows,
                             batch_project(scratch, old_rows, changes->columns));
    if (new_rows)
        batch_builder_append(&changes->new_rows,
                             batch_project(scratch, new_rows, changes->columns));
    arena_destroy(scratch);
}
