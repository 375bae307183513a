/*
 * The memo holds many plans in little room: a group is a set of operators that give the same rows,
 * and an operator's inputs are groups. All of it lives in one arena.
 */
#pragma once

#include "base/map.h"
#include "sql/opt/plan_node.h"

typedef struct Group Group;
typedef LIST(Group *) GroupList;

/* One operand of a condition's AND. It keeps its identity as rules move it about. */
typedef struct Conjunct {
    uint32_t id;
    const Expr *expr;
    Bitset columns;
    bool uses_outer_value;
    bool has_correlated_subquery;
    double selectivity;
} Conjunct;

typedef LIST(const Conjunct *) ConjunctList;

/* Every operator can be run as it stands. The fields mean what they do in a PlanNode. */
typedef struct Operator {
    PlanKind kind; /* never a sort, which only the search adds */
    Group *input;
    Group *right;
    GroupList branches;
    ColumnList columns; /* of a scan, index join, values or render */

    const TableDescriptor *table;
    const IndexDescriptor *index;
    ColumnList table_ids;    /* the column for each of the table's, fetched or not */
    SpanList spans;          /* none for the whole index */
    double span_selectivity; /* the share of the index that they hold */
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
    Ordering ordering; /* of a limit */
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
    double cost;
} Winner;

#define UNBOUNDED_ROWS UINT64_MAX

struct Group {
    uint32_t id;
    LIST(const Operator *) members; /* the first is the normal form */

    Bitset columns;     /* a member may give others too, which nothing reads */
    bool is_correlated; /* an outer value is used here or below */
    uint64_t min_rows;  /* both hold whatever the tables hold */
    uint64_t max_rows;
    double rows;

    bool is_explored;
    bool has_join_order; /* it is part of a larger join, whose orders are already in the memo */
    LIST(const Winner *) winners;
};

/* Each is zero until it is first worked out. */
typedef struct ColumnFacts {
    double distinct_count; /* in the group that makes the column */
    const Expr *reference; /* shared by all the renders that hand it on */
} ColumnFacts;

typedef struct Memo {
    Arena *arena;
    ColumnInfoList columns;
    LIST(ColumnFacts) facts; /* for each column */
    Map groups;              /* by the fingerprints of their members */
    Buffer fingerprint;
    uint32_t group_count;
    uint32_t conjunct_count;
    TextList fired_rules;
    Error *refusal; /* why the query cannot be planned, if a rule found that it cannot */
} Memo;

/* Borrows `columns`, and leaves them unchanged. */
Memo memo_create(Arena *arena, ColumnInfoList columns);

/* A column that is not in the bound query. */
ColumnId memo_add_column(Memo *memo, const char *name, Type type);

const Expr *memo_column_expr(const Memo *memo, ColumnId column);

/* The group that has this operator, which is new if none did. No rule is applied. */
Group *memo_intern(Memo *memo, const Operator *shape);

/* Adds another way to compute the group, unless it has that one already. */
void memo_add_member(Memo *memo, Group *group, const Operator *shape);

Bitset operator_columns(Memo *memo, const Operator *shape);

static inline const Operator *group_normal_form(const Group *group)
{
    return group->members.items[0];
}

/* Whether the join gives rows with nulls in place of that side's columns. */
static inline bool join_pads_left(JoinKind join)
{
    return join == JOIN_RIGHT || join == JOIN_FULL;
}

static inline bool join_pads_right(JoinKind join)
{
    return join == JOIN_LEFT || join == JOIN_FULL;
}
