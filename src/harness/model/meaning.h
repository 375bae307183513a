/* What a bound tree means: the value of an expression, and the rows of a relation. */
#pragma once

#include "harness/model/rows.h"
#include "sql/expr/context.h"

typedef struct WorkTable {
    uint32_t id;
    Rows rows;
    const struct WorkTable *enclosing;
} WorkTable;

/* All that a part of a query can see. */
typedef struct Environment {
    Trial *trial;
    Cell **columns; /* the current row: by ColumnId, or in a table's own expressions by position */
    Cell **outer;
    const WorkTable *work_table;
    const Rows **uncorrelated; /* for each subquery, its rows once they are known */
} Environment;

/* For the trial's statement, before any row is current. */
Environment environment_of_query(Trial *trial);

Environment environment_of_row(Trial *trial, Row row);

/* Makes a row with these columns the current one. */
void environment_enter(const Environment *environment, ColumnList columns, Row row);

/* Where some of a relation's columns are in its rows. */
IndexList positions_in(Trial *trial, const Relation *relation, ColumnList columns);
uint32_t position_in(const Relation *relation, ColumnId column);
Ordering ordering_in(Trial *trial, const Relation *relation, Ordering ordering);

/* A context at one of two instants that have nothing in common. The model has no clock. */
EvaluationContext context_at_any_time(const Conventions *conventions, bool is_later);

/* expression.c */
Cell *meaning_of_expression(const Environment *environment, const Expr *expr);

/* True, false for a null too, or failed. */
Cell *meaning_of_condition(const Environment *environment, const Expr *condition);

Rows meaning_of_subquery(const Environment *environment, const Expr *call);

/* departures.c: whether PostgreSQL is known to answer this call on constants otherwise. */
bool call_is_departure(const Expr *call, const Error *error);

/* folding.c: notes the errors that the statement's constant parts may raise. */
void fold_constants(Trial *trial);

/* relation.c. The list is not to be changed. */
typedef Rows Meaning(const Environment *environment, const Relation *relation);
Meaning meaning_of_relation;

/* Gives up if they are open. */
Rows rows_of_table(Trial *trial, const Database *database, ObjectId table);

/* grouping.c */
Meaning meaning_of_group, meaning_of_distinct_on, meaning_of_set_operation, meaning_of_recursion;

/* window.c */
Meaning meaning_of_window;

/* limit.c */
Meaning meaning_of_limit;

/* Sorted rows, of which those from `first` up to `end` are wanted. */
typedef struct Excerpt {
    Runs runs;
    size_t first;
    size_t end;
    Cell *failure; /* if it cannot be told which they are */
} Excerpt;

Excerpt excerpt_of_all(Trial *trial, Rows rows, Ordering ordering);
Excerpt excerpt_of_limit(const Environment *environment, const Relation *relation);

/* How many rows it wants of a run that starts at this position. */
size_t excerpt_share(const Excerpt *excerpt, size_t start, Rows run);

/* write.c */
Meaning meaning_of_write;

/* Whether its rows come in the order in which the SQL lists them, under every plan. */
bool relation_is_listed(const Relation *relation);

/* definition.c: what the statement's changes of the catalog do to the trial's draft. */
void meaning_of_definition(Trial *trial);

/* The same for the catalog alone. A table whose rows were to be rewritten becomes open. */
void definition_assume(Arena *arena, Database *draft, CatalogChangeList changes);
