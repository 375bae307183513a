/* The state of binding one statement, and the columns and relations that it makes. Private. */
#pragma once

#include "base/map.h"
#include "sql/bind/bind.h"
#include "sql/parse/diagnostic.h"

typedef struct Requirement {
    ObjectId role;
    const Object *object;
    Privilege privilege;
    bool applies;
} Requirement;

typedef struct Expansion Expansion;

/* An expression, and where an error about it as a whole should point. */
typedef struct Term {
    const Expr *expr;
    Position position;
} Term;

typedef LIST(Term) TermList;

typedef struct Binder {
    Arena *arena;
    const EvaluationContext *evaluation;
    Lookup *lookup;
    BindInputs inputs;
    TermList *untyped_mentions; /* of parameters, in places that take any type */
    const Statement *statement;
    BoundQuery *query;
    TextList subquery_names; /* of each subquery's first column */
    size_t from_item_count;
    size_t remaining_expansion; /* in expression nodes */
    bool breaks_ties;           /* each limit is to keep the same rows under any plan */

    LIST(Requirement *) requirements;
    LIST(ViewSource *) sources; /* what the statement's own names mean */
    const FromItem *target;     /* of the write that is being bound */
    LIST(const Write *) writes;
    ObjectList targets;         /* of those */
    bool defines_view;          /* so nothing is read, and no view need be expanded */
    const Expansion *expansion; /* the innermost view being expanded, or NULL */
    size_t syntax_depth;        /* of the statement and those views together */
    const char *lock;           /* as in BoundStatement */

    struct Scope *statement_scope; /* holds the WITH of a write */
    size_t volatile_count;         /* of the whole expressions so far that are volatile */
    uint32_t mention_count;        /* of volatile functions */
    uint32_t work_table_count;

    struct Literals *literals;  /* if the text is bound only to learn what those mean; or NULL */
    IndexList called_sequences; /* of the check that is being bound again */
} Binder;

/* A privilege that the current role needs, which is checked once all else is bound. */
Requirement *binder_require(Binder *binder, const Object *object, Privilege privilege);

/* Returns an error that points at `position`. */
#define FAIL_AT(binder, position, sqlstate, ...)                                                   \
    error_at(position, error_new((binder)->arena, sqlstate, __VA_ARGS__))

static inline bool binder_only_describes(const Binder *binder)
{
    return binder->inputs.parameters && !binder->inputs.parameters->values;
}

ColumnId binder_add_column(Binder *binder, const char *qualifier, const char *name, Type type);
const Expr *binder_column(const Binder *binder, ColumnId column);
void binder_add_output_origin(const Binder *binder, const Expr *output);

/* 54000 once the statement has too many columns. */
Error *binder_check_column_count(const Binder *binder);

/* 54001 if the expression is too large or too deep to be walked. */
Error *binder_check_expansion(const Binder *binder, const Expr *expr);

/* The same for a whole expression, whose size then counts against the rest of the statement. */
Error *binder_charge_expansion(Binder *binder, const Expr *expr);

ExprList binder_pair(const Binder *binder, const Expr *first, const Expr *second);
ExprList term_expressions(const Binder *binder, TermList terms);

const Relation *relation_new(const Binder *binder, Relation shape);

/* The input itself if the condition is NULL. */
const Relation *relation_filter(const Binder *binder, const Relation *input, const Expr *condition);

/* Distinct expressions, in the order of their arrival. Zeroed is empty. */
typedef struct ExprSet {
    ExprList members;
    Map positions;
} ExprSet;

/* The position of the equal member, which is added if there is none. */
uint32_t expr_set_add(Arena *arena, ExprSet *set, const Expr *expr);
bool expr_set_find(const ExprSet *set, const Expr *expr, uint32_t *position);

/* A projection being built, which computes equal expressions once. Zeroed is empty. */
typedef struct Projection {
    ExprSet expressions;
    ColumnList columns;
} Projection;

/* The column that holds the expression: its own if it is a column, else one called `name`. */
ColumnId projection_add(Binder *binder, Projection *projection, const Expr *expr, const char *name);

/* The input itself if the projection would change nothing. */
const Relation *projection_finish(const Binder *binder, const Projection *projection,
                                  const Relation *input);

/* A relation with exactly one column for each expression, even for one that repeats. */
const Relation *relation_project(Binder *binder, const Relation *input, ExprList expressions,
                                 TextList names);

/* Adds the key unless its column is already there, in which case it could decide nothing. */
void ordering_add_key(Arena *arena, Ordering *ordering, SortKey key);
