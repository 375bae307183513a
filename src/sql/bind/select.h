/* Binds SELECT and VALUES, and the clauses that they are made of. */
#pragma once

#include "sql/bind/scope.h"

/* An item of the select list, or one that only ORDER BY or GROUP BY asks for. */
typedef struct Target {
    Term term;
    const char *name;
    Position first_aggregate;
    Position first_window_call;
} Target;

typedef struct TargetList {
    LIST(Target) all;
    size_t output_count; /* the select list comes first */
} TargetList;

typedef struct BoundSelect {
    const Relation *relation;
    Ordering ordering;
    TermList output; /* each is a column of the relation, or a literal that was kept unknown */
    TextList names;
} BoundSelect;

/*
 * select.c. The scope is zeroed but for its binder, its parent and its outer values. An unknown
 * literal in the select list takes the type at its position in `wanted`, or else is text.
 */
Error *bind_select(Scope *scope, const Select *select, TypeIdList wanted, BoundSelect *bound);

/* The relation with its ordering in force, as a limit of all rows. */
const Relation *bound_select_rows(const Binder *binder, const BoundSelect *bound);

/* The same, with exactly the output's columns. */
const Relation *bound_select_relation(Binder *binder, const BoundSelect *bound);

/* subquery.c. The query of a subquery in an expression. */
Error *bind_closed_select(Scope *scope, const Syntax *subquery, ExprSet *outer_values,
                          BoundSelect *bound);

/* from.c. Both make their columns visible in the scope. */
Error *bind_from(Scope *scope, const Select *select, const Relation **relation);
Error *bind_values(Scope *scope, const Select *select, const Relation **relation);

const Relation *one_empty_row(const Binder *binder);

/* One row of VALUES, which must be as wide as the first. DEFAULT gives no expression. */
Error *bind_row(Scope *scope, const Select *values, size_t index, TermList *row);

/* targets.c */
const char *output_name(const Binder *binder, const SelectItem *item, const Expr *expr);
Error *bind_items(Scope *scope, const char *clause, SelectItemList items, TargetList *targets);
Error *bind_select_list(Scope *scope, const Select *select, TargetList *targets);

/* Here a key's `column` is a position among the targets. */
Error *bind_order_by(Scope *scope, const Select *select, TargetList *targets, Ordering *ordering);

/* Gives the position among the grouping's keys. */
Error *bind_group_key(Scope *scope, const Syntax *item, TargetList *targets, uint32_t *position);
Error *bind_distinct_on(Scope *scope, const Select *select, TargetList *targets, Ordering ordering,
                        IndexList *keys);

/* from_functions.c. Gives the relation, its columns, and the name that it has without an alias. */
Error *bind_functions(Scope *scope, const FromItem *item, const Relation **relation,
                      NamedTable *named);

/* group_by.c */
Bytes group_keys_as_text(Arena *arena, const Select *select); /* with the outputs that they name */
Error *bind_group_by(Scope *scope, const Select *select, TargetList *targets);

/* set_operation.c. It leaves the chain's ORDER BY and LIMIT to the caller. */
Error *bind_set_operation(Scope *scope, const Select *select, BoundSelect *bound);

/* limit.c. A count that is absent is a null bigint. */
typedef struct RowCounts {
    const Expr *offset;
    const Expr *limit;
    bool with_ties;
} RowCounts;

Error *bind_row_counts(Scope *scope, const Select *select, RowCounts *counts);
Error *add_limit(const Binder *binder, RowCounts counts, BoundSelect *bound);

/* Sorts, and drops the rows that are past the limit. Leaves in `counts` what is still to apply. */
Error *add_early_limit(const Binder *binder, RowCounts *counts, BoundSelect *bound);

/* The first `limit` rows in that order, which stays in force (OPT-29). */
const Relation *first_rows(const Binder *binder, const Relation *rows, Ordering ordering,
                           int64_t limit);

/* locking.c. The clause that covers a table of the scope's FROM, or NULL. */
const Lock *lock_on_table(const Scope *scope, const char *name);

/* For a scope whose clauses are all bound. */
Error *bind_locks(Scope *scope, const Select *select);
