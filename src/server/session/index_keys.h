/* Between an index's keys and their values as people write them. */
#pragma once

#include "sql/catalog/descriptor.h"

typedef struct KeyColumn {
    SortKey order;
    Type type;
} KeyColumn;

/* Where an index's keys are, and what they are made of. */
typedef struct IndexKeys {
    Span span;
    LIST(KeyColumn) columns;
} IndexKeys;

IndexKeys index_keys_of(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index);

/* The least key whose first columns have these values. 22023 if there are too many. */
Error *index_keys_encode(Arena *arena, const IndexKeys *keys, BytesList texts, Bytes *key);

/* The value of the first column, for any key of the span. */
const char *index_keys_decode(Arena *arena, const IndexKeys *keys, Bytes key);

/* Those of all its columns, with commas between them. */
const char *index_keys_decode_all(Arena *arena, const IndexKeys *keys, Bytes key);
