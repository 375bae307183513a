/* Values as bytes that sort as the values do. spec/types.md gives the format. */
#include "sql/types/array.h"
#include "sql/types/coefficient.h"
#include "sql/types/encoding.h"

/* A key's first byte. Those of values lie between the two nulls, inverted or not. */
enum {
    TAG_NULL_FIRST = 0x00,
    TAG_MINUS_INFINITY = 0x7e,
    TAG_NEGATIVE = 0x7f,
    TAG_PLAIN = 0x80,
    TAG_POSITIVE = 0x81,
    TAG_INFINITY = 0x82,
    TAG_NAN = 0x83,
    TAG_NULL_LAST = 0xff,
};

/* What may follow a zero byte in a string. */
enum {
    STRING_END = 0x01,
    STRING_ZERO = 0xff,
};

enum {
    ARRAY_END = 0x00,
    DIGITS_END = 0x00,
    INTEGER_MAX_BYTES = 10, /* an interval's span needs them */
};

static void invert_from(Buffer *out, size_t start)
{
    for (size_t i = start; i < out->size; i++)
        out->data[i] = (uint8_t)~out->data[i];
}

static size_t significant_bytes(Int128 integer)
{
    size_t size = 0;
    for (Uint128 bits = (Uint128)(integer < 0 ? ~integer : integer); bits > 0; bits >>= 8)
        size++;
    return size;
}

static void encode_integer(Buffer *out, Int128 integer)
{
    size_t size = significant_bytes(integer);
    uint8_t *data = buffer_extend(out, 1 + size);
    data[0] = (uint8_t)(integer < 0 ? TAG_NEGATIVE - size : TAG_PLAIN + size);
    for (Uint128 bits = (Uint128)integer; size > 0; bits >>= 8)
        data[size--] = (uint8_t)bits;
}

static void encode_string(Buffer *out, Bytes string)
{
    uint8_t *at = buffer_extend(out, 2 * string.size + 3);
    *at++ = TAG_PLAIN;
    for (size_t i = 0; i < string.size; i++) {
        *at++ = string.data[i];
        if (string.data[i] == 0)
            *at++ = STRING_ZERO;
    }
    *at++ = 0;
    *at++ = STRING_END;
    out->size = (size_t)(at - out->data);
}

static void encode_numeric(Buffer *out, Numeric number)
{
    if (!numeric_is_finite(number)) {
        static const uint8_t tags[] = {TAG_MINUS_INFINITY, TAG_NAN, TAG_INFINITY};
        buffer_append_byte(out, tags[1 + numeric_sign(number)]);
        return;
    }
    buffer_append_byte(out, (uint8_t)(TAG_PLAIN + numeric_sign(number)));
    if (numeric_sign(number) == 0)
        return;

    size_t start = out->size;
    uint8_t space[INT128_MAX_DIGITS];
    Bytes digits = numeric_digits(out->arena, number, space);
    encode_integer(out, (int64_t)digits.size - number.scale);
    while (digits.data[digits.size - 1] == '0')
        digits.size--;
    for (size_t i = 0; i < digits.size; i += 2) {
        int units = i + 1 < digits.size ? digits.data[i + 1] - '0' : 0;
        buffer_append_byte(out, (uint8_t)(1 + 10 * (digits.data[i] - '0') + units));
    }
    buffer_append_byte(out, DIGITS_END);
    if (numeric_sign(number) < 0)
        invert_from(out, start);
}

static void encode_array(Buffer *out, TypeId element_type, Bytes array)
{
    buffer_append_byte(out, TAG_PLAIN);
    for (size_t i = 0; i < array_count(array); i++) {
        Value element = array_get(element_type, array, i);
        key_encode(out, element_type, &element, false, false);
    }
    buffer_append_byte(out, ARRAY_END);
}

static void encode_ascending(Buffer *out, TypeId type, const Value *value)
{
    switch (type_representation(type)) {
    case AS_INTEGER:
        encode_integer(out, value->integer);
        break;
    case AS_FLOAT:
        buffer_append_byte(out, TAG_PLAIN);
        buffer_append_big_endian(out, floating_to_rank(value->floating), sizeof(uint64_t));
        break;
    case AS_NUMERIC:
        encode_numeric(out, value->numeric);
        break;
    case AS_BYTES:
        if (type_is_array(type))
            encode_array(out, type_element(type), value->bytes);
        else
            encode_string(out, text_significant(type, value->bytes));
        break;
    case AS_INTERVAL:
        encode_integer(out, interval_span(value->interval));
        break;
    }
}

