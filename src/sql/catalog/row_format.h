/* How a table's row becomes a key and a value in each of its indexes. */
#pragma once

#include "sql/catalog/descriptor.h"

enum {
    MAX_KEY_BYTES = 8192
};

/* What encoding needs to know of an index, worked out once for many rows. */
typedef struct RowFormat {
    const IndexDescriptor *index;
    Bytes prefix;
    Ordering full_key;
    IndexList stored_columns;
} RowFormat;

/* The columns that the index holds, in the table's order, which is that of a stored value. */
IndexList index_stored_columns(Arena *arena, const TableDescriptor *table,
                               const IndexDescriptor *index);

/* The columns that are in some index's key, in the table's order: all that finds a row's entries.
 */
IndexList table_key_columns(Arena *arena, const TableDescriptor *table);

RowFormat row_format_of(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index);

/* Whether the index lets no other row have the values that this one has in its keys. */
bool row_is_identified_by_keys(const IndexDescriptor *index, const Batch *rows, size_t row);

/* Both append to `out`, and read the index's columns at their positions in the table. */
Error *row_encode_key(Buffer *out, const RowFormat *format, const Batch *rows, size_t row);
void row_encode_value(Buffer *out, const RowFormat *format, const Batch *rows, size_t row);

/* Appends key_encode of each of the columns. */
void row_encode_key_columns(Buffer *out, Ordering columns, const Batch *rows, size_t row);
