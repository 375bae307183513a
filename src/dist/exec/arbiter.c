#include "dist/exec/arbiter.h"

#include "dist/exec/columns.h"
#include "dist/exec/key_set.h"
#include "dist/exec/row_check.h"
#include "sql/catalog/row_format.h"

struct Arbiter {
    WriteContext context;
    const TableDescriptor *table;
    LIST(RowFormat) formats;
    KeySet written_keys; /* by this statement, in any of those indexes */
};

Arbiter *arbiter_create(WriteContext context, Arena *arena, const TableDescriptor *table,
                        IndexList indexes)
{
    Arbiter *arbiter = NEW(arena, Arbiter);
    *arbiter = (Arbiter){context, table, .written_keys.arena = arena};
    EACH(index, indexes)
        APPEND(arena, &arbiter->formats,
               row_format_of(arena, table, &table->indexes.items[*index]));
    return arbiter;
}

/* NULL data for a row that can conflict with none. A key that is too long is the writer's to
 * refuse. */
static Bytes key_of(Arena *arena, const RowFormat *format, const Batch *rows, size_t row)
{
    Buffer key = {.arena = arena};
    if (!row_is_identified_by_keys(format->index, rows, row) ||
        row_encode_key(&key, format, rows, row))
        return (Bytes){0};
    return buffer_bytes(&key);
}

static bool is_written(const Arbiter *arbiter, Bytes key)
{
    return key.data && key_set_has(&arbiter->written_keys, key);
}

static void mark_written(Arbiter *arbiter, Bytes key)
{
    if (key.data)
        key_set_add(&arbiter->written_keys, key);
}

/* UPSERT-2. `keys` gets those of each row together, and `is_stored` a flag for each of them. */
static Error *find_stored(const Arbiter *arbiter, Arena *arena, const Batch *rows, BytesList *keys,
                          bool **is_stored)
{
    BytesList sought = {0};
    for (size_t row = 0; row < rows->row_count; row++) {
        EACH(format, arbiter->formats) {
            APPEND(arena, keys, key_of(arena, format, rows, row));
            if (LAST(*keys).data)
                APPEND(arena, &sought, LAST(*keys));
        }
    }
    Bytes *values = NEW_ARRAY(arena, Bytes, sought.count);
    if (sought.count > 0)
        TRY(transaction_get(arbiter->context.transaction, arena, sought.items, sought.count,
                            values));
    *is_stored = NEW_ARRAY(arena, bool, keys->count);
    for (size_t i = 0; i < keys->count; i++)
        (*is_stored)[i] = keys->items[i].data && (values++)->data;
    return NULL;
}

/* A row that is at fault by itself is chosen, so that inserting it fails in its turn. */
Error *arbiter_choose_new(Arbiter *arbiter, Arena *arena, const Batch *rows, IndexList *chosen)
{
    size_t width = arbiter->formats.count;
    size_t sound_count = 0;
    BytesList keys = {0};
    bool *is_stored = NULL;
    const Error *fault =
        rows_check(arena, arbiter->context.evaluation, arbiter->table, rows, &sound_count);
    TRY(find_stored(arbiter, arena, rows, &keys, &is_stored));
    ASSERT(keys.items);
    for (uint32_t row = 0; row < sound_count; row++) {
        bool conflicts = false;
        for (size_t i = row * width; i < (row + 1) * width; i++)
            conflicts |= is_stored[i] || is_written(arbiter, keys.items[i]);
        if (conflicts)
            continue;
        for (size_t i = row * width; i < (row + 1) * width; i++)
            mark_written(arbiter, keys.items[i]);
        APPEND(arena, chosen, row);
    }
    if (fault)
        APPEND(arena, chosen, (uint32_t)sound_count);
    return NULL;
}

static bool meets_conditions(const Batch *conditions, size_t row)
{
    for (size_t i = 0; i < conditions->column_count; i++) {
        if (conditions->columns[i].nulls[row] || !conditions->columns[i].integers[row])
            return false;
    }
    return true;
}

static const Batch *rows_at(Arena *arena, const Batch *rows, IndexList positions)
{
    return batch_gather(arena, rows, (Selection){positions.items, positions.count});
}

/* An updated row keeps its hidden key. */
static const Batch *with_hidden_key(Arena *arena, const Batch *visible, const Batch *old)
{
    Batch *whole = batch_of_unset_columns(arena, old->column_count, old->row_count);
    for (size_t i = 0; i < whole->column_count; i++)
        whole->columns[i] = i < visible->column_count ? visible->columns[i] : old->columns[i];
    return whole;
}

/* UPSERT-3, UPSERT-4 */
Error *arbiter_upsert(Arbiter *arbiter, Arena *arena, TableUpdate *update, UpsertRows rows,
                      IndexList *written)
{
    const RowFormat *format = arbiter->formats.items;
    const bool *is_new =
        rows.old->columns[table_primary_index(arbiter->table)->keys.items[0].column].nulls;
    IndexList inserted = {0};
    IndexList updated = {0};
    size_t sound_count = 0;
    Error *fault =
        rows_check(arena, arbiter->context.evaluation, arbiter->table, rows.proposed, &sound_count);
    for (uint32_t row = 0; row < sound_count; row++) {
        Bytes key = key_of(arena, format, rows.proposed, row);
        if (is_written(arbiter, key))
            return error_new(arena, SQLSTATE_CARDINALITY_VIOLATION,
                             "ON CONFLICT DO UPDATE command cannot affect row a second time");
        if (!is_new[row] && !meets_conditions(rows.conditions, row))
            continue;
        mark_written(arbiter, key);
        mark_written(arbiter, key_of(arena, format, rows.new, row));
        APPEND(arena, is_new[row] ? &inserted : &updated, row);
        APPEND(arena, written, row);
    }
    const Batch *old = rows_at(arena, rows.old, updated);
    TRY(table_update_rows(update, old,
                          with_hidden_key(arena, rows_at(arena, rows.new, updated), old)));
    TRY(table_update_add_rows(update, rows_at(arena, rows.new, inserted)));
    return fault;
}
