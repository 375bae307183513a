/*
 * What stands for a parameter in a generic plan: a stable call, so that nothing is concluded from
 * its value. It is replaced before the plan runs, and evaluating it is an error.
 */
#pragma once

#include "sql/expr/expr.h"

/* Parameters are numbered from 1. */
const Expr *expr_placeholder(Arena *arena, TypeId type, uint32_t number);

/* 0 for any other expression. */
uint32_t placeholder_number(const Expr *expr);
