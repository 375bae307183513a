/*
 * Arrays of one dimension whose subscripts start at 1. An array is held as bytes that depend only
 * on its elements, and an empty one as none. Positions count from 0 here.
 */
#pragma once

#include "sql/types/batch.h"

/* What stand for the bounds that a slice leaves out. */
enum {
    SLICE_FROM_THE_START = -INT32_MAX,
    SLICE_TO_THE_END = INT32_MAX,
};

size_t array_count(Bytes array);

/* In constant time. Borrows from the array. */
Value array_get(TypeId element_type, Bytes array, size_t position);

/* A vector of all the elements, which borrows from the array. */
Vector array_elements(Arena *arena, TypeId element_type, Bytes array);

/* Element by element, with nulls last. An array comes before those that it is a prefix of. */
int array_compare(TypeId element_type, Bytes left, Bytes right);

bool array_is_well_formed(TypeId element_type, Bytes array);

typedef struct ArrayBuilder {
    TypeId element_type;
    Buffer elements;
    Buffer ends;
    size_t decimals; /* the sum of the scales of numerics */
} ArrayBuilder;

ArrayBuilder array_builder_create(Arena *arena, TypeId element_type);

/* These copy what they add. 54000 once the array is past a limit of spec/types.md. */
Error *array_builder_append(ArrayBuilder *builder, Value element);
Error *array_builder_repeat(ArrayBuilder *builder, Value element, size_t count);
Error *array_builder_append_slice(ArrayBuilder *builder, Bytes array, size_t first, size_t count);

/* The array so far, which is a copy in the builder's arena. */
Bytes array_builder_finish(const ArrayBuilder *builder);

/* The texts of a literal's elements, with NULL data for a null. 22P02 if it is malformed. */
Error *array_split_text(Arena *arena, Bytes text, BytesList *items);

/* An element's text as a literal has it: in quotes, if it needs them. */
void array_quote_item(Buffer *out, Bytes item);

/* 0A000, for an array of more dimensions, or of one that does not start at 1. */
Error *array_refuse_dimensions(Arena *arena);
Error *array_refuse_lower_bound(Arena *arena);
