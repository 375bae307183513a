/* Statements with every name resolved and every expression typed. */
#pragma once

#include "sql/bind/catalog_change.h"
#include "sql/expr/expr.h"
#include "sql/expr/window.h"
#include "sql/parse/join_kind.h"
#include "sql/parse/set_operator.h"

/* A position in the query's `columns`. Each column is made by exactly one relation. */
typedef uint32_t ColumnId;
typedef IndexList ColumnList;

/* The column of a table or a view that a value is, unchanged. Zeroed for any other value. */
typedef struct ColumnOrigin {
    ObjectId relation;
    uint16_t number; /* among its visible columns, from 1 */
} ColumnOrigin;

typedef struct ColumnInfo {
    const char *name;
    const char *qualifier; /* the table's alias, or NULL */
    Type type;
    ColumnOrigin origin;
} ColumnInfo;

typedef LIST(ColumnInfo) ColumnInfoList;

typedef LIST(ExprList) ExprRows;

/* A call of a function that returns a set. */
typedef struct SetCall {
    uint32_t function; /* a position in set_functions */
    ColumnList arguments;
    ColumnId result;
} SetCall;

typedef LIST(SetCall) SetCallList;

#define NO_LIMIT INT64_MAX

typedef enum WriteKind {
    WRITE_INSERT,
    WRITE_UPDATE,
    WRITE_DELETE,
    WRITE_UPSERT, /* INSERT ... ON CONFLICT DO UPDATE */
} WriteKind;

/*
 * A change to one row of a table. Each row lists columns of the table's types, in its order: all
 * of them for an update, the visible ones for an insert, and the table_key_columns for a delete.
 * The new row has its generated columns already. Constraints are the table's to tell.
 *
 * An insert passes over a row that repeats a key of one of its `arbiters`. An upsert's input is
 * the `proposed_row`, left joined on its one arbiter's keys with the `old_row`, which has every
 * column. It inserts the `new_row`, of the visible columns, if there is no old one. Otherwise it
 * updates that to the new one, but only if its `conditions` are true.
 */
typedef struct Write {
    WriteKind kind;
    const TableDescriptor *table;
    ColumnList old_row;
    ColumnList new_row;
    bool may_repeat_rows; /* a join may give an old row twice, and only the first time counts */
    IndexList arbiters;   /* positions among the table's indexes */
    ColumnList proposed_row;
    ColumnList conditions; /* one at most */
} Write;

typedef enum RelationKind {
    RELATION_SCAN,    /* `table`: a column for each of its own, the hidden one too */
    RELATION_VALUES,  /* `rows`; with no FROM, one row of no columns */
    RELATION_FILTER,  /* `condition` */
    RELATION_PROJECT, /* `expressions`, one for each column; one that passes through keeps its id */
    RELATION_JOIN,    /* `join`, `right`, `condition` (never NULL) */
    RELATION_GROUP,   /* `keys`, then `aggregates`; with no keys, exactly one row */
    RELATION_WINDOW,  /* its input's columns, then one for each call of `window` */
    RELATION_LIMIT,   /* `limit` rows after the first `offset` in `ordering` */
    RELATION_WRITE,   /* `write` for each row of its input; gives the rows that it wrote */

    RELATION_SET_OPERATION, /* of two or more `branches`, from the left; columns pair by position */
    RELATION_DISTINCT_ON,   /* of the rows with equal `keys`, the first in `ordering` */
    RELATION_FETCH, /* a limit whose offset and count are `expressions`, and its ties in `keys` */
    RELATION_PROJECT_SET, /* each input row with the values of `set_calls`, which run in step */

    /*
     * An inner or left `join`, on `condition`, of each input row with the rows of a subquery. The
     * only one of `expressions` is its EXPR_ROWS, and its columns follow the input's.
     */
    RELATION_LATERAL,

    /*
     * The input's rows, and then those of a subquery as above, run again and again until it gives
     * none. Each run sees the rows of the one before as `work_table`. Unless it `is_all`, a row
     * that came before is dropped. Columns pair by position.
     */
    RELATION_RECURSION,

    /* The rows of `work_table`. Its one expression is an outer value that only ties it there. */
    RELATION_WORK_TABLE,
} RelationKind;

typedef LIST(const struct Relation *) RelationList;

