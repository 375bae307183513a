/* Values as bytes: in keys, in stored rows, and between nodes. */
#pragma once

#include "proto/types.pb-c.h"
#include "sql/types/batch.h"

/*
 * Appends bytes that sort as the value does, null included. Equal values of comparable types give
 * equal bytes, and no encoding is a prefix of another, so keys can be concatenated.
 */
void key_encode(Buffer *out, TypeId type, const Value *value, bool descending, bool nulls_first);

/*
 * Takes one value from the front of `*key`, and borrows nothing. False if malformed. The value is
 * equal to the one encoded but need not be identical: a key drops a numeric's trailing zeros, the
 * padding of a char(n), the sign of a zero, and how an interval was divided into its parts.
 */
bool key_decode(Arena *arena, Bytes *key, TypeId type, bool descending, Value *value);

/* The key is not empty. */
bool key_starts_with_null(Bytes key);

/* The exact value, null included. */
void value_encode(Buffer *out, TypeId type, const Value *value);

/* Takes one value from the front of `*bytes`, which it borrows from. False if malformed. */
bool value_decode(Bytes *bytes, TypeId type, Value *value);

/* value_decode, straight into a row of a vector. */
bool vector_decode_row(Bytes *bytes, Vector *vector, size_t row);

/* Both take one value from the front of each source. Those of the first go to rows from `first`. */
bool vector_decode_rows(Bytes *sources, size_t count, Vector *vector, size_t first);
bool values_skip(Bytes *sources, size_t count);

Bytes batch_encode(Arena *arena, const Batch *batch);

/* The batch borrows from `bytes`. 08P01 if they are malformed. */
Error *batch_decode(Arena *arena, Bytes bytes, TypeIdList types, Batch **batch);

TypeSpec *type_to_spec(Arena *arena, Type type);

/* Both fail with 08P01 for a type that does not exist. */
Error *type_from_spec(Arena *arena, const TypeSpec *spec, Type *type);
Error *type_ids_from_spec(Arena *arena, const uint32_t *ids, size_t count, TypeIdList *types);

SortKeySpec **ordering_to_spec(Arena *arena, Ordering ordering);
Ordering ordering_from_spec(Arena *arena, SortKeySpec *const *keys, size_t count);
