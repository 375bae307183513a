/* $1, $2 and so on. Private to this folder. */
#pragma once

#include "sql/bind/expression.h"

SyntaxBinder bind_parameter;

/* Whether an unknown term is a parameter, and no literal. */
static inline bool term_is_parameter(Term unknown)
{
    return unknown.expr->index > 0;
}

/* For such a term, which has now met a type. */
Error *parameter_infer(const Binder *binder, Term *term, TypeId type);

/* For a term that is used twice: a parameter now has any type that its first use gave it. */
Term mention_again(const Binder *binder, Term term);

/* As coerce_unknown, for a place that takes any type, and so tells nothing of a parameter's. */
Error *coerce_to_any(const Binder *binder, Term *term);

/* Once the statement is bound: fails if some parameter, or some mention of one, has no type. */
Error *parameters_check(const Binder *binder);

/* For a constant expression that is given for a parameter of EXECUTE. `number` is from 1. */
Error *bind_argument(Binder *binder, const Syntax *syntax, size_t number, TypeId type,
                     const Expr **argument);
