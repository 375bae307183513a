/* PostgreSQL's binary forms of values: each type's send and receive functions. */
#pragma once

#include "sql/types/value.h"

/* Of a value that is not null. */
void value_send(Buffer *out, TypeId type, const Value *value);

/*
 * With modifiers applied as for an assignment. Borrows nothing. Too few bytes are 08P01, and other
 * malformed ones 22P03.
 */
Error *value_receive(Arena *arena, Type type, Bytes bytes, Value *value);

/* Around bytes that are to follow their count in 32 bits. The first returns what the second needs.
 */
size_t sized_field_begin(Buffer *out);
void sized_field_end(Buffer *out, size_t start);
