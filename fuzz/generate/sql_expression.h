/* Typed random expressions. Each can stand as an operand without further brackets. */
#pragma once

#include "fuzz/generate/sql_draft.h"

typedef struct SqlScope SqlScope;

/* What an expression may refer to, and what is known of the rows that it is computed for. */
struct SqlScope {
    SqlTermList terms;
    SqlTermList key;      /* the columns of an index that could give the rows in order, if any */
    SqlTermList identity; /* rows that agree on these agree on all */
    int rows;             /* about how many there are, for one row of the outer scope */
    const SqlScope *outer;
    bool bars_subqueries;
};

/* The table's columns, qualified by the alias unless that is NULL. */
SqlScope sql_scope_of_table(SqlDraft *sql, const SqlTable *table, const char *alias,
                            const SqlScope *outer);

/* Of the pairs of their rows. */
SqlScope sql_scope_of_both(SqlDraft *sql, const SqlScope *left, const SqlScope *right);

/* How often the model would compute an expression in it. Accepts NULL. */
int64_t sql_scope_work(const SqlScope *scope);

/*
 * One of the scope's own terms that compares with the type `like`, or any for TYPE_UNKNOWN.
 * It is exact if the statement must be. If there is none, it is a constant, which has no name.
 */
SqlTerm sql_draw_term(SqlDraft *sql, const SqlScope *scope, TypeId like);

/* Mostly a term, and else an expression over the terms, of a type as above. */
SqlTerm sql_draw_operand(SqlDraft *sql, const SqlScope *scope, TypeId like);

/* For GROUP BY, ORDER BY and their kin: a prefix of the index's key, or other operands. */
SqlTermList sql_draw_keys(SqlDraft *sql, const SqlScope *scope);

/* Of just that type, and nested at most so deep. */
const char *sql_draw_expression(SqlDraft *sql, const SqlScope *scope, TypeId type, int depth);

/* An integer near 0, for a length, a position or a count. */
const char *sql_draw_small_integer(SqlDraft *sql, const SqlScope *scope);

const char *sql_draw_condition(SqlDraft *sql, const SqlScope *scope);

/* A comparison of a term of each, and mostly an equality. */
const char *sql_draw_link(SqlDraft *sql, const SqlScope *left, const SqlScope *right);

/* Nothing, or a blank and the words that follow a key of ORDER BY. */
const char *sql_draw_direction(SqlDraft *sql);
