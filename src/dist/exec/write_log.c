#include "dist/exec/write_log.h"

#include "dist/exec/columns.h"
#include "sql/catalog/row_format.h"

enum {
    PARTS_IN_A_BUDGET = 64,         /* checking a row takes many times the memory of its keys */
    SMALLEST_PART_BYTES = 64 << 10, /* each may cost a scan of the children */
};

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

static void start_part(RowChanges *changes)
{
    arena_reset(changes->arena);
    changes->old_rows = batch_builder_create(changes->arena, changes->types);
    changes->new_rows = batch_builder_create(changes->arena, changes->types);
    changes->bytes = 0;
}

static RowChanges *find_changes(WriteLog *log, const TableDescriptor *table, bool has_old_rows,
                                bool has_new_rows)
{
    for (size_t i = log->sealed_count; i < log->changes.count; i++) {
        RowChanges *known = log->changes.items[i];
        if (known->table == table->id && known->has_old_rows == has_old_rows &&
            known->has_new_rows == has_new_rows)
            return known;
    }
    RowChanges *changes = NEW(log->arena, RowChanges);
    *changes = (RowChanges){table->id,
                            has_old_rows,
                            has_new_rows,
                            .table_width = table->columns.count,
                            .columns = columns_to_keep(log->arena, table, has_new_rows),
                            .arena = arena_create_child(log->arena)};
    EACH(column, changes->columns)
        APPEND(log->arena, &changes->types, table->columns.items[*column].type.id);
    start_part(changes);
    APPEND(log->arena, &log->changes, changes);
    return changes;
}

static void keep_rows(RowChanges *changes, BatchBuilder *kept, const Batch *rows)
{
    Arena *scratch = arena_create_child(changes->arena);
    const Batch *columns = batch_project(scratch, rows, changes->columns);
    batch_builder_append(kept, columns);
    changes->bytes += batch_bytes(columns);
    arena_destroy(scratch);
}

static Error *spill_part(WriteLog *log, RowChanges *changes)
{
    SpilledPart part = {0};
    if (changes->full_parts.count == 0)
        spill_file_announce(log->file, 0, "foreign-keys");
    if (changes->has_old_rows)
        TRY(spill_file_write(log->file, &changes->old_rows.batch, &part.old_rows));
    if (changes->has_new_rows)
        TRY(spill_file_write(log->file, &changes->new_rows.batch, &part.new_rows));
    APPEND(log->arena, &changes->full_parts, part);
    start_part(changes);
    return NULL;
}

/* MEMORY-20 */
Error *write_log_add(WriteLog *log, const TableDescriptor *table, Changed rows)
{
    if (!is_involved(table) || (rows.old ? rows.old : rows.new)->row_count == 0)
        return NULL;
    if (!log->file) {
        log->budget = budget_create(log->runtime, log->arena, log->memory);
        log->file = spill_file_create(log->budget, 0);
    }
    RowChanges *changes = find_changes(log, table, rows.old != NULL, rows.new != NULL);
    if (changes->bytes >= MAX(budget_size(log->budget) / PARTS_IN_A_BUDGET, SMALLEST_PART_BYTES))
        TRY(spill_part(log, changes));
    if (rows.old)
        keep_rows(changes, &changes->old_rows, rows.old);
    if (rows.new)
        keep_rows(changes, &changes->new_rows, rows.new);
    return NULL;
}

void write_log_seal(WriteLog *log)
{
    log->sealed_count = log->changes.count;
}

static Error *read_part(const WriteLog *log, Arena *arena, const RowChanges *changes,
                        SpilledPart part, Changed *kept)
{
    if (changes->has_old_rows)
        TRY(spill_file_read(log->file, arena, part.old_rows, changes->types, &kept->old));
    if (changes->has_new_rows)
        TRY(spill_file_read(log->file, arena, part.new_rows, changes->types, &kept->new));
    return NULL;
}

static Changed as_table_rows(Arena *arena, const RowChanges *changes, Changed kept)
{
    Changed rows = {0};
    if (changes->has_old_rows)
        rows.old = batch_spread(arena, kept.old, changes->columns, changes->table_width);
    if (changes->has_new_rows)
        rows.new = batch_spread(arena, kept.new, changes->columns, changes->table_width);
    return rows;
}

Error *write_log_visit(const WriteLog *log, const RowChanges *changes, PartVisitor *visit,
                       void *context)
{
    Arena *scratch = arena_create_child(log->arena);
    for (size_t i = 0; i <= changes->full_parts.count; i++, arena_reset(scratch)) {
        Changed kept = {&changes->old_rows.batch, &changes->new_rows.batch};
        if (i < changes->full_parts.count)
            TRY(read_part(log, scratch, changes, changes->full_parts.items[i], &kept));
        TRY(visit(context, scratch, as_table_rows(scratch, changes, kept)));
    }
    arena_destroy(scratch);
    return NULL;
}

void write_log_release(const WriteLog *log, RowChanges *changes)
{
    EACH(part, changes->full_parts) {
        if (changes->has_old_rows)
            spill_file_release(log->file, part->old_rows);
        if (changes->has_new_rows)
            spill_file_release(log->file, part->new_rows);
    }
    arena_destroy(changes->arena);
}
