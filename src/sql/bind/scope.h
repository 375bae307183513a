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
    bool is_target;         /* of a write */
} NamedTable;

typedef LIST(const NamedTable *) NamedTableList;

/* What a part of a FROM clause makes visible. */
typedef struct Namespace {
    NamedTableList tables;
    NamedValueList columns; /* those that need no qualifier, in the order of a star */
} Namespace;

/* Each holds positions among a grouping's keys. */
typedef LIST(Bitset) KeySets;

/* A call of GROUPING. */
typedef struct KeyTest {
    TermList arguments;
    ColumnId result;
} KeyTest;

typedef struct Grouping {
    Projection inputs; /* the keys and the aggregates' arguments */
    ColumnList keys;
    Bitset key_set;
    uint32_t largest_key_size;
    AggregateList aggregates;
    Map results;               /* of each aggregate, to share one that repeats */
    ColumnId first_own_column; /* those before it are made by the FROM clause */
    Bitset set_results;        /* of the calls that are made below the grouping */
    size_t aggregate_call_count;
    Position first_aggregate;   /* since this was last cleared */
    TermList column_references; /* to point at one that turns out to be ungrouped */

    KeySets sets;             /* none without GROUP BY */
    size_t written_key_count; /* any later keys depend on a primary key that is in every set */
    ColumnList key_outputs;   /* for each key, the column that has it above the grouping */
    LIST(KeyTest) key_tests;
    ExprSet tested; /* the arguments of each of those */
} Grouping;

struct PendingCall {
    uint32_t function;
    ExprList arguments;
    ColumnId result;
    uint32_t level; /* 0 if it has no other call among its arguments */
    bool is_placed;
};

/* The calls of functions that return sets. Above them, each is just its result column. */
typedef struct SetCalls {
    ExprSet distinct;
    LIST(struct PendingCall) calls; /* one for each of those */
    Position latest;                /* of the last that was bound */
    Position innermost;             /* of the last at level 0 */
    uint32_t height;                /* one more than the highest level, since this was cleared */
} SetCalls;

typedef struct CommonTable CommonTable;

/* A join with something lateral on its right takes two scopes, between the query and that item. */
typedef enum ScopeRole {
    SCOPE_QUERY,
    SCOPE_LEFT_SIDE,  /* shows the left side, but only to what is lateral */
    SCOPE_RIGHT_SIDE, /* within that; the right side is bound here */
    SCOPE_PROBE,      /* only finds out which scope an expression reads */
} ScopeRole;

/* Until the relations are stacked, its columns are positions among the Windowing's inputs. */
typedef struct WindowDefinition {
    const WindowSyntax *syntax;
    Window window;
    Frame frame;
    Map results; /* of each call, to share one that repeats */
} WindowDefinition;

typedef struct Windowing {
    ExprSet inputs;
    LIST(WindowDefinition *) definitions; /* those with names come first */
    Map by_text;
    size_t call_count;
    Position first_call; /* since this was last cleared */
    bool is_defining;    /* the definitions are being bound */
} Windowing;

typedef struct Scope {
    Binder *binder;
    struct Scope *parent;
    ScopeRole role;
    Namespace visible;
    NamedTableList all_tables; /* visible or not */

    /* What this subquery takes from its parent. NULL for a derived table, which shares them. */
    ExprSet *outer_values;

    /* The clause being bound, as in "not allowed in WHERE". NULL where aggregates are allowed. */
    const char *clause;
    Grouping grouping;
    Windowing windowing;

    /* Outside any query: the kind of expression, as in "cannot use subquery in DEFAULT expression".
     */
    const char *lone_expression;
    bool is_default;
    bool takes_defaults; /* the rows of an INSERT may say DEFAULT */

    bool keeps_unknown; /* an operand of a set operation leaves its literals untyped */

    const Select *select;   /* whose locking clauses apply to its FROM */
    const Lock *outer_lock; /* of the query that has this one as a derived table, or NULL */

    SetCalls sets;
    bool allows_sets; /* in the expression being bound */

    bool is_lateral;
    bool is_out_of_bounds; /* a left side that a right or full join forbids its right to read */
    struct Scope *nearest_read; /* of a probe: the innermost scope outside it that it has read */

    Map *common_tables;         /* of its WITH, by name; or NULL */
    const CommonTable *defines; /* the one whose query is directly within, or NULL */
    CommonTable *recursion;     /* the one that this very query may make recursive, or NULL */
    const char *barrier; /* what is being bound, if no recursive reference may be within it */
    bool reads_work_table;

    /* Subqueries by their text, where one must be recognized when it is written again. */
    Map *repeatable_subqueries;
    Bytes key_text;   /* what GROUP BY stands for, whose volatile subqueries count too */
    bool seeks_match; /* what is being bound may repeat a target, so even volatile ones count */
} Scope;

/* The scope of the query whose FROM clause is being bound in `scope`. */
Scope *scope_query(Scope *scope);

/* BIND-21: a value of `owner` becomes an outer value of each subquery on the way in to `scope`. */
const Expr *scope_carry_inward(Scope *scope, Scope *owner, const Expr *value, Position position);

/* The value of a column reference, in this scope's terms even if it belongs to an outer one. */
Error *scope_find_column(Scope *scope, const Syntax *reference, const Expr **value);

Error *scope_expand_star(Scope *scope, const Syntax *star, NamedValueList *columns);

/* The `table.*` that the syntax is, or that it means by a table's name alone. Otherwise NULL. */
const Syntax *scope_whole_row(Scope *scope, const Syntax *syntax);

/* A value that is null just where an outer join has padded the table. 0A000 unless it is stored. */
Error *scope_row_witness(Scope *scope, const Syntax *star, const Expr **value);

/* How many of the columns have the name, and the first of them. */
size_t count_named(NamedValueList columns, const char *name, const NamedValue **first);

/* Whether PostgreSQL gives every table a column of this name. */
bool is_system_column(const char *name);
