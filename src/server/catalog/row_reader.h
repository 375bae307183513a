/* Reads whole rows of a table with no plan or flow, and makes index entries of them. */
#pragma once

#include "dist/exec/fetch.h"
#include "sql/catalog/descriptor.h"

enum {
    READER_PAGE_ROWS = 1024
};

typedef struct RowReader {
    Fetch fetch;
    Scan *scan;
} RowReader;

typedef struct RowPage {
    KeyValueList stored; /* empty at the end */
    const Batch *rows;   /* the same, with every column of the table */
} RowPage;

/* `span` lies within the primary index. */
Error *row_reader_open(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                       Span span, RowReader *reader);
Error *row_reader_next(const RowReader *reader, Arena *arena, size_t max_rows, RowPage *page);

/* Passes every page of the table to `visit`, with an arena that lasts for that call. */
typedef Error *PageVisitor(void *context, Arena *arena, const RowPage *page);
Error *visit_rows(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                  PageVisitor *visit, void *context);

/* The index's entry for each row. 54000 if a key is too long. */
Error *entries_of_rows(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index,
                       const Batch *rows, KeyValueList *entries);

/* Those of the entries, which are in key order, that belong to the index. It borrows them. */
KeyValueList entries_in_index(Arena *arena, const TableDescriptor *table,
                              const IndexDescriptor *index, KeyValueList entries);

/* The entries that the index should now have for the rows that had these. A row may be gone. */
Error *entries_renewed(Transaction *transaction, Arena *arena, const TableDescriptor *table,
                       const IndexDescriptor *index, KeyValueList entries, KeyValueList *renewed);

/* What is now stored under each entry's key, with NULL data for nothing. */
Error *read_entries(Transaction *transaction, Arena *arena, KeyValueList entries, Bytes **values);

typedef struct SpanSize {
    uint64_t entries;
    uint64_t bytes; /* of their keys and values */
} SpanSize;

/* Reads all that the transaction sees there, a page at a time. */
Error *measure_spans(Transaction *transaction, Arena *arena, SpanList spans, SpanSize *size);
