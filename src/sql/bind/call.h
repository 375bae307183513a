/* What calls of functions, aggregates and window functions have in common. */
#pragma once

#include "sql/bind/expression.h"

/* call.c. As messages give it. */
const char *call_name(const Binder *binder, const Syntax *call);

/* A star stands for no arguments. The sort keys of WITHIN GROUP follow the others. */
bool call_has_star(const Syntax *call);
Error *bind_arguments(Scope *scope, const Syntax *call, TermList *arguments);

/* Also coerces the arguments for the overload that it chooses. */
Error *choose_overload(const Binder *binder, const Syntax *call, FunctionList candidates,
                       TermList arguments, const Function **chosen);

/* aggregate.c */
bool is_ordered_set_call(const Syntax *call);
SyntaxBinder bind_aggregate;

/* Finds the aggregate that a call names, which is no ordered-set one, and coerces its arguments. */
Error *choose_aggregate(const Binder *binder, const Syntax *call, TermList arguments,
                        AggregateKind *kind);

/* Gives NULL for a call with no FILTER. */
Error *bind_filter(Scope *scope, const Syntax *call, const Expr **filter);

/* An input of a call, kept from failing for rows that the filter, which may be NULL, rejects. */
const Expr *guard_by_filter(const Binder *binder, const Expr *filter, const Expr *input);

/* window_call.c. For an aggregate with OVER, and for the window functions with or without. */
SyntaxBinder bind_window_call;
