/* What INSERT, UPDATE and DELETE have in common: a target, values for its columns, and RETURNING.
 */
#pragma once

#include "sql/bind/select.h"

/* The stored table of the statement, joined with its FROM or USING, and visible in the scope. */
Error *bind_target_rows(Scope *scope, const Statement *statement, const Relation **scan,
                        const Relation **rows);

/* The position of a column that is given a value. */
Error *find_assigned_column(const Binder *binder, const TableDescriptor *table, Name name,
                            uint32_t *position);

/* The column's default, whose volatile calls equal no others of the statement. */
const Expr *mention_default(Binder *binder, const ColumnDescriptor *column);

/* Gives the value the exact type of its column. One with no expression becomes the default. */
Error *assign_term(Binder *binder, const ColumnDescriptor *column, Term *value);

/* Over the target's columns as they were scanned. */
Error *bind_returning(Scope *scope, const Statement *statement, TargetList *returning);

/* Makes the statement a write of `rows`. `scan` is NULL if no expression can read the target. */
Error *finish_write(Binder *binder, Write write, const Relation *scan, const Relation *rows,
                    const TargetList *returning, BoundStatement *bound);

/* Computes the values beside all that `*rows` has. Where one is NULL, `row` keeps its column. */
ColumnList project_values(Binder *binder, const TableDescriptor *table, ColumnList row,
                          const Expr *const *values, const Relation **rows);

/* The same for the generated columns, which follow from the rest of the row. */
ColumnList project_generated(Binder *binder, const TableDescriptor *table, ColumnList row,
                             const Relation **rows);

/* update.c. Gives each column of the table its new value, or NULL if it is not assigned. */
Error *bind_assignments(Scope *scope, const Relation *scan, AssignmentList assignments,
                        const Expr ***assigned);

/* on_conflict.c. Adds the clause to an insert of `*rows`, whose target is the scope's `scan`. */
Error *bind_on_conflict(Scope *scope, const OnConflict *clause, const Relation *scan, Write *write,
                        const Relation **rows);
