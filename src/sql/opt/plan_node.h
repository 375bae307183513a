/* The optimizer's choice: what to compute and by which algorithm, but not yet on which nodes. */
#pragma once

#include "sql/bind/bound.h"
#include "sql/catalog/statistics.h"

typedef LIST(ColumnList) ColumnLists;

typedef enum PlanKind {
    PLAN_SCAN,        /* `spans` of `index`, giving `table_columns` */
    PLAN_INDEX_JOIN,  /* fetches `table_columns` for the primary key `keys`, keeping the order */
    PLAN_VALUES,      /* `rows`, perhaps none */
    PLAN_FILTER,      /* `condition`; its columns are its input's */
    PLAN_RENDER,      /* `expressions`, one for each column */
    PLAN_HASH_JOIN,   /* `join` on `keys` = `right_keys` and `condition`; the right side is built */
    PLAN_MERGE_JOIN,  /* likewise; both sides come in `input_ordering`, which is over `keys` */
    PLAN_LOOKUP_JOIN, /* `join` on `condition`, with the rows of `index` that start with `keys` */
    PLAN_GROUP,       /* `keys`, then `aggregates` */
    PLAN_STREAM_GROUP,  /* likewise; the input comes in `input_ordering`, over some or all `keys` */
    PLAN_WINDOW,        /* `window`; its input's columns, then one for each call */
    PLAN_SORT,          /* by `ordering`; the input comes in `input_ordering`, a prefix of it */
    PLAN_LIMIT,         /* `offset` and `limit`, in its input's ordering */
    PLAN_TOP_K,         /* `offset` and `limit`, in `input_ordering`, which it sorts by */
    PLAN_WRITE,         /* `write`; its columns are its input's */
    PLAN_UNION_ALL,     /* the rows of each branch's `branch_columns` */
    PLAN_SET_OPERATION, /* likewise, but an INTERSECT or an EXCEPT */
    PLAN_DISTINCT,      /* the first row for each value of `keys`, presorted by `input_ordering` */
    PLAN_FETCH,       /* a limit whose offset and count are `expressions`, and its ties in `keys` */
    PLAN_PROJECT_SET, /* these four are as the relations of the same names */
    PLAN_LATERAL,
    PLAN_RECURSION, /* `keys` are the input's columns, one for each of its own */
    PLAN_WORK_TABLE,
    PLAN_KIND_COUNT,
} PlanKind;

/*
 * Only a filter, a render, a hash join, a lateral join or a recursion holds a correlated subquery.
 * But for a lookup join in a recursion, nothing that reads a table depends on an outer value, so a
 * subquery reads its tables once however often it runs.
 */
typedef struct PlanNode {
    PlanKind kind;
    ColumnList columns; /* distinct; a join's are the left's and then the right's */
    Ordering ordering;  /* over `columns`: the order that the parent needs, and no more */
    bool is_correlated; /* an outer value is used here or below */
    double estimated_rows;
    double cost;

    const struct PlanNode *input;
    const struct PlanNode *right;
    LIST(const struct PlanNode *) branches; /* any number of inputs, instead of those two */

    const TableDescriptor *table;
    const IndexDescriptor *index;
    ColumnList fetched;
    IndexList table_columns; /* for each of those, its position in the table */
    SpanList spans;          /* sorted and disjoint; at least one */
    bool is_constrained;     /* the spans are less than the whole index */
    bool is_reverse;         /* they are read from the last key to the first */
    const Write *write;
    ExprRows rows;
    const Expr *condition; /* NULL in a join that has only keys */
    ExprList expressions;
    JoinKind join;
    ColumnList keys;
    ColumnList right_keys;
    Ordering input_ordering;
    AggregateList aggregates;
    const Window *window;
    int64_t offset;
    int64_t limit;
    SetOperator set_operator;
    bool is_all;
    ColumnLists branch_columns; /* of each branch, one for each of `columns` */
    SetCallList set_calls;
    uint32_t work_table;
} PlanNode;

/* These three are for a PlanNode, and for an Operator too. */
#define INPUT_COUNT(node) ((node)->right ? 2 : (node)->input ? 1 : (node)->branches.count)

#define INPUT_AT(node, i)                                                                          \
    (!(node)->input ? (node)->branches.items[i] : (i) == 0 ? (node)->input : (node)->right)

#define EACH_INPUT(each, node)                                                                     \
    for (size_t each##_at = 0; each##_at < INPUT_COUNT(node); each##_at++)                         \
        for (__typeof__ (&*(node)->input)(each) = INPUT_AT(node, each##_at); (each); (each) = NULL)

typedef struct SubqueryPlan {
    ExprKind kind;
    const PlanNode *root; /* one column, or none under EXISTS; NULL if no longer used */
    bool is_correlated;
    ColumnList columns; /* of the root, in the order that its callers expect */
    bool is_volatile;
    bool is_write;
} SubqueryPlan;

typedef struct QueryPlan {
    ColumnInfoList columns;
    LIST(SubqueryPlan) subqueries; /* numbered as in the bound query */
    const PlanNode *root;
    ColumnList output;            /* of the root's columns; may repeat one */
    TextList fired_rules;         /* each once, in the order in which they first took effect */
    StatisticsUseList statistics; /* of each table that is read */
    bool has_recursion;
    const struct Memo *memo;
} QueryPlan;

/* One node on one line, without estimates or a newline. */
void plan_node_format(Buffer *out, const QueryPlan *plan, const PlanNode *node);

/* What a plan's text shows of each node besides its line. */
typedef struct PlanDetails {
    bool rows;
    bool cost;
    bool columns; /* and their ordering, on a line of their own */
} PlanDetails;

/* The indented tree, and then the subqueries. */
void query_plan_format(Buffer *out, const QueryPlan *plan, PlanDetails details);
