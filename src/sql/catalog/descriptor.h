/* What the catalog knows of a table. A descriptor never changes once it is shared. */
#pragma once

#include "proto/catalog.pb-c.h"
#include "sql/types/batch.h"

typedef struct ColumnDescriptor {
    const char *name;
    Type type;
    bool not_null;
    bool is_hidden;          /* the bigint that keys a table with no primary key; always last */
    uint64_t distinct_count; /* if the table has statistics */
} ColumnDescriptor;

typedef struct IndexDescriptor {
    uint32_t id; /* within the table, never reused */
    const char *name;
    bool is_unique;
    bool is_constraint; /* made by PRIMARY KEY or UNIQUE, so it cannot be dropped by itself */
    Ordering keys;      /* as declared; `column` is a position in the table */
} IndexDescriptor;

typedef struct TableDescriptor {
    uint32_t id;
    const char *name;
    LIST(ColumnDescriptor) columns;
    LIST(IndexDescriptor) indexes; /* the first is the primary index */
    uint32_t next_index_id;
    bool has_statistics;
    uint64_t row_count;
} TableDescriptor;

/* How the binder finds tables. */
typedef struct Resolver {
    /* The table that has this name, or has an index of this name; else NULL. May yield. */
    Error *(*find)(void *context, Arena *arena, const char *name, const TableDescriptor **table);
    void *context;
} Resolver;

/* Both return NULL if there is none. No name finds a hidden column. */
const ColumnDescriptor *table_find_column(const TableDescriptor *table, Bytes name);
const IndexDescriptor *table_find_index(const TableDescriptor *table, const char *name);

const IndexDescriptor *table_primary_index(const TableDescriptor *table);
size_t table_visible_column_count(const TableDescriptor *table);

/* Whether the column is among the index's declared keys. */
bool index_has_key_column(const IndexDescriptor *index, uint32_t column);

/* Whether the index can be read for this column: it is primary, or has it in either key. */
bool index_holds_column(const TableDescriptor *table, const IndexDescriptor *index,
                        uint32_t column);

/* A copy that borrows nothing, which its owner may change. */
TableDescriptor *table_copy(Arena *arena, const TableDescriptor *table);

/* Both borrow the names. A malformed spec is XX001. */
TableSpec *table_to_spec(Arena *arena, const TableDescriptor *table);
Error *table_from_spec(Arena *arena, const TableSpec *spec, TableDescriptor **table);
