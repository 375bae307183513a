/* An array is its elements, encoded as in a stored row, and then the offset at which each ends. */
#include "sql/types/array.h"

#include "sql/types/encoding.h"

enum {
    END_BYTES = 4,
    /* 1e-16383 takes a few bytes here and 16 KiB as text. Other decimals take a byte for three. */
    MOST_DECIMALS = 4 * VALUE_MAX_BYTES,
};

/* The last element ends where the offsets start. */
static size_t size_of_elements(Bytes array)
{
    return array.size == 0 ? 0 : big_endian_read(array.data + array.size - END_BYTES, END_BYTES);
}

size_t array_count(Bytes array)
{
    return (array.size - size_of_elements(array)) / END_BYTES;
}

static size_t start_of(Bytes array, size_t position)
{
    if (position == 0)
        return 0;
    const uint8_t *ends = array.data + size_of_elements(array);
    return big_endian_read(ends + (position - 1) * END_BYTES, END_BYTES);
}

Value array_get(TypeId element_type, Bytes array, size_t position)
{
    ASSERT(position < array_count(array));
    size_t start = start_of(array, position);
    Value element;
    bool is_decoded =
        value_decode(&(Bytes){array.data + start, array.size - start}, element_type, &element);
    ASSERT(is_decoded);
    return element;
}

Vector array_elements(Arena *arena, TypeId element_type, Bytes array)
{
    size_t count = array_count(array);
    Vector elements = vector_create(arena, element_type, count);
    for (size_t i = 0; i < count; i++) {
        bool is_decoded = vector_decode_row(&array, &elements, i);
        ASSERT(is_decoded);
    }
    return elements;
}

int array_compare(TypeId element_type, Bytes left, Bytes right)
{
    size_t left_count = array_count(left);
    size_t right_count = array_count(right);
    for (size_t i = 0; i < MIN(left_count, right_count); i++) {
        Value first = array_get(element_type, left, i);
        Value second = array_get(element_type, right, i);
        int order = first.is_null || second.is_null ? THREE_WAY(first.is_null, second.is_null)
                                                    : value_compare(element_type, &first, &second);
        if (order != 0)
            return order;
    }
    return THREE_WAY(left_count, right_count);
}

bool array_is_well_formed(TypeId element_type, Bytes array)
{
    if (array.size == 0)
        return true;
    if (array.size <= END_BYTES || size_of_elements(array) > array.size - END_BYTES)
        return false;

    size_t size = size_of_elements(array);
    Bytes rest = {array.data, size};
    for (size_t i = 0; i < array_count(array); i++) {
        Value element;
        if (!value_decode(&rest, element_type, &element) ||
            start_of(array, i + 1) != size - rest.size)
            return false;
    }
    return rest.size == 0 && (array.size - size) % END_BYTES == 0;
}

ArrayBuilder array_builder_create(Arena *arena, TypeId element_type)
{
    ASSERT(type_array(element_type) != TYPE_UNKNOWN);
    return (ArrayBuilder){element_type, .elements = {.arena = arena}, .ends = {.arena = arena}};
}

static Error *too_large(const ArrayBuilder *builder)
{
    return error_new(builder->elements.arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                     "array size exceeds the maximum allowed (%d)", VALUE_MAX_BYTES);
}

static Error *check_size(const ArrayBuilder *builder)
{
    if (builder->decimals > MOST_DECIMALS)
        return error_new(builder->elements.arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the numerics of an array have more than %d decimals", MOST_DECIMALS);
    return builder->elements.size + builder->ends.size > VALUE_MAX_BYTES ? too_large(builder)
                                                                         : NULL;
}

static size_t decimals_of(TypeId type, Value element)
{
    return type == TYPE_NUMERIC && !element.is_null ? (size_t)element.numeric.scale : 0;
}

Error *array_builder_append(ArrayBuilder *builder, Value element)
{
    builder->decimals += decimals_of(builder->element_type, element);
    value_encode(&builder->elements, builder->element_type, &element);
    buffer_append_big_endian(&builder->ends, builder->elements.size, END_BYTES);
    return check_size(builder);
}

Error *array_builder_repeat(ArrayBuilder *builder, Value element, size_t count)
{
    if (count > VALUE_MAX_BYTES / END_BYTES)
        return too_large(builder);
    for (size_t i = 0; i < count; i++)
        TRY(array_builder_append(builder, element));
    return NULL;
}

Error *array_builder_append_slice(ArrayBuilder *builder, Bytes array, size_t first, size_t count)
{
    if (count == 0)
        return NULL;
    ASSERT(first + count <= array_count(array));
    for (size_t i = first; builder->element_type == TYPE_NUMERIC && i < first + count; i++)
        builder->decimals += decimals_of(TYPE_NUMERIC, array_get(TYPE_NUMERIC, array, i));
    size_t start = start_of(array, first);
    for (size_t i = first + 1; i <= first + count; i++)
        buffer_append_big_endian(&builder->ends,
                                 builder->elements.size + start_of(array, i) - start, END_BYTES);
    buffer_append(&builder->elements,
                  (Bytes){array.data + start, start_of(array, first + count) - start});
    return check_size(builder);
}

Bytes array_builder_finish(const ArrayBuilder *builder)
{
    return bytes_join(builder->elements.arena, buffer_bytes(&builder->elements),
                      buffer_bytes(&builder->ends));
}

Error *array_refuse_dimensions(Arena *arena)
{
    return error_unsupported(arena, "an array of more than one dimension");
}

Error *array_refuse_lower_bound(Arena *arena)
{
    return error_unsupported(arena, "an array with a lower bound other than 1");
}
