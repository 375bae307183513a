#include "dist/exec/deletion.h"

#include "dist/exec/columns.h"
#include "dist/exec/row_sorter.h"

enum {
    BYTES_PER_WRITE = 64 << 10
};

/* The keys that are held for one index. */
typedef struct HeldKeys {
    RowFormat format;
    IndexList columns; /* of the table, which the sorter has */
    TypeIdList types;  /* of those */
    RowSorter *sorter;
} HeldKeys;

struct Deletion {
    Processor *processor;
    WriteContext context;
    const TableDescriptor *table;
    bool has_begun;

    Arena *arena; /* of what is held; NULL while nothing is */
    LIST(HeldKeys) indexes;
    uint64_t held_bytes;
};

Deletion *deletion_start(Processor *processor, WriteContext context, const TableDescriptor *table)
{
    Deletion *deletion = NEW(processor->run_arena, Deletion);
    *deletion = (Deletion){processor, context, .table = table};
    return deletion;
}

static HeldKeys hold_no_keys(const Deletion *deletion, const IndexDescriptor *index)
{
    Arena *arena = deletion->arena;
    HeldKeys held = {.format = row_format_of(arena, deletion->table, index)};
    Ordering ordering = {0};
    EACH(key, held.format.full_key) {
        APPEND(arena, &ordering, {(uint32_t)held.columns.count, key->descending, key->nulls_first});
        APPEND(arena, &held.columns, key->column);
        APPEND(arena, &held.types, deletion->table->columns.items[key->column].type.id);
    }
    held.sorter = row_sorter_create(deletion->processor, arena,
                                    (SortOptions){held.types, ordering, ALL_ROWS, "delete"});
    return held;
}

static void start_holding(Deletion *deletion)
{
    Arena *arena = deletion->arena = arena_create_child(deletion->processor->scope.memory);
    IndexDescriptorList indexes = table_written_indexes(arena, deletion->table);
    EACH(index, indexes)
        APPEND(arena, &deletion->indexes, hold_no_keys(deletion, index));
}

/* The next ones in order, and no rows at the end. */
static Error *take_keys(const HeldKeys *held, Arena *arena, BatchBuilder *keys)
{
    *keys = batch_builder_create(arena, held->types);
    for (uint64_t bytes = 0; bytes < BYTES_PER_WRITE;) {
        const Batch *batch = NULL;
        TRY(row_sorter_next(held->sorter, &batch));
        if (!batch)
            break;
        batch_builder_append(keys, batch);
        bytes += batch_bytes(batch);
    }
    return NULL;
}

static Error *delete_held_keys(const Deletion *deletion, const HeldKeys *held)
{
    Arena *scratch = arena_create_child(deletion->arena);
    for (BatchBuilder keys;; arena_reset(scratch)) {
        TRY(deletion->processor->scope.flow->cancellation);
        TRY(take_keys(held, scratch, &keys));
        if (keys.batch.row_count == 0)
            return NULL;
        TRY(table_delete_entries(
            deletion->context.transaction, scratch, &held->format,
            batch_spread(scratch, &keys.batch, held->columns, deletion->table->columns.count)));
    }
}

Error *deletion_flush(Deletion *deletion)
{
    if (!deletion->arena)
        return NULL;
    EACH(held, deletion->indexes)
        TRY(delete_held_keys(deletion, held));
    arena_destroy(deletion->arena);
    *deletion =
        (Deletion){deletion->processor, deletion->context, deletion->table, .has_begun = true};
    return NULL;
}

/* EXEC-91: most deletions have one batch, and none is too large for the temporary file. */
Error *deletion_add_rows(Deletion *deletion, const Batch *rows)
{
    Arena *arena = deletion->processor->batch_arena;
    if (!deletion->has_begun) {
        deletion->has_begun = true;
        return table_delete(deletion->context, arena, deletion->table, rows);
    }
    if (!deletion->arena)
        start_holding(deletion);
    EACH(held, deletion->indexes)
        deletion->held_bytes += batch_bytes(batch_project(arena, rows, held->columns));
    if (deletion->held_bytes > memory_limit(deletion->processor->scope.flow->budget->settings)) {
        TRY(deletion_flush(deletion));
        return table_delete(deletion->context, arena, deletion->table, rows);
    }
    EACH(held, deletion->indexes)
        TRY(row_sorter_add(held->sorter, batch_project(arena, rows, held->columns)));
    return write_log_add(deletion->context.log, deletion->table, (Changed){.old = rows});
}
