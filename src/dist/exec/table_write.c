#include "dist/exec/table_write.h"

#include "dist/exec/columns.h"
#include "dist/exec/moves.h"
#include "dist/exec/row_check.h"
#include "sql/catalog/keys.h"

bool index_may_conflict(const TableDescriptor *table, const IndexDescriptor *index)
{
    return index->is_unique && !table->columns.items[index->keys.items[0].column].is_hidden;
}

typedef LIST(RowFormat) FormatList;

static FormatList formats_of(Arena *arena, const TableDescriptor *table)
{
    FormatList formats = {0};
    IndexDescriptorList indexes = table_written_indexes(arena, table);
    EACH(index, indexes)
        APPEND(arena, &formats, row_format_of(arena, table, index));
    return formats;
}

static bool is_write_only(const RowFormat *format)
{
    return format->index->build.node != 0;
}

static Error *encode_key(Buffer *scratch, const RowFormat *format, const Batch *rows, size_t row,
                         Bytes *key)
{
    scratch->size = 0;
    TRY(row_encode_key(scratch, format, rows, row));
    *key = bytes_copy(scratch->arena, buffer_bytes(scratch));
    return NULL;
}

static Error *encode_entry(Buffer *scratch, const RowFormat *format, const Batch *rows, size_t row,
                           KeyValue *entry)
{
    TRY(encode_key(scratch, format, rows, row, &entry->key));
    scratch->size = 0;
    row_encode_value(scratch, format, rows, row);
    entry->value = bytes_copy(scratch->arena, buffer_bytes(scratch));
    return NULL;
}

/* ROW-11 */
Error *table_add_hidden_keys(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                             const Batch **rows)
{
    const Batch *visible = *rows;
    Bytes counter = key_for_id(arena, KEY_SPACE_COUNTERS, table->id);
    uint64_t first = 0;
    TRY(transaction_take_numbers(transaction, arena, counter, visible->row_count, &first));
    Vector keys = vector_create(arena, TYPE_BIGINT, visible->row_count);
    for (size_t row = 0; row < visible->row_count; row++)
        keys.integers[row] = (int64_t)(first + row);

    Batch *whole = batch_of_unset_columns(arena, table->columns.count, visible->row_count);
    for (size_t i = 0; i < whole->column_count; i++)
        whole->columns[i] = i < visible->column_count ? visible->columns[i] : keys;
    *rows = whole;
    return NULL;
}

/* Entries on their way out. */
typedef struct Removals {
    Buffer scratch;
    BytesList keys;
    BytesList doubtful_keys; /* of write-only indexes, where a key may be a duplicate row's */
    BytesList doubtful_values;
} Removals;

/* A row that is too long for a write-only index has no entry there. */
static Error *add_removal(Removals *removals, const RowFormat *format, const Batch *rows,
                          size_t row)
{
    Arena *arena = removals->scratch.arena;
    KeyValue entry = {0};
    if (!is_write_only(format)) {
        TRY(encode_key(&removals->scratch, format, rows, row, &entry.key));
        APPEND(arena, &removals->keys, entry.key);
    } else if (!encode_entry(&removals->scratch, format, rows, row, &entry)) {
        APPEND(arena, format->index->is_unique ? &removals->doubtful_keys : &removals->keys,
               entry.key);
        if (format->index->is_unique)
            APPEND(arena, &removals->doubtful_values, entry.value);
    }
    return NULL;
}

/* BUILD-4, BUILD-8: adds to `keys` the doubtful ones that are their rows' own. */
static Error *settle_doubts(Transaction *transaction, Removals *removals)
{
    Arena *arena = removals->scratch.arena;
    BytesList doubtful = removals->doubtful_keys;
    Bytes *stored = NEW_ARRAY(arena, Bytes, doubtful.count);
    if (doubtful.count > 0)
        TRY(transaction_get(transaction, arena, doubtful.items, doubtful.count, stored));
    BytesList unbuilt = {0};
    for (size_t i = 0; i < doubtful.count; i++) {
        if (!stored[i].data)
            APPEND(arena, &unbuilt, doubtful.items[i]);
        else if (bytes_equal(stored[i], removals->doubtful_values.items[i]))
            APPEND(arena, &removals->keys, doubtful.items[i]);
    }
    /* The read has not seen what this statement has put there for other rows. */
    return unbuilt.count > 0 ? transaction_touch(transaction, arena, unbuilt) : NULL;
}

static Error *remove_entries(Transaction *transaction, Removals *removals)
{
    Arena *arena = removals->scratch.arena;
    TRY(settle_doubts(transaction, removals));
    return removals->keys.count > 0 ? transaction_delete(transaction, arena, removals->keys) : NULL;
}

