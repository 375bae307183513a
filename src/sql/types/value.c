#include "sql/types/value.h"

#include "base/random.h"
#include "sql/types/array.h"

Value value_copy(Arena *arena, TypeId type, Value value)
{
    if (value.is_null)
        return NULL_VALUE;
    if (type_representation(type) == AS_BYTES)
        value.bytes = bytes_copy(arena, value.bytes);
    else if (type == TYPE_NUMERIC)
        value.numeric = numeric_copy(arena, value.numeric);
    return value;
}

int value_compare_bytes(TypeId type, Bytes left, Bytes right)
{
    if (type_is_array(type))
        return array_compare(type_element(type), left, right);
    if (left.size > 0 && right.size > 0 && left.data[0] != right.data[0] &&
        MIN(left.data[0], right.data[0]) > ' ') /* most differ at once, and not in padding */
        return THREE_WAY(left.data[0], right.data[0]);
    return bytes_compare(text_significant(type, left), text_significant(type, right));
}

int value_compare(TypeId type, const Value *left, const Value *right)
{
    switch (type_representation(type)) {
    case AS_INTEGER:
        return THREE_WAY(left->integer, right->integer);
    case AS_FLOAT:
        return floating_compare(left->floating, right->floating);
    case AS_NUMERIC:
        return numeric_compare(left->numeric, right->numeric);
    case AS_BYTES:
        return value_compare_bytes(type, left->bytes, right->bytes);
    case AS_INTERVAL:
        return interval_compare(left->interval, right->interval);
    }
    UNREACHABLE();
}

static uint64_t hash_array(TypeId element_type, Bytes array)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < array_count(array); i++) {
        Value element = array_get(element_type, array, i);
        hash = random_mix(hash + 1, value_hash(element_type, &element));
    }
    return hash;
}

uint64_t value_hash(TypeId type, const Value *value)
{
    if (value->is_null)
        return UINT64_C(0x6e756c6c6e756c6c);
    switch (type_representation(type)) {
    case AS_INTEGER:
        return (uint64_t)value->integer;
    case AS_FLOAT:
        return floating_to_rank(value->floating);
    case AS_NUMERIC:
        return numeric_hash(value->numeric);
    case AS_BYTES:
        return type_is_array(type) ? hash_array(type_element(type), value->bytes)
                                   : bytes_hash(text_significant(type, value->bytes), 0);
    case AS_INTERVAL:
        return (uint64_t)interval_span(value->interval);
    }
    UNREACHABLE();
}

bool value_is_identical(TypeId type, const Value *left, const Value *right)
{
    if (left->is_null || right->is_null)
        return left->is_null == right->is_null;
    if (value_compare(type, left, right) != 0)
        return false;

    switch (type_representation(type)) {
    case AS_INTEGER:
        return true;
    case AS_FLOAT:
        return floating_to_bits(left->floating) == floating_to_bits(right->floating);
    case AS_NUMERIC:
        return left->numeric.scale == right->numeric.scale;
    case AS_BYTES:
        return bytes_equal(left->bytes, right->bytes);
    case AS_INTERVAL:
        return left->interval.months == right->interval.months &&
               left->interval.days == right->interval.days;
    }
    UNREACHABLE();
}
