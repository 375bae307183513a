/* What the catalog knows of a table. A descriptor never changes once it is shared. */
#pragma once

#include "sql/catalog/constraint.h"

typedef struct ColumnDescriptor {
    uint32_t id; /* within the table, never reused */
    const char *name;
    Type type;
    const Expr *default_value; /* as written, before any cast; or NULL */
    const Expr *generator;     /* of a stored column, from positions in its row; else NULL */
    Generation generation;
    bool not_null;
    bool is_hidden; /* the bigint that keys a table with no primary key; always last */
    const char *comment;
} ColumnDescriptor;

typedef LIST(ColumnDescriptor) ColumnDescriptorList;

/* Names one run of CREATE INDEX, for all time. */
typedef struct BuildId {
    uint32_t node;
    uint64_t number;
} BuildId;

typedef struct IndexDescriptor {
    uint32_t id; /* within the table, never reused */
    const char *name;
    bool is_unique;
    bool nulls_not_distinct;
    bool is_constraint; /* made by PRIMARY KEY or UNIQUE, so it cannot be dropped by itself */
    Ordering keys;      /* as declared; `column` is a position in the table */
    BuildId build;      /* of a write-only index */
    const char *comment;
    const char *constraint_comment;
} IndexDescriptor;

typedef LIST(IndexDescriptor) IndexDescriptorList;

typedef struct TableDescriptor {
    uint32_t id;
    const char *name;
    ColumnDescriptorList columns;
    IndexDescriptorList indexes; /* the readable ones; the first is the primary index */
    IndexDescriptorList
        write_only_indexes;     /* being built: they may lack entries, and own no name */
    ConstraintList constraints; /* in order of name */
    IndexList referrers;        /* the ids of the tables that have a foreign key to this one */
    uint32_t next_column_id;
    uint32_t next_index_id;
} TableDescriptor;

/* These return NULL if there is none. No name finds a hidden column, or its index. */
const ColumnDescriptor *table_find_column(const TableDescriptor *table, Bytes name);
const IndexDescriptor *table_find_index(const TableDescriptor *table, const char *name);

const Constraint *table_find_constraint(const TableDescriptor *table, const char *name);

/* The positions of the columns with these ids, all of which the table has. */
IndexList table_positions(Arena *arena, const TableDescriptor *table, IndexList ids);

/* The first unique index whose keys are exactly the columns at these positions, or NULL. */
const IndexDescriptor *table_index_on(const TableDescriptor *table, IndexList positions);
bool index_is_unique_on(const IndexDescriptor *index, IndexList positions);

const IndexDescriptor *table_primary_index(const TableDescriptor *table);
bool table_has_hidden_key(const TableDescriptor *table);
size_t table_visible_column_count(const TableDescriptor *table);

/* The indexes that a writer must keep up: the readable ones, and then the write-only ones. */
IndexDescriptorList table_written_indexes(Arena *arena, const TableDescriptor *table);

/* NULL if none has the id. */
const IndexDescriptor *index_with_id(IndexDescriptorList indexes, uint32_t id);

/* The column's default or else a null, of exactly its type. */
const Expr *column_default(Arena *arena, const ColumnDescriptor *column);

/* Whether the column is among the index's declared keys. */
bool index_has_key_column(const IndexDescriptor *index, uint32_t column);

/* Whether the index can be read for this column: it is primary, or has it in either key. */
bool index_holds_column(const TableDescriptor *table, const IndexDescriptor *index,
                        uint32_t column);
bool index_holds_columns(const TableDescriptor *table, const IndexDescriptor *index,
                         IndexList columns);

/* A copy that its owner may change. It borrows only names, expressions and what a constraint holds.
 */
TableDescriptor *table_copy(Arena *arena, const TableDescriptor *table);

/* These borrow what they are given. A malformed spec is XX001, or false. */
ColumnSpec *column_to_spec(Arena *arena, const ColumnDescriptor *column);
bool column_from_spec(Arena *arena, const ColumnSpec *spec, ColumnDescriptor *column);
TableSpec *table_to_spec(Arena *arena, const TableDescriptor *table);
Error *table_from_spec(Arena *arena, const TableSpec *spec, TableDescriptor **table);
