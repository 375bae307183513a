/*
 * Exact values and batches as bytes. spec/types.md gives the format: each value is a header that
 * holds its size, and then a payload, so skipping one costs the same whatever its type.
 */
#include <endian.h>
#include <string.h>

#include "sql/types/array.h"
#include "sql/types/coefficient.h"
#include "sql/types/encoding.h"

enum {
    HEADER_NULL = 0, /* any other header is the payload's size plus one */
    VARINT_MAX_BYTES = 5,
    VARINT_CONTINUES = 0x80,
    INTERVAL_BYTES = 16,
    SPECIAL_SCALE = NUMERIC_MAX_SCALE + 1, /* with it, the coefficient is a special number's sign */
    FIXED_PART_MAX_BYTES = 2 * VARINT_MAX_BYTES + 16, /* all but strings and large magnitudes */
};

/* A Value's members lie as a vector's do, so the code for vectors serves single values too. */
static Vector vector_of_value(TypeId type, Value *value)
{
    return (Vector){.type = type, .nulls = &value->is_null, .integers = &value->integer};
}

/* Each put_ function writes at `at`, where there is room, and returns the end of what it wrote. */

static inline uint8_t *put_varint(uint8_t *at, size_t number)
{
    ASSERT(number <= UINT32_MAX);
    for (; number >= VARINT_CONTINUES; number >>= 7)
        *at++ = (uint8_t)(number | VARINT_CONTINUES);
    *at++ = (uint8_t)number;
    return at;
}

static inline uint8_t *put_little_endian(uint8_t *at, uint64_t bits, size_t size)
{
    for (; size > 0; size--, bits >>= 8)
        *at++ = (uint8_t)bits;
    return at;
}

/* Little-endian, without high zero bytes. */
static inline uint8_t *put_trimmed(uint8_t *at, Uint128 bits)
{
    for (; bits > 0; bits >>= 8)
        *at++ = (uint8_t)bits;
    return at;
}

/* Fills in the one-byte header of the payload that follows it, up to `end`. */
static inline uint8_t *put_short_header(uint8_t *header, uint8_t *end)
{
    *header = (uint8_t)(end - header);
    return end;
}

static inline uint8_t *put_bytes(uint8_t *at, Bytes bytes)
{
    if (bytes.size > 0)
        memcpy(at, bytes.data, bytes.size);
    return at + bytes.size;
}

static inline uint8_t *put_integer(uint8_t *at, int64_t integer)
{
    uint64_t doubled = (uint64_t)integer << 1;
    return put_short_header(at, put_trimmed(at + 1, integer < 0 ? ~doubled : doubled));
}

static inline uint8_t *put_floating(uint8_t *at, double floating)
{
    return put_short_header(at, put_little_endian(at + 1, floating_to_bits(floating), 8));
}

static inline uint8_t *put_numeric(uint8_t *at, const Numeric *number)
{
    size_t scale = numeric_is_finite(*number) ? (size_t)number->scale : SPECIAL_SCALE;
    size_t scale_and_sign = 2 * scale + (number->coefficient < 0);
    if (number->large_size == 0) {
        uint8_t *magnitude = put_varint(at + 1, scale_and_sign);
        return put_short_header(at, put_trimmed(magnitude, int128_magnitude(number->coefficient)));
    }
    uint8_t space[VARINT_MAX_BYTES];
    Bytes prefix = {space, (size_t)(put_varint(space, scale_and_sign) - space)};
    at = put_varint(at, prefix.size + number->large_size + 1);
    at = put_bytes(at, prefix);
    return (uint8_t *)memcpy(at, number->large, number->large_size) + number->large_size;
}

static uint8_t *put_interval(uint8_t *at, Interval interval)
{
    at = put_varint(at, INTERVAL_BYTES + 1);
    at = put_little_endian(at, (uint64_t)interval.microseconds, 8);
    at = put_little_endian(at, (uint32_t)interval.days, 4);
    return put_little_endian(at, (uint32_t)interval.months, 4);
}

static inline uint8_t *put_value(uint8_t *at, const Vector *vector, Representation representation,
                                 size_t row)
{
    switch (representation) {
    case AS_INTEGER:
        return put_integer(at, vector->integers[row]);
    case AS_FLOAT:
        return put_floating(at, vector->floats[row]);
    case AS_NUMERIC:
        return put_numeric(at, &vector->numerics[row]);
    case AS_BYTES:
        return put_bytes(put_varint(at, vector->strings[row].size + 1), vector->strings[row]);
    case AS_INTERVAL:
        return put_interval(at, vector->intervals[row]);
    }
    UNREACHABLE();
}

static uint8_t *put_column(uint8_t *at, Vector vector, size_t row_count)
{
    Representation representation = type_representation(vector.type);
    for (size_t row = 0; row < row_count; row++)
        at = vector.nulls[row] ? put_varint(at, HEADER_NULL)
                               : put_value(at, &vector, representation, row);
    return at;
}

