/* A table's descriptor while CREATE TABLE, CREATE INDEX or ALTER TABLE works on it. Private. */
#pragma once

#include "sql/bind/ddl.h"
#include "sql/bind/scope.h"

/* Until it is finished, the table has no hidden key, and so it may have no primary index. */
typedef struct TableEdit {
    Draft *draft;
    Object *object;
    TableDescriptor *table;
    const TableDescriptor *old; /* NULL for a new table */
    bool has_primary_key;
    ExprList values; /* of each column, from the old row */
} TableEdit;

/* A new table has no descriptor yet. */
TableEdit table_edit_start(Draft *draft, const Object *object);
Error *table_edit_finish(TableEdit *edit);

/* A stored column still needs its generator, once the columns that it may read are there. */
Error *table_edit_add_column(TableEdit *edit, const ColumnDefinition *definition);

Error *table_edit_set_generator(TableEdit *edit, const ColumnDefinition *definition);

/* For an expression over one row of a table, whose columns it reads by position. */
Scope scope_of_row(Binder *binder, const char *table, NamedValueList columns);
NamedValueList columns_of_row(Arena *arena, const TableDescriptor *table);

/* Adds `shift` to each position that the expression reads, from `first` on. Accepts NULL. */
const Expr *shift_columns(Arena *arena, const Expr *expr, uint32_t first, int shift);

void table_edit_drop_constraints_on(TableEdit *edit, uint32_t column_id);

/* Takes the indexes on the column with it. Nothing else may still read it. */
void table_edit_drop_column(TableEdit *edit, uint32_t position);

Error *table_edit_add_index(TableEdit *edit, const IndexDefinition *definition, bool is_constraint);
void table_edit_set_primary(TableEdit *edit, IndexDescriptor index);
void table_edit_drop_index(TableEdit *edit, const IndexDescriptor *index);

/* Checks the constraints, and adds an index for each distinct one. */
Error *table_edit_add_keys(TableEdit *edit, IndexDefinitionList constraints);

/* Checks the expression, and makes it the column's default. Accepts NULL. */
Error *set_default(Draft *draft, ColumnDescriptor *column, const Syntax *syntax);

Error *report_missing_column(const TableEdit *edit, const char *name);
Error *report_taken_column(const Draft *draft, const char *name, const char *relation);
Error *report_repeated_column(const Draft *draft, const char *name);

/* 42701 if PostgreSQL gives every table a column of this name. */
Error *check_column_name(const Draft *draft, const char *name);
Error *check_column_count(const Draft *draft, size_t count);
Error *check_index_count(const Draft *draft, size_t count);

/* ddl_part_name.c. Whether another relation of the schema has the name, or this table does. */
Error *name_is_taken(const TableEdit *edit, const char *name, bool *is_taken);
bool has_constraint_named(const TableDescriptor *table, const char *name);

/* A free name made of the table's, the columns' and the label, as in "t_a_b_key". */
Error *choose_name(const TableEdit *edit, TextList columns, const char *label, const char **name);

/* ddl_constraint.c. Adds those of one kind. */
Error *table_edit_add_constraints(TableEdit *edit, const Additions *additions, ConstraintKind kind);
Error *report_taken_constraint(const Draft *draft, const char *name, const char *table);

/* Puts it in its place by name. 42710 if that is taken. */
Error *table_insert_constraint(const Draft *draft, TableDescriptor *table, Constraint constraint);

/* Has the rows checked against the table's constraint. */
Error *draft_prove(Draft *draft, const Object *table, const Constraint *constraint);

/* Binds again, and has proved again, whatever involves a column whose type has changed. */
Error *table_edit_renew_constraints(TableEdit *edit, uint32_t column_id);

/* ddl_foreign_key.c */
Error *table_edit_add_foreign_key(TableEdit *edit, const ConstraintDefinition *definition);

/* Has the rows of both tables checked against it. 42804 if their columns cannot be compared. */
Error *draft_prove_foreign_key(Draft *draft, const Object *table, const Constraint *key);

/*
 * Drops the foreign keys that rely on the index, which is about to go. Unless it `cascades`, there
 * must be none: `description` is then for the error.
 */
Error *drop_keys_on_index(Draft *draft, const Object *table, const IndexDescriptor *index,
                          bool cascades, const char *description);

/* ddl_sequence.c. Gives a serial or an identity column its sequence, and the default to match. */
Error *table_edit_add_sequence(TableEdit *edit, ColumnDescriptor *column,
                               const SequenceOptions *options);

/* The options that would make a sequence like the one of this identity column. */
Error *copy_identity_options(const Draft *draft, const ColumnDescriptor *column,
                             SequenceOptions *options);
Error *find_identity_sequence(const Draft *draft, const ColumnDescriptor *column,
                              const Object **sequence);

/* ddl_like.c. The first appends to the list what the second needs. */
typedef struct Likeness {
    const TableDescriptor *model;
    uint32_t options;
    uint32_t first_column; /* the position of the model's first in the new table */
} Likeness;

typedef LIST(Likeness) LikenessList;

Error *table_edit_add_like_columns(TableEdit *edit, const ColumnDefinition *like,
                                   LikenessList *likenesses);
Error *table_edit_add_like_constraints(TableEdit *edit, const Likeness *likeness);
