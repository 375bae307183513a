/* Single SQL values. A value does not know its type, and borrows what it points to. */
#pragma once

#include "sql/types/datetime.h"
#include "sql/types/floating.h"
#include "sql/types/integer.h"
#include "sql/types/numeric.h"
#include "sql/types/text.h"

typedef struct Value {
    bool is_null;
    union {
        int64_t integer;
        double floating;
        Numeric numeric;
        Bytes bytes;
        Interval interval;
    };
} Value;

#define NULL_VALUE ((Value){.is_null = true})

Value value_copy(Arena *arena, TypeId type, Value value);

/* SQL's order for two values that are not null. */
int value_compare(TypeId type, const Value *left, const Value *right);

/* Whether a type that is held AS_INTEGER has such a value. */
static inline bool value_is_in_range(TypeId type, int64_t integer)
{
    switch (type) {
    case TYPE_BOOLEAN:
        return integer == 0 || integer == 1;
    case TYPE_DATE:
        return integer >= DATE_FIRST && integer < DATE_END;
    case TYPE_TIMESTAMP:
        return integer >= TIMESTAMP_FIRST && integer < TIMESTAMP_END;
    default:
        return integer_fits(type, integer);
    }
}

/* Whether nothing can tell the two apart: 1.0 and 1.00 differ, and two nulls do not. */
bool value_is_identical(TypeId type, const Value *left, const Value *right);

/* PostgreSQL's input function, with modifiers applied as for an assignment. Borrows nothing. */
Error *value_parse(Arena *arena, Type type, Bytes text, Value *value);

/* PostgreSQL's text form of a value that is not null. */
void value_format(Buffer *out, TypeId type, const Value *value);

/* As a plan shows it: NULL, 12, 'it''s'. */
void value_format_literal(Buffer *out, TypeId type, const Value *value);
