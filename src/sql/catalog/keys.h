/* Where tables lie in the key space. */
#pragma once

#include "sql/catalog/descriptor.h"

/* The first byte of every key that SQL stores. */
typedef enum KeySpace {
    KEY_SPACE_NAMES = 0x10,      /* a parent's id and a name, to an object's id */
    KEY_SPACE_OBJECTS = 0x11,    /* an object's id, to its descriptor */
    KEY_SPACE_COUNTERS = 0x12,   /* a table's hidden keys, a sequence's state; 0, the ids */
    KEY_SPACE_DEPENDENTS = 0x13, /* an object's id, and that of one which refers to it */
    KEY_SPACE_TEMPORARY = 0x14,  /* a gateway, and a temporary schema of one of its sessions */
    KEY_SPACE_LOCKS = 0x15,      /* a table's id; LOCK deletes it, for the sake of the intent */
    KEY_SPACE_STATISTICS = 0x1f, /* a table's id, to its statistics */
    KEY_SPACE_ROWS = 0x20,       /* table id, index id, and the key columns */
} KeySpace;

Bytes key_for_id(Arena *arena, KeySpace space, uint32_t id);

Span key_space_span(Arena *arena, KeySpace space);
Span table_span(Arena *arena, const TableDescriptor *table);

/* The declared keys, and in a secondary index then the primary key's columns that they lack. */
Ordering index_full_key(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index);

/* Every key of the index is this span's start, followed by key_encode of each key column. */
Span index_span(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index);

/*
 * Keys as a plan shows them, without the index's prefix: [/10, /20/'x'), or [min, max). The end of
 * all the keys that start with /'x' is /'x'/max.
 */
void index_format_span(Buffer *out, const TableDescriptor *table, const IndexDescriptor *index,
                       Span span);