bool key_starts_with_null(Bytes key)
{
    return key.data[0] == TAG_NULL_FIRST || key.data[0] == TAG_NULL_LAST;
}

void key_encode(Buffer *out, TypeId type, const Value *value, bool descending, bool nulls_first)
{
    if (value->is_null) {
        buffer_append_byte(out, nulls_first ? TAG_NULL_FIRST : TAG_NULL_LAST);
        return;
    }
    size_t start = out->size;
    encode_ascending(out, type, value);
    if (descending)
        invert_from(out, start);
}

typedef struct KeyReader {
    Bytes rest;
    bool inverted;
} KeyReader;

static bool read_byte(KeyReader *reader, uint8_t *byte)
{
    if (reader->rest.size == 0)
        return false;
    *byte = reader->inverted ? (uint8_t) ~*reader->rest.data : *reader->rest.data;
    reader->rest.data++;
    reader->rest.size--;
    return true;
}

/* Shifts `size` bytes into the low end of `*bits`. */
static bool read_bits(KeyReader *reader, size_t size, Uint128 *bits)
{
    for (uint8_t byte = 0; size > 0; size--) {
        if (!read_byte(reader, &byte))
            return false;
        *bits = *bits << 8 | byte;
    }
    return true;
}

static bool read_plain_tag(KeyReader *reader)
{
    uint8_t tag = 0;
    return read_byte(reader, &tag) && tag == TAG_PLAIN;
}

static bool decode_integer(KeyReader *reader, Int128 *integer)
{
    uint8_t tag = 0;
    if (!read_byte(reader, &tag))
        return false;
    bool negative = tag <= TAG_NEGATIVE;
    size_t size = (size_t)(negative ? TAG_NEGATIVE - tag : tag - TAG_PLAIN);
    Uint128 bits = negative ? ~(Uint128)0 : 0;
    if (size > INTEGER_MAX_BYTES || !read_bits(reader, size, &bits))
        return false;
    *integer = (Int128)bits;
    return true;
}

static bool decode_held_as_integer(KeyReader *reader, TypeId type, int64_t *result)
{
    Int128 integer = 0;
    if (!decode_integer(reader, &integer) || integer != (int64_t)integer)
        return false;
    *result = (int64_t)integer;

    /* The bound of a span over a narrow integer column may be any bigint. */
    return value_is_in_range(type_widest_comparable(type), *result);
}

static bool decode_floating(KeyReader *reader, double *result)
{
    Uint128 rank = 0;
    if (!read_plain_tag(reader) || !read_bits(reader, sizeof(uint64_t), &rank))
        return false;
    *result = floating_from_rank((uint64_t)rank);
    return true;
}

static bool decode_string(Arena *arena, KeyReader *reader, Bytes *result)
{
    if (!read_plain_tag(reader))
        return false;
    Buffer string = {.arena = arena};
    for (uint8_t byte = 0; read_byte(reader, &byte); buffer_append_byte(&string, byte)) {
        uint8_t escaped = STRING_ZERO;
        if (byte == 0 && !read_byte(reader, &escaped))
            return false;
        if (escaped != STRING_ZERO) {
            *result = buffer_bytes(&string);
            return escaped == STRING_END;
        }
    }
    return false;
}

static bool decode_digits(KeyReader *reader, Buffer *digits)
{
    uint8_t pair = 0;
    while (read_byte(reader, &pair) && pair <= 100) {
        if (pair == DIGITS_END)
            return digits->size > 0;
        buffer_append_byte(digits, (uint8_t)('0' + (pair - 1) / 10));
        buffer_append_byte(digits, (uint8_t)('0' + (pair - 1) % 10));
    }
    return false;
}