/* At least what put_column writes. */
static size_t room_for_column(Vector vector, size_t row_count)
{
    Representation representation = type_representation(vector.type);
    if (representation == AS_INTEGER || representation == AS_FLOAT)
        return row_count * (1 + sizeof(uint64_t));

    size_t room = 0;
    for (size_t row = 0; row < row_count; row++) {
        if (vector.nulls[row])
            room++;
        else if (representation == AS_BYTES)
            room += VARINT_MAX_BYTES + vector.strings[row].size;
        else if (representation == AS_NUMERIC)
            room += FIXED_PART_MAX_BYTES + vector.numerics[row].large_size;
        else
            room += FIXED_PART_MAX_BYTES;
    }
    return room;
}

void value_encode(Buffer *out, TypeId type, const Value *value)
{
    Vector vector = vector_of_value(type, (Value *)value);
    uint8_t *end = put_column(buffer_extend(out, room_for_column(vector, 1)), vector, 1);
    out->size = (size_t)(end - out->data);
}

Bytes batch_encode(Arena *arena, const Batch *batch)
{
    size_t room = VARINT_MAX_BYTES + VARINT_MAX_BYTES;
    for (size_t i = 0; i < batch->column_count; i++)
        room += room_for_column(batch->columns[i], batch->row_count);

    uint8_t *start = arena_allocate_uninitialized(arena, room);
    uint8_t *at = put_varint(start, batch->row_count);
    at = put_varint(at, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        at = put_column(at, batch->columns[i], batch->row_count);
    return (Bytes){start, (size_t)(at - start)};
}

/* Each take_ function reads from the front of `*bytes`, and fails rather than pass their end. */

static inline bool take_varint(Bytes *bytes, uint64_t *number)
{
    if (bytes->size > 0 && bytes->data[0] < VARINT_CONTINUES) {
        *number = *bytes->data++;
        bytes->size--;
        return true;
    }
    *number = 0;
    for (unsigned shift = 0; shift < 7 * VARINT_MAX_BYTES && bytes->size > 0; shift += 7) {
        uint8_t byte = *bytes->data++;
        bytes->size--;
        *number |= (uint64_t)(byte & ~VARINT_CONTINUES) << shift;
        if (byte < VARINT_CONTINUES)
            return true;
    }
    return false;
}

static inline bool take_payload(Bytes *bytes, bool *is_null, Bytes *payload)
{
    uint64_t header = 0;
    if (!take_varint(bytes, &header) || header > bytes->size + 1)
        return false;
    *is_null = header == HEADER_NULL;
    *payload = (Bytes){bytes->data, header - !*is_null};
    bytes->data += payload->size;
    bytes->size -= payload->size;
    return true;
}

static inline uint64_t little_endian(const uint8_t *data, size_t size)
{
    uint64_t bits = 0;
    while (size > 0)
        bits = bits << 8 | data[--size];
    return bits;
}

/* The same, with no branch on the size, if `spare` more bytes can be read after the payload. */
static inline uint64_t little_endian_word(Bytes payload, size_t spare)
{
    uint64_t word = 0;
    if (payload.size >= sizeof word || spare < sizeof word)
        return little_endian(payload.data, payload.size);
    memcpy(&word, payload.data, sizeof word);
    return le64toh(word) & ((UINT64_C(1) << 8 * payload.size) - 1);
}

static inline bool decode_integer(Bytes payload, size_t spare, TypeId type, int64_t *integer)
{
    if (payload.size > sizeof *integer)
        return false;
    uint64_t zigzag = little_endian_word(payload, spare);
    *integer = (int64_t)(zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1);
    return value_is_in_range(type, *integer);
}

static bool decode_floating(Bytes payload, TypeId type, double *floating)
{
    if (payload.size != sizeof *floating)
        return false;
    *floating = floating_from_bits(little_endian(payload.data, payload.size));
    return type == TYPE_DOUBLE || floating_compare((float)*floating, *floating) == 0;
}

static bool decode_any_numeric(Bytes payload, Numeric *number)
{
    uint64_t scale_and_sign = 0;
    if (!take_varint(&payload, &scale_and_sign) || scale_and_sign / 2 > SPECIAL_SCALE)
        return false;

    *number = (Numeric){.scale = (int32_t)(scale_and_sign / 2)};
    if (payload.size < sizeof(Int128)) {
        for (size_t i = payload.size; i-- > 0;)
            number->coefficient = number->coefficient << 8 | payload.data[i];
    } else if (!numeric_from_magnitude(payload, number->scale, number)) {
        return false;
    }
    if (number->scale == SPECIAL_SCALE) {
        if (payload.size > 1 || number->coefficient > 1)
            return false;
        *number = numeric_special((int)number->coefficient);
    }
    if (scale_and_sign % 2 == 1)
        number->coefficient = -number->coefficient;
    return true;
}

/* Most have a scale of one byte and a magnitude of less than a word. */
static inline bool decode_numeric(Bytes payload, size_t spare, Numeric *number)
{
    if (payload.size == 0 || payload.size > sizeof(int64_t) || payload.data[0] >= VARINT_CONTINUES)
        return decode_any_numeric(payload, number);
    uint8_t scale_and_sign = payload.data[0];
    int64_t magnitude = (int64_t)(little_endian_word(payload, spare) >> 8);
    *number = (Numeric){.coefficient = scale_and_sign % 2 == 1 ? -magnitude : magnitude,
                        .scale = scale_and_sign / 2};
    return true;
}

static bool decode_interval(Bytes payload, Interval *interval)
{
    if (payload.size != INTERVAL_BYTES)
        return false;
    interval->microseconds = (int64_t)little_endian(payload.data, 8);
    interval->days = (int32_t)little_endian(payload.data + 8, 4);
    interval->months = (int32_t)little_endian(payload.data + 12, 4);
    return true;
}

static inline bool bytes_are_well_formed(TypeId type, Bytes bytes)
{
    if (type_is_array(type))
        return array_is_well_formed(type_element(type), bytes);
    return value_may_have_size(type, bytes.size);
}

/* Inlined with a constant representation, it has no switch. */
__attribute__((always_inline)) static inline bool
take_value(Bytes *bytes, const Vector *vector, Representation representation, size_t row)
{
    Bytes payload;
    if (!take_payload(bytes, &vector->nulls[row], &payload))
        return false;
    if (vector->nulls[row])
        return true;

    switch (representation) {
    case AS_INTEGER:
        return decode_integer(payload, bytes->size, vector->type, &vector->integers[row]);
    case AS_FLOAT:
        return decode_floating(payload, vector->type, &vector->floats[row]);
    case AS_NUMERIC:
        return decode_numeric(payload, bytes->size, &vector->numerics[row]);
    case AS_BYTES:
        vector->strings[row] = payload;
        return bytes_are_well_formed(vector->type, payload);
    case AS_INTERVAL:
        return decode_interval(payload, &vector->intervals[row]);
    }
    UNREACHABLE();
}

bool vector_decode_row(Bytes *bytes, Vector *vector, size_t row)
{
    return take_value(bytes, vector, type_representation(vector->type), row);
}

__attribute__((always_inline)) static inline bool take_one_of_each(Bytes *sources, size_t count,
                                                                   Vector vector,
                                                                   Representation representation,
                                                                   size_t first)
{
    for (size_t i = 0; i < count; i++) {
        Bytes source = sources[i];
        if (!take_value(&source, &vector, representation, first + i))
            return false;
        sources[i] = source;
    }
    return true;
}

bool vector_decode_rows(Bytes *sources, size_t count, Vector *vector, size_t first)
{
    Representation representation = type_representation(vector->type);
    if (representation == AS_INTEGER)
        return take_one_of_each(sources, count, *vector, AS_INTEGER, first);
    if (representation == AS_NUMERIC)
        return take_one_of_each(sources, count, *vector, AS_NUMERIC, first);
    return take_one_of_each(sources, count, *vector, representation, first);
}

bool values_skip(Bytes *sources, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Bytes source = sources[i];
        bool is_null = false;
        Bytes payload;
        if (!take_payload(&source, &is_null, &payload))
            return false;
        sources[i] = source;
    }
    return true;
}

