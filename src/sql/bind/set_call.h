/* Calls of functions that return sets, and the relations that make their values. */
#pragma once

#include "sql/bind/expression.h"

bool is_set_function(const Binder *binder, const char *name);

/* Gives the call's result column. */
SyntaxBinder bind_set_call;

/* The same for a call whose arguments are bound, and have no such call within. */
const Expr *set_calls_add(Scope *scope, uint32_t function, ExprList arguments, const char *name);

/* For a construct whose operands have just been bound, and had a call at `position`. */
Error *check_set_operand(const Scope *scope, const Syntax *syntax, Position position);

/* Places the calls that grouping keys need, and makes the others read the grouping's output. */
Error *set_calls_place_keys(Scope *scope, const Relation **relation);

/* Places all the calls that are left. */
const Relation *set_calls_place(Scope *scope, const Relation *input);

/* Whether there are calls, none has been placed, and none of the keys reads one. */
bool set_calls_can_follow(const Scope *scope, ExprList keys);
