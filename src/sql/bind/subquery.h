/* Closed relations, and the expressions and relations that call them. */
#pragma once

#include "sql/bind/scope.h"

/* Makes the relation a subquery of the shape's kind. The outer values join the shape's arguments.
 */
Error *subquery_add(Binder *binder, const Relation *relation, const char *name,
                    ExprList outer_values, Expr *shape);

/* The same, for a subquery that gives rows. */
Error *subquery_add_rows(Binder *binder, const Relation *relation, ExprList outer_values,
                         const Expr **call);

/* The rows of a call that reads no column, as `columns`. */
Relation relation_of_call(const Binder *binder, const Expr *call, ColumnList columns);

/* Makes a closed relation, whose outer values read no column, fit to stand outside its scope. */
Error *relation_open(Binder *binder, ExprList outer_values, const Relation **relation);

/* New columns, with the names and types of these. */
ColumnList columns_like(Binder *binder, ColumnList columns);

/* The call as `scope` makes it, if its arguments are in the terms of `owner`. */
const Expr *call_carried_inward(Scope *scope, Scope *owner, const Expr *call);
