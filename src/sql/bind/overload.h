/* Chooses among the overloads of a function or an operator, as PostgreSQL does. */
#pragma once

#include "sql/expr/function.h"

/* The best overloads for these argument types: one, or none, or several that tie. */
FunctionList best_overloads(Arena *arena, const char *name, TypeIdList arguments, bool is_operator);

/* Whether PostgreSQL has a function or an operator of this name and Orrery has none. */
bool is_unbuilt_function(const char *name);
