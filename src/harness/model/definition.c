/* DDL. The binder has worked out the new descriptors; this is what becomes of the rows. */
#include "harness/model/constraint.h"

void definition_assume(Arena *arena, Database *draft, CatalogChangeList changes)
{
    EACH(change, changes) {
        if (!change->after) {
            database_remove(draft, change->before->id);
            continue;
        }
        DatabaseEntry *entry = database_put(arena, draft, change->after);
        if (change->truncates || change->values.count > 0) {
            entry->rows = (Rows){0};
            entry->is_open = !change->truncates;
        }
    }
}

static Rows rewrite_rows(Trial *trial, const CatalogChange *change, Rows old_rows)
{
    const TableDescriptor *table = change->after->table;
    size_t width = change->values.count - (LAST(change->values) ? 0 : 1);
    Rows rows = {0};
    EACH(old, old_rows) {
        Environment environment = environment_of_row(trial, *old);
        Row row = row_filled(trial, width, NULL);
        for (size_t i = 0; i < width; i++)
            row.cells[i] = meaning_of_expression(&environment, change->values.items[i]);
        row = row_for_table(trial, table, row, width);
        row_generate(trial, table, row);
        rows_add(trial, &rows, row);
    }
    return rows;
}

/* The rows must meet the table's keys, and such other constraints as are new. */
static void check_table(Trial *trial, const CatalogChange *change)
{
    const TableDescriptor *table = change->after->table;
    Rows rows = rows_of_table(trial, trial->after, table->id);
    EACH(row, rows)
        check_cells(trial, table, *row);
    EACH(index, table->indexes)
        check_unique(trial, index, rows, (Rows){0});
    EACH(name, change->unproven)
        check_constraint(trial, table, table_find_constraint(table, *name), rows);
}

static bool keeps_rows(const CatalogChange *change)
{
    return change->before && change->after && change->after->table && !change->truncates;
}

void meaning_of_definition(Trial *trial)
{
    CatalogChangeList changes = trial->statement->changes;
    definition_assume(trial->arena, trial->after, changes);
    EACH(change, changes) {
        if (!keeps_rows(change) || change->values.count == 0)
            continue;
        Rows rows =
            rewrite_rows(trial, change, rows_of_table(trial, trial->before, change->before->id));
        DatabaseEntry *entry = database_entry(trial->after, change->after->id);
        entry->rows = rows;
        entry->is_open = false;
    }
    EACH(change, changes)
        if (keeps_rows(change))
            check_table(trial, change);
}
