/* PostgreSQL's rules for making types agree. A term of TYPE_UNKNOWN is a literal or a parameter. */
#pragma once

#include "sql/bind/binder.h"

/* An unknown literal can become anything. */
bool can_coerce(TypeId from, TypeId to, CastContext context);

static inline TypeId term_type(Term term)
{
    return term.expr->type.id;
}

TypeIdList term_types(const Binder *binder, TermList terms);

/* Makes the term a `type` with any modifiers. The caller has checked that it can be one. */
Error *coerce(const Binder *binder, Term *term, TypeId type);

/* The same, to exactly this type. */
Error *coerce_exactly(const Binder *binder, Term *term, Type type, bool is_explicit);

/* For a cast at `position`: 42846 if there is none. */
Error *coerce_explicitly(const Binder *binder, Term *term, Type type, Position position);

/* Makes an unknown literal text, and leaves any other term alone. */
Error *coerce_unknown(const Binder *binder, Term *term);

/* For the argument of a construct such as "WHERE", which must be assignable to `type`. */
Error *coerce_argument(const Binder *binder, Term *term, TypeId type, const char *construct);

/* The common type of a list that has had `common` so far, and goes on with `next`. */
TypeId next_common_type(TypeId common, TypeId next);

/* The type that the terms should all take. If they cannot, returns the first misfit. */
const Term *find_common_type(TermList terms, TypeId *type);

/* Coerces the terms of a construct such as "CASE" to their common type, and gives that. */
Error *coerce_to_common_type(const Binder *binder, TermList terms, const char *construct,
                             Type *type);

/* The argument types of the comparison operator that PostgreSQL picks. False if it has none. */
bool find_comparison_types(TypeId *left, TypeId *right);
