/* CATALOG-10 */
#include "server/catalog/index_check.h"

#include <inttypes.h>

#include "base/span_list.h"
#include "server/catalog/row_reader.h"
#include "sql/catalog/keys.h"

typedef struct TableCheck {
    Transaction *transaction;
    const TableDescriptor *table;
    uint64_t row_count;
} TableCheck;

static Error *report_entry(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index,
                           Bytes key, const char *fault)
{
    Buffer place = {.arena = arena};
    index_format_span(&place, table, index, (Span){key, bytes_prefix_end(arena, key)});
    return error_new(arena, SQLSTATE_INDEX_CORRUPTED, "index \"%s\" of table \"%s\" has %s at %s",
                     index->name, table->name, fault, buffer_text(&place));
}

static Error *check_entries(const TableCheck *check, Arena *arena, const IndexDescriptor *index,
                            const RowPage *page)
{
    KeyValueList entries;
    TRY(entries_of_rows(arena, check->table, index, page->rows, &entries));
    if (index == table_primary_index(check->table)) {
        for (size_t i = 0; i < entries.count; i++)
            if (!bytes_equal(entries.items[i].key, page->stored.items[i].key))
                return report_entry(arena, check->table, index, page->stored.items[i].key,
                                    "a row under another's key");
        return NULL;
    }
    Bytes *stored = NULL;
    TRY(read_entries(check->transaction, arena, entries, &stored));
    for (size_t i = 0; i < entries.count; i++)
        if (!stored[i].data || !bytes_equal(stored[i], entries.items[i].value))
            return report_entry(arena, check->table, index, entries.items[i].key,
                                stored[i].data ? "a wrong entry" : "no entry for the row");
    return NULL;
}

static Error *check_page(void *context, Arena *arena, const RowPage *page)
{
    TableCheck *check = context;
    check->row_count += page->stored.count;
    EACH(index, check->table->indexes)
        TRY(check_entries(check, arena, index, page));
    return NULL;
}

/* Each row has an entry of its own, so equal counts leave room for no other. */
static Error *check_table(Transaction *transaction, Arena *arena, const TableDescriptor *table)
{
    TableCheck check = {transaction, table, 0};
    TRY(visit_rows(transaction, arena, table, check_page, &check));
    for (size_t i = 1; i < table->indexes.count; i++) {
        const IndexDescriptor *index = &table->indexes.items[i];
        Span span = index_span(arena, table, index);
        SpanSize size;
        TRY(measure_spans(transaction, arena, (SpanList){&span, .count = 1}, &size));
        if (size.entries != check.row_count)
            return error_new(arena, SQLSTATE_INDEX_CORRUPTED,
                             "index \"%s\" has %" PRIu64 " entries, but table \"%s\" has %" PRIu64
                             " rows",
                             index->name, size.entries, table->name, check.row_count);
    }
    return NULL;
}

static SpanList spans_between_indexes(Arena *arena, TableList tables)
{
    SpanList used = {0};
    EACH(table, tables) {
        IndexDescriptorList indexes = table_written_indexes(arena, *table);
        EACH(index, indexes)
            APPEND(arena, &used, index_span(arena, *table, index));
    }
    span_list_sort(arena, used);

    Span rest = key_space_span(arena, KEY_SPACE_ROWS);
    SpanList gaps = {0};
    EACH(span, used) {
        if (bytes_compare(rest.start, span->start) < 0)
            APPEND(arena, &gaps, {rest.start, span->start});
        rest.start = span->end;
    }
    APPEND(arena, &gaps, rest);
    return gaps;
}

Error *check_stored_indexes(Transaction *transaction, Arena *arena, TableList tables)
{
    EACH(table, tables)
        TRY(check_table(transaction, arena, *table));
    SpanSize strays;
    TRY(measure_spans(transaction, arena, spans_between_indexes(arena, tables), &strays));
    if (strays.entries > 0)
        return error_new(arena, SQLSTATE_INDEX_CORRUPTED,
                         "%" PRIu64 " stored entries belong to no index", strays.entries);
    return NULL;
}
