/*
 * Types and values for generated SQL. Each type has a row of ordinary values, numbered by *rank*
 * from 0. Values of one rank are equal wherever their types can be compared.
 */
#pragma once

#include "fuzz/generate/sql_draft.h"

/* Whether values of it that are equal are also identical, unlike 1.0 and 1.00. */
bool sql_type_is_exact(TypeId type);

/* Whether `=` takes the two as they are. */
bool sql_types_compare(TypeId left, TypeId right);

/* One of the scenario's types, and an exact one if the statement must be. */
TypeId sql_draw_type(SqlDraft *sql);

/* One of them that compares with `type`, or that itself. */
TypeId sql_draw_type_like(SqlDraft *sql, TypeId type);

/* A short name, and one that may have modifiers which every ordinary value suits. */
const char *sql_type_name(const SqlDraft *sql, TypeId type);
const char *sql_draw_declaration(SqlDraft *sql, TypeId type);

/* The value as text, without quotes. */
const char *sql_value_of_rank(const SqlDraft *sql, TypeId type, int rank);

/* An expression that gives a value of about the rank that an expression of integers gives. */
const char *sql_expression_of_rank(SqlDraft *sql, TypeId type, const char *rank);

/* The value as a literal that takes its type from where it stands. */
const char *sql_literal_of_rank(const SqlDraft *sql, TypeId type, int rank);

/* The same, but now and then an extreme, or a value near or equal to that of the rank. */
const char *sql_draw_literal_near(SqlDraft *sql, TypeId type, int rank);

/* The same as text, without quotes, and with extremes far more often. */
const char *sql_draw_awkward_value(SqlDraft *sql, TypeId type);

/* A literal to compare with the term. */
const char *sql_draw_literal_for(SqlDraft *sql, SqlTerm term);

/* A constant that has the type wherever it stands. It may be null. */
const char *sql_draw_constant(SqlDraft *sql, TypeId type);
