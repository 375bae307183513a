/* A table's descriptor while CREATE TABLE, CREATE INDEX or ALTER TABLE works on it. Private. */
#pragma once

#include "sql/bind/ddl.h"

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

Error *table_edit_add_column(TableEdit *edit, const ColumnDefinition *definition);

/* Takes the indexes on the column with it. */
void table_edit_drop_column(TableEdit *edit, uint32_t position);

Error *table_edit_add_index(TableEdit *edit, const IndexDefinition *definition, bool is_constraint);
void table_edit_set_primary(TableEdit *edit, IndexDescriptor index);
void table_edit_drop_index(TableEdit *edit, const IndexDescriptor *index);

/* Checks the constraints, and adds an index for each distinct one. */
Error *table_edit_add_constraints(TableEdit *edit, IndexDefinitionList constraints);

/* Checks the expression, and makes it the column's default. Accepts NULL. */
Error *set_default(Draft *draft, ColumnDescriptor *column, const Syntax *syntax);

Error *report_missing_column(const TableEdit *edit, const char *name);
Error *report_taken_column(const Draft *draft, const char *name, const char *relation);
Error *report_repeated_column(const Draft *draft, const char *name);

/* 42701 if PostgreSQL gives every table a column of this name. */
Error *check_column_name(const Draft *draft, const char *name);
Error *check_column_count(const Draft *draft, size_t count);
Error *check_index_count(const Draft *draft, size_t count);

/* ddl_index_name.c. Whether another relation of the schema has the name, or this table does. */
Error *name_is_taken(const TableEdit *edit, const char *name, bool *is_taken);

/* A free name made of the table's, the columns' and the label, as in "t_a_b_key". */
Error *choose_index_name(const TableEdit *edit, TextList columns, const char *label,
                         const char **name);
