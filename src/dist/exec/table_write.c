#include "dist/exec/table_write.h"

#include "dist/exec/columns.h"
#include "dist/exec/fetch.h"
#include "dist/exec/processors.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"

enum {
    FILL_PAGE_ROWS = 1024
};

typedef struct Origin {
    size_t row;
    const IndexDescriptor *index;
} Origin;

/* Index entries on their way to the transaction. */
typedef struct Entries {
    Buffer scratch;
    KeyValueList checked; /* whose keys might be taken, which costs a read to find out */
    LIST(Origin) origins; /* of those */
    KeyValueList unchecked;
} Entries;

static bool may_conflict(const TableDescriptor *table, const IndexDescriptor *index)
{
    return index->is_unique && !table->columns.items[index->keys.items[0].column].is_hidden;
}

static Error *add_entry(Entries *entries, const TableDescriptor *table, const RowFormat *format,
                        const Batch *rows, size_t row)
{
    Buffer *scratch = &entries->scratch;
    Arena *arena = scratch->arena;
    KeyValue entry;
    scratch->size = 0;
    TRY(row_encode_key(scratch, format, rows, row));
    entry.key = bytes_copy(arena, buffer_bytes(scratch));
    scratch->size = 0;
    row_encode_value(scratch, format, rows, row);
    entry.value = bytes_copy(arena, buffer_bytes(scratch));

    if (may_conflict(table, format->index)) {
        APPEND(arena, &entries->checked, entry);
        APPEND(arena, &entries->origins, {row, format->index});
    } else {
        APPEND(arena, &entries->unchecked, entry);
    }
    return NULL;
}

/* Sets `*conflict` if it fails for a key that is taken. */
static Error *write_entries(Transaction *transaction, const Entries *entries,
                            const Origin **conflict)
{
    Arena *arena = entries->scratch.arena;
    if (entries->checked.count > 0) {
        size_t position = 0;
        Error *error = transaction_insert(transaction, arena, entries->checked, &position);
        if (error_is(error, SQLSTATE_UNIQUE_VIOLATION))
            *conflict = &entries->origins.items[position];
        TRY(error);
    }
    if (entries->unchecked.count > 0)
        TRY(transaction_put(transaction, arena, entries->unchecked));
    return NULL;
}

/* ROW-11 */
static Error *add_hidden_keys(Transaction *transaction, Arena *arena, const TableDescriptor *table,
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

static Error *add_row(Entries *entries, const TableDescriptor *table, const RowFormat *formats,
                      const Batch *rows, size_t row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const ColumnDescriptor *column = &table->columns.items[i];
        if (column->not_null && rows->columns[i].nulls[row])
            return error_new(
                entries->scratch.arena, SQLSTATE_NOT_NULL_VIOLATION,
                "null value in column \"%s\" of relation \"%s\" violates not-null constraint",
                column->name, table->name);
    }
    for (size_t i = 0; i < table->indexes.count; i++)
        TRY(add_entry(entries, table, &formats[i], rows, row));
    return NULL;
}

/* Stops at the first row that is at fault by itself, and leaves `*row` there. */
static Error *add_rows(Entries *entries, const TableDescriptor *table, const Batch *rows,
                       size_t *row)
{
    Arena *arena = entries->scratch.arena;
    RowFormat *formats = NEW_ARRAY(arena, RowFormat, table->indexes.count);
    for (size_t i = 0; i < table->indexes.count; i++)
        formats[i] = row_format_of(arena, table, &table->indexes.items[i]);
    for (*row = 0; *row < rows->row_count; ++*row)
        TRY(add_row(entries, table, formats, rows, *row));
    return NULL;
}

/* ROW-9, ROW-10 */
static Error *insert_rows(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                          const Batch *rows, size_t *bad_row)
{
    if (LAST(table->columns).is_hidden)
        TRY(add_hidden_keys(transaction, arena, table, &rows));
    Entries entries = {.scratch = {.arena = arena}};
    size_t refused_row = 0;
    Error *refusal = add_rows(&entries, table, rows, &refused_row);

    /* The rows before a refused one are written too, since a duplicate among them comes first. */
    const Origin *conflict = NULL;
    Error *error = write_entries(transaction, &entries, &conflict);
    if (conflict) {
        *bad_row = conflict->row;
        return error_new(arena, SQLSTATE_UNIQUE_VIOLATION,
                         "duplicate key value violates unique constraint \"%s\"",
                         conflict->index->name);
    }
    TRY(error);
    if (refusal)
        *bad_row = refused_row;
    return refusal;
}

Error *table_insert(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                    const Batch *rows, size_t *bad_row)
{
    ASSERT(rows->column_count == table_visible_column_count(table));
    if (rows->row_count == 0)
        return NULL;
    Arena *scratch = arena_create_child(arena);
    Error *error = error_copy(arena, insert_rows(transaction, scratch, table, rows, bad_row));
    arena_destroy(scratch);
    return error;
}

static Error *fill_page(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                        const RowFormat *format, const Batch *rows)
{
    Entries entries = {.scratch = {.arena = arena}};
    for (size_t row = 0; row < rows->row_count; row++)
        TRY(add_entry(&entries, table, format, rows, row));

    const Origin *conflict = NULL;
    Error *error = write_entries(transaction, &entries, &conflict);
    if (conflict)
        return error_new(arena, SQLSTATE_UNIQUE_VIOLATION, "could not create unique index \"%s\"",
                         format->index->name);
    return error;
}

/* ROW-12 */
Error *table_fill_index(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                        const IndexDescriptor *index)
{
    const IndexDescriptor *primary = table_primary_index(table);
    IndexList all_columns = index_stored_columns(arena, table, primary);
    Fetch fetch;
    TRY(fetch_from_spec(arena, fetch_spec_for(arena, table, primary, all_columns), &fetch));
    RowFormat format = row_format_of(arena, table, index);
    SpanList spans = {0};
    APPEND(arena, &spans, index_span(arena, table, primary));
    Scan *scan = transaction_scan(transaction, arena, spans);

    for (Arena *scratch = arena_create_child(arena);; arena_reset(scratch)) {
        KeyValueList page = {0};
        TRY(scan_next_page(scan, scratch, FILL_PAGE_ROWS, &page));
        if (page.count == 0)
            return NULL;
        const Batch *rows = NULL;
        TRY(fetch_rows(scratch, &fetch, page, &rows));
        TRY(fill_page(transaction, scratch, table, &format, rows));
    }
}