bool value_decode(Bytes *bytes, TypeId type, Value *value)
{
    *value = (Value){0};
    Vector vector = vector_of_value(type, value);
    return vector_decode_row(bytes, &vector, 0);
}

/* Every value takes a byte, so a short message cannot ask for a large batch. */
static bool take_row_count(Bytes *bytes, size_t expected_columns, uint64_t *row_count)
{
    uint64_t column_count = 0;
    return take_varint(bytes, row_count) && take_varint(bytes, &column_count) &&
           column_count == expected_columns && *row_count < NULL_ROW &&
           (column_count == 0 || *row_count <= bytes->size / column_count);
}

static bool take_columns(Bytes *bytes, Batch *batch)
{
    for (size_t i = 0; i < batch->column_count; i++) {
        for (size_t row = 0; row < batch->row_count; row++) {
            if (!vector_decode_row(bytes, &batch->columns[i], row))
                return false;
        }
    }
    return true;
}

Error *batch_decode(Arena *arena, Bytes bytes, TypeIdList types, Batch **batch)
{
    uint64_t row_count = 0;
    if (take_row_count(&bytes, types.count, &row_count)) {
        *batch = batch_create(arena, types, row_count);
        if (take_columns(&bytes, *batch) && bytes.size == 0)
            return NULL;
    }
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a batch of rows is malformed");
}
