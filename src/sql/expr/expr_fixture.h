/* Short notations for the trees and vectors of tests. */
#pragma once

#include "base/base_fixture.h"
#include "sql/expr/expr.h"

/*
 * A tree in prefix notation, such as "(case (= @1 0) null (/ 10 @1))".
 *
 * Leaves: 12 and null are integers, 1.5 is a numeric, 'word' is text, and true, false and unknown
 * are booleans. @1 is the first column and $1 the first outer value, both integers.
 * Nodes: a function, a comparison, ::text, and, or, not, is-null, in, case, coalesce, and for
 * subquery 0 scalar, exists and a comparison after "any", as in "(any= @1)".
 */
const Expr *tree(Arena *arena, const char *notation);

/* The values are separated by commas, as in "1,null,3". */
Vector vector_from_text(Arena *arena, TypeId type, const char *values, size_t *count);
const char *vector_to_text(Arena *arena, const Vector *vector, size_t count);
