/* Binds the statements that are not queries, and the names of the tables that any statement uses.
 */
#pragma once

#include "sql/bind/scope.h"

/* stored_relation.c. Of `named` it fills in the columns, the source, and for a table the scan. */
Error *bind_stored_relation(Binder *binder, const FromItem *item, const Relation **relation,
                            NamedTable *named);

/* As binder_require, but within a view it is the view's owner who needs the privilege. */
Requirement *require_of_reader(Binder *binder, const Object *object, Privilege privilege);

/* What the name means, in a view too, which comes to depend on it. */
Error *find_source(Binder *binder, TableName name, ViewSource **source, const Object **object);

/* The table that a statement writes, for which it will need the privilege. */
Error *require_target(Binder *binder, TableName name, Privilege privilege,
                      const TableDescriptor **table);

typedef Error *StatementBinder(Binder *binder, const Statement *statement, BoundStatement *bound);

/* bind.c. Any statement, whose own WITH goes into the scope, which is new. */
Error *bind_within_with(Scope *scope, const Statement *statement, BoundStatement *bound);

/* analyze.c */
StatementBinder bind_analyze;

/* copy.c */
StatementBinder bind_copy;

/* ddl.c */
StatementBinder bind_ddl;

/* insert.c */
StatementBinder bind_insert;

/* update.c */
StatementBinder bind_update, bind_delete;
