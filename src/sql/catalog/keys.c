#include "sql/catalog/keys.h"

#include <string.h>

#include "sql/types/encoding.h"

enum {
    ID_BYTES = 4,
    MOST_TRAILING_ONES = 32, /* more 0xff bytes than the encoding of any value ends with */
};

static Buffer start_key(Arena *arena, KeySpace space, uint32_t id)
{
    Buffer key = {.arena = arena};
    buffer_append_byte(&key, (uint8_t)space);
    buffer_append_big_endian(&key, id, ID_BYTES);
    return key;
}

Bytes key_for_id(Arena *arena, KeySpace space, uint32_t id)
{
    Buffer key = start_key(arena, space, id);
    return buffer_bytes(&key);
}

static Span span_of_prefix(Arena *arena, Bytes prefix)
{
    return (Span){prefix, bytes_prefix_end(arena, prefix)};
}

Span key_space_span(Arena *arena, KeySpace space)
{
    return span_of_prefix(arena, (Bytes){key_for_id(arena, space, 0).data, 1});
}

Span table_span(Arena *arena, const TableDescriptor *table)
{
    return span_of_prefix(arena, key_for_id(arena, KEY_SPACE_ROWS, table->id));
}

/* ROW-3 */
Span index_span(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index)
{
    Buffer prefix = start_key(arena, KEY_SPACE_ROWS, table->id);
    buffer_append_big_endian(&prefix, index->id, ID_BYTES);
    return span_of_prefix(arena, buffer_bytes(&prefix));
}

Ordering index_full_key(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index)
{
    Ordering keys = LIST_COPY(arena, index->keys);
    EACH(key, table_primary_index(table)->keys) {
        if (!index_has_key_column(index, key->column))
            APPEND(arena, &keys, *key);
    }
    return keys;
}

typedef struct KeyFormatter {
    Buffer *out;
    const TableDescriptor *table;
    Ordering keys;
    Span index;
} KeyFormatter;

/* Writes whole columns of `key` until they cover `size` bytes; returns the part that they cover. */
static Bytes format_columns(const KeyFormatter *formatter, Bytes key, size_t size)
{
    size_t prefix_size = formatter->index.start.size;
    Bytes rest = {key.data + prefix_size, key.size - prefix_size};
    Bytes covered = {key.data, prefix_size};
    EACH(column, formatter->keys) {
        TypeId type = formatter->table->columns.items[column->column].type.id;
        Value value;
        if (covered.size >= size ||
            !key_decode(formatter->out->arena, &rest, type, column->descending, &value))
            break;
        buffer_append_byte(formatter->out, '/');
        value_format_literal(formatter->out, type, &value);
        covered.size = key.size - rest.size;
    }
    return covered;
}

/* Writes nothing unless `key` is what bytes_prefix_end makes of some whole columns. */
static bool format_prefix_end(const KeyFormatter *formatter, Bytes key)
{
    Buffer *out = formatter->out;
    Buffer below = {.arena = out->arena};
    buffer_append(&below, key);
    below.data[key.size - 1]--;
    memset(buffer_extend(&below, MOST_TRAILING_ONES), UINT8_MAX, MOST_TRAILING_ONES);

    size_t start = out->size;
    Bytes prefix = format_columns(formatter, buffer_bytes(&below), key.size);
    if (!bytes_equal(bytes_prefix_end(out->arena, prefix), key)) {
        out->size = start;
        return false;
    }
    buffer_append_text(out, "/max");
    return true;
}

static void format_inner_key(const KeyFormatter *formatter, Bytes key)
{
    Buffer *out = formatter->out;
    size_t start = out->size;
    if (format_columns(formatter, key, key.size).size == key.size)
        return;
    out->size = start;
    if (format_prefix_end(formatter, key))
        return;

    size_t covered = format_columns(formatter, key, key.size).size;
    buffer_append_text(out, "/0x");
    for (size_t i = covered; i < key.size; i++)
        buffer_format(out, "%02x", key.data[i]);
}

static void format_key(const KeyFormatter *formatter, Bytes key)
{
    if (bytes_compare(key, formatter->index.start) <= 0)
        buffer_append_text(formatter->out, "min");
    else if (!bytes_start_with(key, formatter->index.start))
        buffer_append_text(formatter->out, "max");
    else
        format_inner_key(formatter, key);
}

/* ROW-8 */
void index_format_span(Buffer *out, const TableDescriptor *table, const IndexDescriptor *index,
                       Span span)
{
    KeyFormatter formatter = {.out = out, .table = table};
    formatter.keys = index_full_key(out->arena, table, index);
    formatter.index = index_span(out->arena, table, index);
    buffer_append_byte(out, '[');
    format_key(&formatter, span.start);
    buffer_append_text(out, ", ");
    format_key(&formatter, span.end);
    buffer_append_byte(out, ')');
}
