/* Values for tests: from text, back to text, and at random. */
#pragma once

#include "base/random.h"
#include "sql/types/value.h"

/* Fails the test if the text does not parse. NULL gives a null. */
Value test_value(Arena *arena, TypeId type, const char *text);

/* The SQLSTATE if there is an error, and otherwise the value's text form. */
const char *test_outcome(Arena *arena, const Error *error, TypeId type, const Value *value);

/* An input and its outcome. */
typedef const char *const InputCase[2];

#define CHECK_INPUTS(arena, type, cases) check_inputs(arena, type, cases, COUNT_OF(cases))

void check_inputs(Arena *arena, Type type, const InputCase *cases, size_t count);

/* Sometimes null, often at an edge of the type, and often equal to another drawn. */
Value test_random_value(Arena *arena, RandomStream *random, TypeId type);
