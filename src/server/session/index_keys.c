#include "server/session/index_keys.h"

#include "sql/catalog/keys.h"
#include "sql/types/encoding.h"

IndexKeys index_keys_of(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index)
{
    ASSERT(index);
    IndexKeys keys = {.span = index_span(arena, table, index)};
    EACH(key, index->keys)
        APPEND(arena, &keys.columns, {*key, table->columns.items[key->column].type});
    return keys;
}

Error *index_keys_encode(Arena *arena, const IndexKeys *keys, BytesList texts, Bytes *key)
{
    if (texts.count > keys->columns.count)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the key has %zu values, and the index only %zu", texts.count,
                         keys->columns.count);
    Buffer encoded = {.arena = arena};
    buffer_append(&encoded, keys->span.start);
    for (size_t i = 0; i < texts.count; i++) {
        KeyColumn column = keys->columns.items[i];
        Value value;
        TRY(value_parse(arena, column.type, texts.items[i], &value));
        key_encode(&encoded, column.type.id, &value, column.order.descending,
                   column.order.nulls_first);
    }
    *key = buffer_bytes(&encoded);
    return NULL;
}

/* The values of up to `most` leading columns, with commas between them. */
static const char *decode_columns(Arena *arena, const IndexKeys *keys, Bytes key, size_t most)
{
    ASSERT(span_contains(keys->span, key));
    Bytes rest = {key.data + keys->span.start.size, key.size - keys->span.start.size};
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < MIN(most, keys->columns.count); i++) {
        KeyColumn column = keys->columns.items[i];
        Value value;
        if (!key_decode(arena, &rest, column.type.id, column.order.descending, &value))
            break;
        buffer_append_text(&text, i > 0 ? ", " : "");
        value_format_literal(&text, column.type.id, &value);
    }
    return text.size > 0 ? buffer_text(&text) : "?";
}

const char *index_keys_decode(Arena *arena, const IndexKeys *keys, Bytes key)
{
    return decode_columns(arena, keys, key, 1);
}

const char *index_keys_decode_all(Arena *arena, const IndexKeys *keys, Bytes key)
{
    return decode_columns(arena, keys, key, SIZE_MAX);
}
