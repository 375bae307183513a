/* Calls, drawn from the engine's own tables: a function that is added there is generated too. */
#pragma once

#include "fuzz/generate/sql_expression.h"
#include "sql/expr/function.h"

/* Whether calls of the scalar function or operator may be drawn within the limits. */
bool sql_may_call(const SqlLimits *limits, const Function *function);

/* As in `abs(NULL::int)`, to see whether an engine has it. */
const char *sql_call_on_nulls(Arena *arena, const Function *function);

/* The type that some function gives, whether or not any column has it. */
TypeId sql_draw_result_type(SqlDraft *sql);

/* A function or an operator that gives the type, with arguments nested at most so deep. */
const char *sql_draw_call(SqlDraft *sql, const SqlScope *scope, TypeId type, int depth);

/* Their results likely compare with `like`, unless that is TYPE_UNKNOWN. */
SqlTermList sql_draw_aggregates(SqlDraft *sql, const SqlScope *scope, TypeId like, int count);

/* With its OVER clause. */
SqlTerm sql_draw_window_call(SqlDraft *sql, const SqlScope *scope);

/* A call that returns a few rows. */
SqlTerm sql_draw_set_call(SqlDraft *sql, const SqlScope *scope);
