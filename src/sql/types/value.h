/* Single SQL values. A value does not know its type, and borrows what it points to. */
#pragma once

#include "sql/types/binary.h"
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

/* The same for two that are held AS_BYTES. */
int value_compare_bytes(TypeId type, Bytes left, Bytes right);

/* A word on which equal values of comparable types agree, in every build. It is not mixed. */
uint64_t value_hash(TypeId type, const Value *value);

/* Whether a type that is held AS_INTEGER has such a value. */
static inline bool value_is_in_range(TypeId type, int64_t integer)
{
    switch (type) {
    case TYPE_BOOLEAN:
        return integer == 0 || integer == 1;
    case TYPE_DATE:
        return (integer >= DATE_FIRST && integer < DATE_END) || !date_is_finite(integer);
    case TYPE_TIME:
        return integer >= 0 && integer <= MICROSECONDS_PER_DAY;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return (integer >= TIMESTAMP_TOO_EARLY && integer <= TIMESTAMP_TOO_LATE) ||
               !timestamp_is_finite(integer);
    default:
        return integer_fits(type, integer);
    }
}

/* The same for a type that is held AS_BYTES and is no array. */
static inline bool value_may_have_size(TypeId type, size_t size)
{
    if (type_is_reference(type))
        return size >= sizeof(uint32_t);
    return type == TYPE_UUID ? size == UUID_BYTES : type != TYPE_QUOTED_CHAR || size <= 1;
}

/* Whether nothing can tell the two apart: 1.0 and 1.00 differ, and two nulls do not. */
bool value_is_identical(TypeId type, const Value *left, const Value *right);

/*
 * PostgreSQL's input function, with modifiers applied as for an assignment. Borrows nothing.
 * `now` is the timestamptz that words such as "today" go by.
 */
Error *value_input(Arena *arena, const Conventions *conventions, int64_t now, Type type, Bytes text,
                   Value *value);

/* Whether value_input may go by `now` for this text. */
bool input_reads_clock(TypeId type, Bytes text);

/* PostgreSQL's text form of a value that is not null. */
void value_output(Buffer *out, const Conventions *conventions, TypeId type, const Value *value);

/* The same two under the default conventions, for text that belongs to no session. */
Error *value_parse(Arena *arena, Type type, Bytes text, Value *value);
void value_format(Buffer *out, TypeId type, const Value *value);

/* As a plan shows it: NULL, 12, 'it''s'. */
void value_format_literal(Buffer *out, TypeId type, const Value *value);
