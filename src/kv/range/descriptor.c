#include "kv/range/descriptor.h"

#include "base/buffer.h"

RangeDescriptor *range_new(Arena *arena, uint64_t id, uint64_t generation, Span span,
                           NodeId leaseholder)
{
    RangeDescriptor *range = NEW_MESSAGE(arena, range_descriptor);
    range->id = id;
    range->generation = generation;
    range->start = bytes_to_field(bytes_copy(arena, span.start));
    range->end = bytes_to_field(bytes_copy(arena, span.end));
    range->leaseholder = leaseholder;
    return range;
}

RangeDescriptor *range_copy(Arena *arena, const RangeDescriptor *range)
{
    return range_new(arena, range->id, range->generation, range_span(range), range->leaseholder);
}

RangeDescriptor *range_root(Arena *arena)
{
    Span span = {bytes_of_text(ROOT_FIRST_KEY), bytes_of_text(KV_FIRST_KEY)};
    return range_new(arena, ROOT_RANGE_ID, 1, span, ROOT_NODE);
}

Span range_span(const RangeDescriptor *range)
{
    return (Span){bytes_of_field(range->start), bytes_of_field(range->end)};
}

Error *range_decode(Arena *arena, Bytes stored, RangeDescriptor **range)
{
    *range = message_unpack(arena, &range_descriptor__descriptor, stored);
    if (!*range || span_is_empty(range_span(*range)))
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "a range descriptor is damaged");
    return NULL;
}

static Bytes address_key(Arena *arena, Bytes end)
{
    Buffer key = {.arena = arena};
    buffer_append_text(&key, ADDRESS_PREFIX);
    buffer_append(&key, end);
    return buffer_bytes(&key);
}

KvRow *range_address(Arena *arena, const RangeDescriptor *range)
{
    Bytes key = address_key(arena, bytes_of_field(range->end));
    return kv_row_new(arena, (Version){.key = key, .value = message_pack(arena, &range->base)});
}

Span range_addresses_from(Arena *arena, Bytes key)
{
    Bytes first = bytes_successor(arena, address_key(arena, key));
    return (Span){first, bytes_of_text(CLUSTER_PREFIX)};
}

KvRow *kv_row_new(Arena *arena, Version version)
{
    KvRow *row = NEW_MESSAGE(arena, kv_row);
    row->key = bytes_to_field(version.key);
    row->value = bytes_to_field(version.value);
    row->is_absent = version.is_tombstone;
    row->timestamp = version.timestamp;
    return row;
}

KvSpan *kv_span_new(Arena *arena, Span span)
{
    KvSpan *message = NEW_MESSAGE(arena, kv_span);
    message->start = bytes_to_field(span.start);
    message->end = bytes_to_field(span.end);
    return message;
}

Version kv_row_version(const KvRow *row)
{
    return (Version){bytes_of_field(row->key), row->timestamp, kv_row_value(row), row->is_absent};
}

Bytes kv_row_value(const KvRow *row)
{
    if (row->is_absent)
        return (Bytes){0};
    return row->value.len > 0 ? bytes_of_field(row->value) : bytes_of_text("");
}

size_t kv_row_bytes(const KvRow *row)
{
    return row->key.len + row->value.len;
}