static bool decode_magnitude(Arena *arena, KeyReader *reader, Numeric *result)
{
    Int128 exponent = 0;
    Buffer digits = {.arena = arena};
    if (!decode_integer(reader, &exponent) || exponent != (int32_t)exponent ||
        !decode_digits(reader, &digits))
        return false;
    if (digits.data[digits.size - 1] == '0')
        digits.size--;
    int64_t scale = (int64_t)digits.size - (int64_t)exponent;
    return numeric_from_digits(arena, buffer_bytes(&digits), scale, result) == NULL;
}

static bool decode_numeric(Arena *arena, KeyReader *reader, Numeric *result)
{
    uint8_t tag = 0;
    if (!read_byte(reader, &tag))
        return false;
    *result = (Numeric){0};
    if (tag == TAG_MINUS_INFINITY || tag == TAG_INFINITY || tag == TAG_NAN) {
        *result = numeric_special(tag == TAG_NAN ? 0 : tag == TAG_INFINITY ? 1 : -1);
        return true;
    }
    if (tag != TAG_NEGATIVE)
        return tag == TAG_POSITIVE ? decode_magnitude(arena, reader, result) : tag == TAG_PLAIN;

    reader->inverted = !reader->inverted;
    bool is_well_formed = decode_magnitude(arena, reader, result);
    reader->inverted = !reader->inverted;
    *result = numeric_negate(*result);
    return is_well_formed;
}

/* Takes as many whole `unit`s from `*span` as an int32_t can count. */
static int32_t take_units(Int128 *span, int64_t unit)
{
    Int128 count = *span / unit;
    count = MIN(count, INT32_MAX);
    count = MAX(count, INT32_MIN);
    *span -= count * unit;
    return (int32_t)count;
}

static bool decode_interval(KeyReader *reader, Interval *result)
{
    Int128 span = 0;
    if (!decode_integer(reader, &span))
        return false;
    result->months = take_units(&span, DAYS_PER_MONTH * MICROSECONDS_PER_DAY);
    result->days = take_units(&span, MICROSECONDS_PER_DAY);
    result->microseconds = (int64_t)span;
    return span == result->microseconds;
}

static bool decode_value(Arena *arena, KeyReader *reader, TypeId type, Value *value);

static bool decode_array(Arena *arena, KeyReader *reader, TypeId element_type, Bytes *result)
{
    ArrayBuilder builder = array_builder_create(arena, element_type);
    if (!read_plain_tag(reader))
        return false;
    for (;;) {
        KeyReader after_tag = *reader;
        uint8_t tag = 0;
        if (!read_byte(&after_tag, &tag))
            return false;
        Value element = {.is_null = tag == TAG_NULL_LAST};
        if (tag == ARRAY_END || element.is_null)
            *reader = after_tag;
        else if (!decode_value(arena, reader, element_type, &element))
            return false;
        if (tag == ARRAY_END)
            break;
        if (array_builder_append(&builder, element))
            return false;
    }
    *result = array_builder_finish(&builder);
    return array_is_well_formed(element_type, *result);
}

static bool decode_value(Arena *arena, KeyReader *reader, TypeId type, Value *value)
{
    if (type_is_array(type))
        return decode_array(arena, reader, type_element(type), &value->bytes);
    switch (type_representation(type)) {
    case AS_INTEGER:
        return decode_held_as_integer(reader, type, &value->integer);
    case AS_FLOAT:
        return decode_floating(reader, &value->floating);
    case AS_NUMERIC:
        return decode_numeric(arena, reader, &value->numeric);
    case AS_BYTES:
        return decode_string(arena, reader, &value->bytes) &&
               value_may_have_size(type, value->bytes.size);
    case AS_INTERVAL:
        return decode_interval(reader, &value->interval);
    }
    UNREACHABLE();
}

bool key_decode(Arena *arena, Bytes *key, TypeId type, bool descending, Value *value)
{
    if (key->size == 0)
        return false;
    *value = (Value){.is_null = *key->data == TAG_NULL_FIRST || *key->data == TAG_NULL_LAST};
    if (value->is_null) {
        *key = (Bytes){key->data + 1, key->size - 1};
        return true;
    }
    KeyReader reader = {.rest = *key, .inverted = descending};
    if (!decode_value(arena, &reader, type, value))
        return false;
    *key = reader.rest;
    return true;
}
