/* The common tables of WITH. Each is a subquery that gives rows, unless it is inlined. */
#pragma once

#include "sql/bind/select.h"

/* How far the query of a common table has been bound, which says what its own name means there. */
typedef enum Progress {
    NOT_BEGUN,
    BEFORE_TERMS,
    IN_FIRST_TERM,
    IN_RECURSIVE_TERM,
    AFTER_TERMS,
    FINISHED,
} Progress;

struct CommonTable {
    const WithItem *item;
    Scope *scope;     /* that has its WITH */
    bool may_recurse; /* so it also sees itself and the tables after it */
    Progress progress;

    TextList names;
    const Expr *call; /* in the terms of `scope` */
    bool is_volatile;
    size_t reference_count;
    Relation *first_reference;

    uint32_t work_table; /* 0 unless it refers to itself */
    Scope *term_scope;
    TypeList work_types;
};

/* with.c. Binds the items, and makes them known to the scopes within this one. */
Error *with_begin(Scope *scope, const With *with);

/* Inlines what can be, once all that may refer to the items is bound. */
void with_finish(const Scope *scope);

/* Leaves `*relation` NULL if no common table has the item's name. */
Error *with_bind_reference(Scope *scope, const FromItem *item, const Relation **relation,
                           NamedTable *named);

/* Sets the table's names, given those of its query's columns. */
Error *common_table_name_columns(CommonTable *table, TextList names);

/* recursion.c. Binds the last operand of a UNION, in which the table may refer to itself. */
Error *recursion_bind_term(Scope *scope, const Select *select, const BoundSelect *first,
                           ExprSet *outer_values, BoundSelect *term);

/* Turns the UNION of the two terms into a recursion, if the second did refer to the table. */
Error *recursion_finish(Scope *scope, const Select *select, TermList first_output,
                        ExprList outer_values, BoundSelect *bound);

/* A reference to a table from within its own query. */
Error *recursion_bind_reference(Scope *scope, CommonTable *table, Position position,
                                const Relation **relation);
