/* Typed scalar expressions: immutable trees, the same from the binder to the processors. */
#pragma once

#include "base/bitset.h"
#include "proto/expr.pb-c.h"
#include "sql/expr/function.h"

/* The deepest tree that a node accepts, which bounds the recursion of every walk. */
enum {
    EXPR_MAX_DEPTH = 4096
};

/* The numbers of the kinds and the comparisons are sent between nodes. */
typedef enum ExprKind {
    EXPR_CONSTANT, /* `index`: the number of the parameter that it stands for, or 0 */
    EXPR_COLUMN,   /* `index`: a ColumnId, or in a processor a position in the batch */
    EXPR_OUTER,    /* `index`: which of the enclosing subquery's outer values */
    EXPR_CALL,     /* `function` of the arguments; `index` numbers a volatile mention */
    EXPR_CAST,     /* of the one argument to `type` */
    EXPR_COMPARE,  /* `comparison` of two arguments of comparable types */
    EXPR_AND,      /* two or more arguments, each evaluated only if those before leave it open */
    EXPR_OR,       /* likewise */
    EXPR_NOT,
    EXPR_IS_NULL,
    EXPR_IN,   /* the first argument among the others, all of comparable types */
    EXPR_CASE, /* condition, result, condition, result, ..., and the ELSE result */
    EXPR_COALESCE,
    /* Subquery number `index`. The arguments are its outer values: none if it is uncorrelated. */
    EXPR_SCALAR_SUBQUERY,
    EXPR_EXISTS,
    EXPR_ANY, /* `first comparison ANY (subquery)`; the outer values follow the first argument */
    /* All the rows of a subquery of any width. Only a relation calls it: it is never evaluated or
     * sent. */
    EXPR_ROWS,
} ExprKind;

typedef enum Comparison {
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_LESS,
    COMPARE_LESS_OR_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_OR_EQUAL,
    COMPARE_DISTINCT, /* IS DISTINCT FROM, which is never null */
    COMPARE_NOT_DISTINCT,
} Comparison;

typedef struct Expr Expr;
typedef LIST(const Expr *) ExprList;

/* The items of a long IN list, arranged for searching. */
typedef struct SortedItems {
    Vector constants; /* ascending, with nulls last */
    size_t constant_count;
    ExprList others;
} SortedItems;

/* Subtrees may be shared. `size` counts a shared one each time, as every walk does. */
struct Expr {
    ExprKind kind;
    Type type;
    ExprList arguments;
    uint32_t index;
    Comparison comparison;
    const Function *function;
    bool clips; /* a cast that cuts a long string or limits a timestamp, instead of failing */
    Value value;

    /* Derived by expr_new. */
    uint32_t depth; /* these two saturate */
    uint32_t size;
    Volatility volatility; /* the greatest in the tree, whose subqueries it does not look into */
    const SortedItems *sorted_items; /* NULL for all but a long IN list */
};

/* A copy of `shape` with the derived fields filled in. It borrows the list of arguments. */
const Expr *expr_new(Arena *arena, Expr shape);

const Expr *expr_constant(Arena *arena, Type type, Value value);
const Expr *expr_boolean(Arena *arena, bool truth);
const Expr *expr_column(Arena *arena, Type type, uint32_t column);
const Expr *expr_call(Arena *arena, const Function *function, ExprList arguments);
const Expr *expr_cast(Arena *arena, const Expr *argument, Type type, bool clips);
const Expr *expr_compare(Arena *arena, Comparison comparison, const Expr *left, const Expr *right);
const Expr *expr_not(Arena *arena, const Expr *argument);
const Expr *expr_is_null(Arena *arena, const Expr *argument);

/* What a call's pseudo-types stand for: the element type, by its arguments. Unknown if none. */
TypeId expr_call_element(const Function *function, ExprList arguments);

/* Of no operands these are true and false, and of one, that operand. */
const Expr *expr_and(Arena *arena, ExprList operands);
const Expr *expr_or(Arena *arena, ExprList operands);

/* IS DISTINCT FROM and its opposite go by the operator =, and have no name of their own. */
const char *comparison_sign(Comparison comparison);
bool comparison_named(const char *sign, Comparison *comparison);

/* NOT (a < b) is a >= b, and a < b is b > a. */
Comparison comparison_negated(Comparison comparison);
Comparison comparison_commuted(Comparison comparison);

/* Whether the trees are the same, so 1.0 is not 1.00. Equal trees have equal hashes. */
bool expr_equal(const Expr *left, const Expr *right);
uint64_t expr_hash(const Expr *expr);

/* The same, but taking any two mentions of a volatile function for one. */
bool expr_equal_as_written(Arena *arena, const Expr *left, const Expr *right);

Bitset expr_columns(Arena *arena, const Expr *expr);
bool expr_contains(const Expr *expr, ExprKind kind);
bool expr_is_subquery(const Expr *expr);
bool expr_is_correlated_subquery(const Expr *expr);
bool expr_contains_correlated_subquery(const Expr *expr);

/* Where the outer values start among the arguments. */
size_t expr_first_outer_value(const Expr *subquery);

/* Rebuilds the tree from the leaves up, passing each node through `rewrite`. */
typedef const Expr *ExprRewrite(void *context, const Expr *expr);
const Expr *expr_rewrite(Arena *arena, const Expr *expr, ExprRewrite *rewrite, void *context);

/* SQL-like text on one line. With no `name_column`, position 0 is written @1. */
typedef void ColumnNamer(const void *context, Buffer *out, uint32_t column);
void expr_format(Buffer *out, const Expr *expr, ColumnNamer *name_column, const void *context);

ExprSpec *expr_to_spec(Arena *arena, const Expr *expr);

/* The tree borrows from `spec`. 08P01 if that is malformed. */
Error *expr_from_spec(Arena *arena, const ExprSpec *spec, const Expr **expr);
