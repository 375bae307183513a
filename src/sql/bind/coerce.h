/* PostgreSQL's rules for making types agree. A term of TYPE_UNKNOWN is always a literal. */
#pragma once

#include "sql/bind/binder.h"

/* Types convert implicitly only within a category. */
typedef enum TypeCategory {
    CATEGORY_UNKNOWN,
    CATEGORY_BOOLEAN,
    CATEGORY_NUMBER,
    CATEGORY_STRING,
    CATEGORY_DATETIME,
    CATEGORY_TIMESPAN,
} TypeCategory;

TypeCategory type_category(TypeId id);

/* Whether the type wins a tie within its category. */
bool type_is_preferred(TypeId id);

/* An unknown literal can become anything. */
bool can_coerce(TypeId from, TypeId to, CastContext context);

static inline TypeId term_type(Term term)
{
    return term.expr->type.id;
}

/* Makes the term a `type` with any modifiers. The caller has checked that it can be one. */
Error *coerce(const Binder *binder, Term *term, TypeId type);

/* The same, to exactly this type. */
Error *coerce_exactly(const Binder *binder, Term *term, Type type, bool is_explicit);

/* Makes an unknown literal text, and leaves any other term alone. */
Error *coerce_unknown(const Binder *binder, Term *term);

/* For the argument of a construct such as "WHERE", which must be assignable to `type`. */
Error *coerce_argument(const Binder *binder, Term *term, TypeId type, const char *construct);

/* The type that the terms can all take. If there is none, returns the first misfit. */
const Term *find_common_type(TermList terms, TypeId *type);

/* Coerces the terms of a construct such as "CASE" to their common type, and gives that. */
Error *coerce_to_common_type(const Binder *binder, TermList terms, const char *construct,
                             Type *type);

/* The argument types of the comparison operator that PostgreSQL picks. False if it has none. */
bool find_comparison_types(TypeId *left, TypeId *right);