/* A bag of rows. Only a limit and the query itself ask for an order. */
typedef struct Relation {
    RelationKind kind;
    ColumnList columns; /* distinct */
    const struct Relation *input;
    const struct Relation *right;
    RelationList branches;
    const TableDescriptor *table;
    const Write *write;
    ExprRows rows;
    const Expr *condition;
    ExprList expressions;
    JoinKind join;
    ColumnList keys;
    AggregateList aggregates;
    const Window *window;
    Ordering ordering;
    int64_t offset;
    int64_t limit;
    SetOperator set_operator;
    bool is_all;
    SetCallList set_calls;
    uint32_t work_table;
} Relation;

/*
 * A subquery is closed: it sees its surroundings only as EXPR_OUTER. Its relation has one column,
 * or for EXISTS and EXPR_ROWS any number. It comes after every subquery that it uses. Several
 * expressions may use the same one.
 */
typedef struct BoundSubquery {
    ExprKind kind;
    const Relation *relation;
    bool is_correlated;
    bool is_inlined; /* its relation stands where it was used, and nothing calls it */
    bool is_write; /* of WITH: it runs once and to its end, before the query, even if nothing calls
                      it */
} BoundSubquery;

typedef struct BoundQuery {
    ColumnInfoList columns;
    LIST(BoundSubquery) subqueries;
    const Relation *relation;
    Ordering ordering;
    ColumnList output; /* of the relation's columns; may repeat one */
    TextList output_names;
    LIST(ColumnOrigin) output_origins;
    bool reads_clock; /* a literal such as 'today' has been read, so it must be bound anew each time
                       */
    bool has_recursion;
    bool has_constant_set_key; /* a key of a grouping set reads no column */
    bool reads_settings;       /* current_setting or set_config became a constant */
} BoundQuery;

typedef enum BoundKind {
    BOUND_QUERY, /* `query`: SELECT or VALUES */
    BOUND_WRITE, /* `write`, and `query`, which gives its RETURNING for each row written */
    BOUND_DDL,   /* `changes`, which IF EXISTS or IF NOT EXISTS may leave empty; then any `write` */
    BOUND_ANALYZE, /* `tables` */
    BOUND_SET,     /* `setting` to `values`, or to its default if there are none */
    BOUND_NOTHING,
} BoundKind;

typedef LIST(const TableDescriptor *) TableList;

typedef struct BoundStatement {
    BoundKind kind;
    BoundQuery query;
    const Write *write;
    ObjectList targets; /* the table of each write, those in WITH too */
    CatalogChangeList changes;
    ObjectId temporary_schema; /* if one of those creates the session's */
    ObjectList tables;
    const char *setting;
    TextList values;
    const Error *warning;
    LIST(const Error *) notices;
    const struct BoundCopy *copy; /* of COPY FROM; defined in copy.h */
    const char *lock;             /* as in "FOR UPDATE", if some query of it has such a clause */
} BoundStatement;

/* A copy that borrows nothing, without the qualifiers. */
ColumnInfoList result_columns_copy(Arena *arena, ColumnInfoList columns);

/* A ColumnNamer over a ColumnInfoList: the name and the id, as in "price:7". */
void column_format(const void *columns, Buffer *out, ColumnId column);

/* As in "a:1, b:2 DESC". NULLS FIRST or LAST appears only where it is not the default. */
void ordering_format(Buffer *out, const ColumnInfoList *columns, Ordering ordering);

/* As in "sum(DISTINCT a:0) FILTER b:1", and "window order by a:0: rank:1 := rank()". */
void aggregate_format(Buffer *out, const ColumnInfoList *columns, const Aggregate *aggregate);
void window_format(Buffer *out, const ColumnInfoList *columns, const Window *window);

/* As in "update t (a:0, b:1) to (a:0, b:2)". */
void write_format(Buffer *out, const ColumnInfoList *columns, const Write *write);

/* As in " a:2 := unnest(b:1)". */
void set_calls_format(Buffer *out, const ColumnInfoList *columns, SetCallList calls);

/* As in "union all". */
void set_operation_format(Buffer *out, SetOperator set_operator, bool is_all);

/* An indented tree. */
void bound_format(Buffer *out, const BoundStatement *statement);