Error *table_delete(WriteContext context, Arena *arena, const TableDescriptor *table,
                    const Batch *rows)
{
    Removals removals = {.scratch.arena = arena};
    FormatList formats = formats_of(arena, table);
    EACH(format, formats) {
        for (size_t row = 0; row < rows->row_count; row++)
            TRY(add_removal(&removals, format, rows, row));
    }
    TRY(write_log_add(context.log, table, (Changed){.old = rows}));
    return remove_entries(context.transaction, &removals);
}

Error *table_delete_entries(Transaction *transaction, Arena *arena, const RowFormat *format,
                            const Batch *rows)
{
    Removals removals = {.scratch.arena = arena};
    for (size_t row = 0; row < rows->row_count; row++)
        TRY(add_removal(&removals, format, rows, row));
    return remove_entries(transaction, &removals);
}

struct TableUpdate {
    WriteContext context;
    const TableDescriptor *table;
    FormatList formats;
    Arena *batch_arena;
    Moves *moves;
};

/* What a batch of an update writes. */
typedef struct Changes {
    Buffer scratch;
    Removals removed;
    KeyValueList replaced;
    NewEntryList added;
} Changes;

TableUpdate *table_update_start(WriteContext context, Runtime *runtime, Arena *arena,
                                MemorySettings memory, const TableDescriptor *table)
{
    TableUpdate *update = NEW(arena, TableUpdate);
    *update = (TableUpdate){context, table, formats_of(arena, table), arena_create_child(arena),
                            moves_start(context, runtime, arena, memory, table)};
    return update;
}

static NewEntry new_entry(const TableUpdate *update, const RowFormat *format, KeyValue entry)
{
    return (NewEntry){entry, (uint32_t)(format - update->formats.items),
                      index_may_conflict(update->table, format->index)};
}

/* ROW-13: the primary entry is written even if unchanged, so that other writers wait for it. */
static Error *change_entry(TableUpdate *update, Changes *changes, const RowFormat *format,
                           const Batch *old_rows, const Batch *new_rows, size_t row)
{
    KeyValue before;
    KeyValue after;
    const Error *too_long = encode_entry(&changes->scratch, format, old_rows, row, &before);
    TRY(encode_entry(&changes->scratch, format, new_rows, row, &after));
    if (too_long || !bytes_equal(before.key, after.key) ||
        (is_write_only(format) && !bytes_equal(before.value, after.value))) {
        TRY(add_removal(&changes->removed, format, old_rows, row));
        APPEND(update->batch_arena, &changes->added, new_entry(update, format, after));
    } else if (format == update->formats.items || !bytes_equal(before.value, after.value)) {
        APPEND(update->batch_arena, &changes->replaced, after);
    }
    return NULL;
}

Error *table_update_rows(TableUpdate *update, const Batch *old_rows, const Batch *new_rows)
{
    Arena *arena = update->batch_arena;
    Changes changes = {.scratch.arena = arena, .removed.scratch.arena = arena};
    arena_reset(arena);
    TRY(rows_check(arena, update->context.evaluation, update->table, new_rows, &(size_t){0}));
    TRY(write_log_add(update->context.log, update->table, (Changed){old_rows, new_rows}));
    for (size_t row = 0; row < new_rows->row_count; row++) {
        EACH(format, update->formats)
            TRY(change_entry(update, &changes, format, old_rows, new_rows, row));
    }
    if (changes.replaced.count > 0)
        TRY(transaction_put(update->context.transaction, arena, changes.replaced));
    TRY(settle_doubts(update->context.transaction, &changes.removed));
    return moves_add(update->moves, arena, changes.removed.keys, changes.added);
}

Error *table_update_add_rows(TableUpdate *update, const Batch *rows)
{
    Arena *arena = update->batch_arena;
    arena_reset(arena);
    if (rows->row_count > 0 && table_has_hidden_key(update->table))
        TRY(table_add_hidden_keys(update->context.transaction, arena, update->table, &rows));
    size_t sound_count = 0;
    Error *fault = rows_check(arena, update->context.evaluation, update->table, rows, &sound_count);
    Buffer scratch = {.arena = arena};
    NewEntryList added = {0};
    for (size_t row = 0; row < sound_count; row++) {
        EACH(format, update->formats) {
            KeyValue entry;
            TRY(encode_entry(&scratch, format, rows, row, &entry));
            APPEND(arena, &added, new_entry(update, format, entry));
        }
    }
    TRY(fault);
    TRY(moves_add(update->moves, arena, (BytesList){0}, added));
    return write_log_add(update->context.log, update->table, (Changed){.new = rows});
}

Error *table_update_finish(TableUpdate *update)
{
    return moves_finish(update->moves, update->batch_arena);
}
