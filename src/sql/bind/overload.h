/* Chooses among the overloads of a function or an operator, as PostgreSQL does. */
#pragma once

#include "sql/bind/binder.h"

/* The best of the candidates for these argument types: one, or none, or several that tie. */
FunctionList best_overloads(Arena *arena, FunctionList candidates, TypeIdList arguments,
                            bool is_operator);

/*
 * Gives the arguments the types that a chosen overload declares, or that its pseudo-types stand
 * for in this call. An unknown literal for TYPE_ANY becomes text.
 */
Error *coerce_to_parameters(const Binder *binder, const Function *function, TermList arguments);

/* Whether PostgreSQL has a function or an operator of this name that Orrery lacks. */
bool is_unbuilt_function(Arena *arena, const char *name);
