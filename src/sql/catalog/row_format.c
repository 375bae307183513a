#include "sql/catalog/row_format.h"

#include "base/bitset.h"
#include "sql/catalog/keys.h"
#include "sql/types/encoding.h"

IndexList index_stored_columns(Arena *arena, const TableDescriptor *table,
                               const IndexDescriptor *index)
{
    IndexList columns = {0};
    for (uint32_t column = 0; column < table->columns.count; column++) {
        if (index_holds_column(table, index, column))
            APPEND(arena, &columns, column);
    }
    return columns;
}

IndexList table_key_columns(Arena *arena, const TableDescriptor *table)
{
    Bitset set = {0};
    IndexDescriptorList indexes = table_written_indexes(arena, table);
    EACH(index, indexes) {
        EACH(key, index->keys)
            set = bitset_with(arena, set, key->column);
    }
    IndexList columns = {0};
    EACH_BIT(column, set)
        APPEND(arena, &columns, column);
    return columns;
}

RowFormat row_format_of(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index)
{
    RowFormat format = {.index = index};
    format.prefix = index_span(arena, table, index).start;
    format.full_key = index_full_key(arena, table, index);
    format.stored_columns = index_stored_columns(arena, table, index);
    return format;
}

void row_encode_key_columns(Buffer *out, Ordering columns, const Batch *rows, size_t row)
{
    EACH(key, columns) {
        const Vector *vector = &rows->columns[key->column];
        Value value = vector_get(vector, row);
        key_encode(out, vector->type, &value, key->descending, key->nulls_first);
    }
}

/* ROW-5: rows that a unique index forbids together get the same key, so the store finds them. */
bool row_is_identified_by_keys(const IndexDescriptor *index, const Batch *rows, size_t row)
{
    EACH(key, index->keys) {
        if (rows->columns[key->column].nulls[row] && !index->nulls_not_distinct)
            return false;
    }
    return index->is_unique;
}

/* ROW-4 */
Error *row_encode_key(Buffer *out, const RowFormat *format, const Batch *rows, size_t row)
{
    const IndexDescriptor *index = format->index;
    Ordering columns = row_is_identified_by_keys(index, rows, row) ? index->keys : format->full_key;
    size_t start = out->size;
    buffer_append(out, format->prefix);
    row_encode_key_columns(out, columns, rows, row);

    size_t size = out->size - start;
    if (size > MAX_KEY_BYTES) /* ROW-7 */
        return error_new(out->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "index row size %zu exceeds maximum %d for index \"%s\"", size,
                         MAX_KEY_BYTES, index->name);
    return NULL;
}

/* ROW-6 */
void row_encode_value(Buffer *out, const RowFormat *format, const Batch *rows, size_t row)
{
    EACH(column, format->stored_columns) {
        const Vector *vector = &rows->columns[*column];
        Value value = vector_get(vector, row);
        value_encode(out, vector->type, &value);
    }
}
