/* The set of answers that a vector permits. It owes nothing to the engine. See spec/vectors.md. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Fails if an operator is unknown, or has operands of the wrong shape. */
Error *pattern_check(Arena *arena, const json_t *pattern);

/* The pattern is sound. The value may be NULL, which matches nothing. */
bool pattern_matches(Arena *arena, const json_t *pattern, const json_t *value);
