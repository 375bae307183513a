#include "server/catalog/row_reader.h"

#include "dist/exec/columns.h"
#include "dist/exec/processors.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"

Error *row_reader_open(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                       Span span, RowReader *reader)
{
    const IndexDescriptor *primary = table_primary_index(table);
    IndexList columns = index_stored_columns(arena, table, primary);
    SpanList spans = {0};
    APPEND(arena, &spans, span);
    reader->scan = transaction_scan(transaction, arena, spans);
    return fetch_from_spec(arena, fetch_spec_for(arena, table, primary, columns), &reader->fetch);
}

Error *row_reader_next(const RowReader *reader, Arena *arena, size_t max_rows, RowPage *page)
{
    *page = (RowPage){0};
    TRY(scan_next_page(reader->scan, arena, max_rows, &page->stored));
    return fetch_rows(arena, &reader->fetch, page->stored, &page->rows);
}

Error *visit_rows(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                  PageVisitor *visit, void *context)
{
    RowReader reader;
    Span all = index_span(arena, table, table_primary_index(table));
    TRY(row_reader_open(transaction, arena, table, all, &reader));
    Arena *scratch = arena_create_child(arena);
    for (RowPage page;; arena_reset(scratch)) {
        TRY(row_reader_next(&reader, scratch, READER_PAGE_ROWS, &page));
        if (page.stored.count == 0)
            break;
        TRY(visit(context, scratch, &page));
    }
    arena_destroy(scratch);
    return NULL;
}

Error *entries_of_rows(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index,
                       const Batch *rows, KeyValueList *entries)
{
    RowFormat format = row_format_of(arena, table, index);
    Buffer both = {.arena = arena};
    *entries = (KeyValueList){0};
    for (size_t row = 0; row < rows->row_count; row++) {
        both.size = 0;
        TRY(row_encode_key(&both, &format, rows, row));
        size_t key_size = both.size;
        row_encode_value(&both, &format, rows, row);
        const uint8_t *copy = arena_copy(arena, both.data, both.size);
        APPEND(arena, entries, {{copy, key_size}, {copy + key_size, both.size - key_size}});
    }
    return NULL;
}

KeyValueList entries_in_index(Arena *arena, const TableDescriptor *table,
                              const IndexDescriptor *index, KeyValueList entries)
{
    Span span = index_span(arena, table, index);
    size_t first = 0;
    size_t end = entries.count;
    while (first < end && bytes_compare(entries.items[first].key, span.start) < 0)
        first++;
    while (first < end && bytes_compare(entries.items[end - 1].key, span.end) >= 0)
        end--;
    return first < end ? (KeyValueList){entries.items + first, .count = end - first}
                       : (KeyValueList){0};
}

/* The rows have every column of the table, but only those that the index stores mean anything. */
static Error *rows_of_entries(Arena *arena, const TableDescriptor *table,
                              const IndexDescriptor *index, KeyValueList entries,
                              const Batch **rows)
{
    IndexList columns = index_stored_columns(arena, table, index);
    Fetch fetch;
    TRY(fetch_from_spec(arena, fetch_spec_for(arena, table, index, columns), &fetch));
    TRY(fetch_rows(arena, &fetch, entries, rows));
    *rows = batch_spread(arena, *rows, columns, table->columns.count);
    return NULL;
}

Error *entries_renewed(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                       const IndexDescriptor *index, KeyValueList entries, KeyValueList *renewed)
{
    const IndexDescriptor *primary = table_primary_index(table);
    RowFormat format = row_format_of(arena, table, primary);
    const Batch *rows = NULL;
    TRY(rows_of_entries(arena, table, index, entries, &rows));
    Bytes *keys = NEW_ARRAY(arena, Bytes, entries.count);
    for (size_t row = 0; row < entries.count; row++) {
        Buffer key = {.arena = arena};
        TRY(row_encode_key(&key, &format, rows, row));
        keys[row] = buffer_bytes(&key);
    }
    Bytes *values = NEW_ARRAY(arena, Bytes, entries.count);
    TRY(transaction_get(transaction, arena, keys, entries.count, values));
    KeyValueList stored = {0};
    for (size_t row = 0; row < entries.count; row++) {
        if (values[row].data)
            APPEND(arena, &stored, {keys[row], values[row]});
    }
    TRY(rows_of_entries(arena, table, primary, stored, &rows));
    return entries_of_rows(arena, table, index, rows, renewed);
}

Error *read_entries(Transaction *transaction, Arena *arena, KeyValueList entries, Bytes **values)
{
    Bytes *keys = NEW_ARRAY(arena, Bytes, entries.count);
    for (size_t i = 0; i < entries.count; i++)
        keys[i] = entries.items[i].key;
    *values = NEW_ARRAY(arena, Bytes, entries.count);
    return transaction_get(transaction, arena, keys, entries.count, *values);
}

Error *measure_spans(Transaction *transaction, Arena *arena, SpanList spans, SpanSize *size)
{
    Arena *scan_arena = arena_create_child(arena);
    Scan *scan = transaction_scan(transaction, scan_arena, spans);
    Arena *page_arena = arena_create_child(scan_arena);
    KeyValueList page = {0};
    *size = (SpanSize){0};
    do {
        arena_reset(page_arena);
        TRY(scan_next_page(scan, page_arena, READER_PAGE_ROWS, &page));
        size->entries += page.count;
        EACH(entry, page)
            size->bytes += entry->key.size + entry->value.size;
    } while (page.count > 0);
    arena_destroy(scan_arena);
    return NULL;
}
