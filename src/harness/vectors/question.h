/* Takes a request of spec/vectors.md apart, for Orrery's own adapter. */
#pragma once

#include <jansson.h>

#include "sql/expr/expr.h"

/* A problem is remembered rather than returned, and reading goes on with harmless values. */
typedef struct Question {
    Arena *arena;
    const json_t *request;
    Error *problem; /* the first: 08P01, or 0A000 for a name that is not known */
} Question;

#define EACH_ITEM(item, array)                                                                     \
    for (size_t item##_at = 0; item##_at < json_array_size(array); item##_at++)                    \
        for (const json_t *item = json_array_get(array, item##_at); item; item = NULL)

/* Returns `holds`. */
bool question_expect(Question *question, bool holds, const char *what, const json_t *found);

/* These take a value that must be there. */
const json_t *question_array(Question *question, const json_t *value);
const char *question_text(Question *question, const json_t *value);
uint32_t question_number(Question *question, const json_t *value);
size_t question_choice(Question *question, const json_t *value, TextList names);
TypeId question_type(Question *question, const json_t *value);
Value question_value(Question *question, TypeId type, const json_t *value);
const Expr *question_expression(Question *question, TypeIdList columns, const json_t *value);

/* These take a member of an object, which is false, 0 or empty if it is not there. */
const json_t *question_items(Question *question, const json_t *object, const char *name);
bool question_flag(Question *question, const json_t *object, const char *name);
uint32_t question_count(Question *question, const json_t *object, const char *name);
IndexList question_columns(Question *question, const json_t *object, const char *name);
Ordering question_ordering(Question *question, const json_t *object, const char *name);
