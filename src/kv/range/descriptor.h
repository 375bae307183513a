/* Range descriptors, their addresses in the root range, and the rows that messages carry. */
#pragma once

#include "kv/range/key_space.h"
#include "kv/store/store.h"
#include "proto/range.pb-c.h"
#include "runtime/message.h"

enum {
    ROOT_RANGE_ID = 1,
    FIRST_DATA_RANGE_ID = 2,
    MESSAGE_BYTES = 1 << 20, /* of rows in one message; the last row may go past this */
};

/* Copies the span. */
RangeDescriptor *range_new(Arena *arena, uint64_t id, uint64_t generation, Span span,
                           NodeId leaseholder);
RangeDescriptor *range_copy(Arena *arena, const RangeDescriptor *range);
RangeDescriptor *range_root(Arena *arena);
Span range_span(const RangeDescriptor *range);

/* A descriptor that was stored, or XX001. */
Error *range_decode(Arena *arena, Bytes stored, RangeDescriptor **range);

/* The row of the root range that says where `range` is. */
KvRow *range_address(Arena *arena, const RangeDescriptor *range);

/* The addresses of the range that holds `key` and of all later ones. */
Span range_addresses_from(Arena *arena, Bytes key);

/* These borrow the key and the value. */
KvRow *kv_row_new(Arena *arena, Version version);
KvSpan *kv_span_new(Arena *arena, Span span);
Version kv_row_version(const KvRow *row);

/* NULL data if, and only if, the row is absent. */
Bytes kv_row_value(const KvRow *row);

size_t kv_row_bytes(const KvRow *row);
