/* What names mean within one SELECT, and what binding its expressions gathers on the way. */
#pragma once

#include "sql/bind/binder.h"

/* A column as SQL sees it. Its value is a plain column, unless USING merged two. */
typedef struct NamedValue {
    const char *name;
    const Expr *value;
    bool *is_used; /* of a stored column, to be set if the query refers to it; else NULL */
} NamedValue;

static inline const Expr *named_value_use(const NamedValue *column)
{
    if (column->is_used)
        *column->is_used = true;
    return column->value;
}

typedef LIST(NamedValue) NamedValueList;

/* What a qualifier can name: a table, a derived table, or a join with an alias. */
typedef struct NamedTable {
    const char *name;
    bool is_aliased;
    NamedValueList columns;
    ViewSource *source;     /* if it is a table or a view */
    const Relation *scan;   /* if it is a table */
    const char *unlockable; /* what it is, as in "a join", if FOR UPDATE cannot name it */
} NamedTable;

typedef LIST(const NamedTable *) NamedTableList;

/* What a part of a FROM clause makes visible. */
typedef struct Namespace {
    NamedTableList tables;
    NamedValueList columns; /* those that need no qualifier, in the order of a star */
} Namespace;

typedef struct Grouping {
    Projection inputs; /* the keys and the aggregates' arguments */
    ColumnList keys;
    Bitset key_set;
    uint32_t largest_key_size;
    AggregateList aggregates;
    Map results;               /* of each aggregate, to share one that repeats */
    ColumnId first_own_column; /* those before it are made by the FROM clause */
    size_t aggregate_call_count;
    Position first_aggregate;   /* since this was last cleared */
    TermList column_references; /* to point at one that turns out to be ungrouped */
} Grouping;

typedef struct Scope {
    Binder *binder;
    struct Scope *parent;
    Namespace visible;
    NamedTableList all_tables; /* visible or not */

    /* What this subquery takes from its parent. NULL for a derived table, which shares them. */
    ExprSet *outer_values;

    /* The clause being bound, as in "not allowed in WHERE". NULL where aggregates are allowed. */
    const char *clause;
    Grouping grouping;

    /* Outside any query: the kind of expression, as in "cannot use subquery in DEFAULT expression".
     */
    const char *lone_expression;
    bool is_default;
    bool takes_defaults; /* the rows of an INSERT may say DEFAULT */

    bool keeps_unknown; /* an operand of a set operation leaves its literals untyped */

    const Select *select;   /* whose locking clauses apply to its FROM */
    const Lock *outer_lock; /* of the query that has this one as a derived table, or NULL */

    /* Subqueries by their text, where one must be recognized when it is written again. */
    Map *repeatable_subqueries;
} Scope;

/* The value of a column reference, in this scope's terms even if it belongs to an outer one. */
Error *scope_find_column(Scope *scope, const Syntax *reference, const Expr **value);

Error *scope_expand_star(Scope *scope, const Syntax *star, NamedValueList *columns);

/* How many of the columns have the name, and the first of them. */
size_t count_named(NamedValueList columns, const char *name, const NamedValue **first);

/* Whether PostgreSQL gives every table a column of this name. */
bool is_system_column(const char *name);
