/*
 * The memo holds many plans in little room: a group is a set of operators that give the same rows,
 * and an operator's inputs are groups. All of it lives in one arena.
 */
#pragma once

#include "base/map.h"
#include "sql/catalog/statistics.h"
#include "sql/opt/plan_node.h"

typedef struct Group Group;
typedef struct Dependencies Dependencies;
typedef struct Unnesting Unnesting;
typedef LIST(Group *) GroupList;
typedef LIST(Ordering) OrderingList;

/* What could go wrong if something were computed for rows that it was not written for. */
typedef enum Risk {
    RISK_NONE,
    RISK_OVERFLOW, /* only odd values fail, such as those at the edge of their type */
    RISK_ERROR,    /* ordinary values do, as in a division or a cast from text */
} Risk;

/* What decides where an expression may be moved. It covers the subqueries that it calls. */
typedef struct Traits {
    Bitset outer_values;
    bool has_subquery;
    bool has_correlated_subquery;
    bool is_volatile;
    Risk risk;
    double
        subquery_rows; /* about how many its correlated subqueries go over, for each evaluation */
} Traits;

/* One operand of a condition's AND. It keeps its identity as rules move it about. */
typedef struct Conjunct {
    uint32_t id;
    const Expr *expr;
    Bitset columns;
    Traits traits;
    Bitset rejects_null;       /* it is not true if any of these columns is null */
    bool awaits_join;          /* it can fail, and reads some of the memo's `unasked` columns */
    bool has_been_split;       /* it is an OR, and what it implies of each side is tested below */
    bool is_range;             /* it only compares one column with constants */
    bool is_equality;          /* it is `a = b`, and not volatile */
    Bitset operand_columns[2]; /* of an equality */
    double selectivity;
} Conjunct;

typedef LIST(const Conjunct *) ConjunctList;

/* Every operator can be run as it stands. The fields mean what they do in a PlanNode. */
typedef struct Operator {
    PlanKind kind; /* never a sort, which only the search adds */
    Group *input;
    Group *right;
    GroupList branches;
    ColumnList columns; /* that it reads from a table, or of values or a render */

    const TableDescriptor *table;
    const IndexDescriptor *index;
    ColumnList table_ids;    /* the column for each of the table's, fetched or not */
    SpanList spans;          /* none for the whole index */
    double span_selectivity; /* the share of the index that they hold, or that one look-up finds */
    size_t fixed_key_count;  /* how many leading keys have only one value in them */

    const Write *write;
    ExprRows rows;
    ExprList expressions;
    ConjunctList conjuncts;
    JoinKind join;
    ColumnList keys;
    ColumnList right_keys;
    AggregateList aggregates;
    const Window *window;
    Ordering ordering; /* that it needs its input in, or sorts it by */
    int64_t offset;
    int64_t limit;
    SetOperator set_operator;
    bool is_all;
    ColumnLists branch_columns;
    SetCallList set_calls;
    uint32_t work_table;
} Operator;

/* What a parent asks of a group. */
typedef struct Requirement {
    Ordering ordering;
    double row_goal; /* about how many rows it will read before it stops, or 0 for all */
} Requirement;

/* The cheapest way to meet one requirement. */
typedef struct Winner {
    const Group *group;
    Requirement required;
    const Operator *member;       /* NULL for a sort of its one input, which is of the same group */
    const struct Winner **inputs; /* one for each of the member's */
    bool is_found;                /* else `cost` is a bound that nothing was under */
    double cost;                  /* that the search compares, which a whim perturbs */
    double true_cost;
} Winner;

#define UNBOUNDED_ROWS UINT64_MAX

struct Group {
    uint32_t id;
    LIST(const Operator *) members; /* the first is the normal form */

    /* The logical properties. They hold whatever the tables hold, for any one set of outer values.
     */
    Bitset columns;  /* a member may give others too, which nothing reads */
    Bitset not_null; /* may name columns that it no longer gives, as may its dependencies */
    uint64_t min_rows;
    uint64_t max_rows;
    Traits traits;      /* of the expressions here and below */
    bool is_correlated; /* it can change from one run of a subquery to the next */
    bool keeps_order;   /* a derived table's ORDER BY is in force, and no rule may disturb it */

    /* Hints, which spare rules from searching below for what is not there. */
    Bitset restricted; /* columns that a range conjunct reads */
    Bitset padded;     /* columns that an outer join pads */

    /* Worked out when first asked for. */
    const Dependencies *dependencies;
    const OrderingList *cheap_orderings;

    double rows;
    double rerun_rows; /* that each run of a subquery goes over, here and below */
    bool is_explored;
    bool has_join_order; /* it is part of a larger join, whose orders are already in the memo */
    LIST(Winner *) winners;
};

/* Each is zero until it is first worked out. */
typedef struct ColumnFacts {
    double distinct_count; /* in the group that makes the column */
    const Expr *reference; /* shared by all the renders that hand it on */

    /* Of a table's column. */
    const TableDescriptor *table;
    uint32_t position;
    const ColumnStatistics *statistics; /* may be NULL */
    ColumnId first_of_scan;             /* the same for the columns of one mention of the table */
} ColumnFacts;

typedef struct Subquery {
    Group *group;
    ColumnList output; /* none under EXISTS */
    Unnesting *unnesting;
} Subquery;

typedef struct Memo {
    Arena *arena;
    ColumnInfoList columns;
    LIST(ColumnFacts) facts;   /* for each column */
    LIST(Subquery) subqueries; /* those built so far, numbered as in the bound query */
    size_t relation_count;     /* of the bound query, subqueries and all */
    GroupList groups;
    Map members; /* their fingerprints, to their groups */
    Buffer fingerprint;
    uint32_t conjunct_count;
    Risk risk;           /* the greatest of any expression */
    Risk condition_risk; /* and of any conjunct */
    Bitset unasked;      /* columns of joined subqueries, which have values that no row asks for */
    bool is_extracting_correlated;

    StatisticsSource statistics_source;
    Map statistics; /* by the id of each table that is read */
    Error *failure; /* to read those */

    TextList disabled_rules;
    TextList fired_rules;
    uint64_t whim;
} Memo;

/* Borrows `columns`, and leaves them unchanged. */
Memo *memo_create(Arena *arena, ColumnInfoList columns);

/* A column that is not in the bound query. */
ColumnId memo_add_column(Memo *memo, const char *name, Type type);

const Expr *memo_column_expr(const Memo *memo, ColumnId column);

/* The group that has this operator, which is new if none did. No rule is applied. */
Group *memo_intern(Memo *memo, const Operator *shape);

/* Adds another way to compute the group, unless it has that one already. */
void memo_add_member(Memo *memo, Group *group, const Operator *shape);

Bitset operator_columns(Memo *memo, const Operator *shape);

/* Of the operator's own expressions and work. */
Traits operator_traits(const Memo *memo, const Operator *shape);

static inline const Operator *group_normal_form(const Group *group)
{
    return group->members.items[0];
}

static inline bool is_whole_table_scan(const Operator *member)
{
    return member->kind == PLAN_SCAN && member->spans.count == 0 &&
           member->index == table_primary_index(member->table);
}

/* Whether it is the same in every run of a subquery, and so may read tables. */
static inline bool group_runs_once(const Group *group)
{
    return !group->is_correlated && !group->traits.is_volatile;
}
