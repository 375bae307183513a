#include "sql/types/value_binary.h"

#include "sql/types/array.h"
#include "sql/types/calendar.h"
#include "sql/types/catalog_types.h"
#include "sql/types/coefficient.h"

enum {
    WORD_BYTES = 4,
    NULL_SIZE = -1,
};

/* A numeric is a header and groups of four decimal digits, which are aligned with its point. */
enum {
    GROUP_DIGITS = 4,
    GROUP_BYTES = 2,
    GROUP_BASE = 10000,
    SIGN_PLUS = 0x0000,
    SIGN_MINUS = 0x4000,
    SIGN_NAN = 0xc000,
    SIGN_INFINITY = 0xd000,
    SIGN_MINUS_INFINITY = 0xf000,
    SCALE_OF_INFINITY = 32, /* means nothing, but is what PostgreSQL sends */
};

static void put(Buffer *out, int64_t number, size_t size)
{
    buffer_append_big_endian(out, (uint64_t)number, size);
}

size_t sized_field_begin(Buffer *out)
{
    buffer_extend(out, WORD_BYTES);
    return out->size;
}

void sized_field_end(Buffer *out, size_t start)
{
    size_t size = out->size - start;
    for (size_t i = 1; i <= WORD_BYTES; i++, size >>= 8)
        out->data[start - i] = (uint8_t)size;
}

static void put_numeric_header(Buffer *out, int64_t group_count, int64_t weight, int sign,
                               int scale)
{
    put(out, group_count, GROUP_BYTES);
    put(out, weight, GROUP_BYTES);
    put(out, sign, GROUP_BYTES);
    put(out, scale, GROUP_BYTES);
}

/* The weight of the group that holds the digit for 10^power. */
static int64_t weight_of(int64_t power)
{
    return floor_divide(power, GROUP_DIGITS);
}

static void send_numeric(Buffer *out, Numeric number)
{
    if (!numeric_is_finite(number)) {
        static const int signs[] = {SIGN_MINUS_INFINITY, SIGN_NAN, SIGN_INFINITY};
        put_numeric_header(out, 0, 0, signs[1 + numeric_sign(number)],
                           numeric_is_nan(number) ? 0 : SCALE_OF_INFINITY);
        return;
    }
    uint8_t space[INT128_MAX_DIGITS];
    Bytes digits = numeric_digits(out->arena, number, space);
    if (digits.size == 0) {
        put_numeric_header(out, 0, 0, SIGN_PLUS, number.scale);
        return;
    }
    int64_t first_power = (int64_t)digits.size - number.scale - 1;
    while (digits.data[digits.size - 1] == '0')
        digits.size--;
    int64_t first = weight_of(first_power);
    int64_t last = weight_of(first_power - (int64_t)digits.size + 1);
    put_numeric_header(out, first - last + 1, first,
                       number.coefficient < 0 ? SIGN_MINUS : SIGN_PLUS, number.scale);
    for (int64_t weight = first; weight >= last; weight--) {
        int group = 0;
        for (int place = GROUP_DIGITS - 1; place >= 0; place--) {
            int64_t position = first_power - (weight * GROUP_DIGITS + place);
            bool is_given = position >= 0 && position < (int64_t)digits.size;
            group = 10 * group + (is_given ? digits.data[position] - '0' : 0);
        }
        put(out, group, GROUP_BYTES);
    }
}

static void send_floating(Buffer *out, TypeId type, double floating)
{
    uint64_t bits = floating_to_bits(floating);
    if (type == TYPE_REAL) {
        uint32_t narrow_bits = 0;
        memcpy(&narrow_bits, &(float){(float)floating_from_bits(bits)}, sizeof narrow_bits);
        bits = narrow_bits;
    }
    buffer_append_big_endian(out, bits, (size_t)type_traits[type].size);
}

static void send_element(Buffer *out, TypeId element_type, Bytes array, size_t position)
{
    Value element = array_get(element_type, array, position);
    if (element.is_null) {
        put(out, NULL_SIZE, WORD_BYTES);
        return;
    }
    size_t start = sized_field_begin(out);
    value_send(out, element_type, &element);
    sized_field_end(out, start);
}

static int32_t lower_bound_of(TypeId type)
{
    return type_is_vector(type) ? 0 : 1;
}

static void send_array(Buffer *out, TypeId type, Bytes array)
{
    TypeId element_type = type_element(type);
    size_t count = array_count(array);
    bool has_nulls = false;
    for (size_t i = 0; i < count && !has_nulls; i++)
        has_nulls = array_get(element_type, array, i).is_null;

    bool has_dimension = count > 0 || type_is_vector(type);
    put(out, has_dimension, WORD_BYTES);
    put(out, has_nulls, WORD_BYTES);
    put(out, type_traits[element_type].oid, WORD_BYTES);
    if (has_dimension) {
        put(out, (int64_t)count, WORD_BYTES);
        put(out, lower_bound_of(type), WORD_BYTES);
    }
    for (size_t i = 0; i < count; i++)
        send_element(out, element_type, array, i);
}

static void send_record(Buffer *out, TypeId field_type, Bytes fields)
{
    put(out, (int64_t)array_count(fields), WORD_BYTES);
    for (size_t i = 0; i < array_count(fields); i++) {
        put(out, type_traits[field_type].oid, WORD_BYTES);
        send_element(out, field_type, fields, i);
    }
}

/* WIRE-16 */
void value_send(Buffer *out, TypeId type, const Value *value)
{
    ASSERT(!value->is_null);
    if (type == TYPE_ARRAY_ENTRY) {
        send_record(out, type_element(type), value->bytes);
    } else if (type_is_array(type)) {
        send_array(out, type, value->bytes);
    } else if (type_is_reference(type)) {
        put(out, reference_oid(value->bytes), OID_BYTES);
    } else if (type == TYPE_QUOTED_CHAR && value->bytes.size == 0) {
        buffer_append_byte(out, 0);
    } else if (type_representation(type) == AS_INTEGER) {
        put(out, value->integer, (size_t)type_traits[type].size);
    } else if (type_representation(type) == AS_FLOAT) {
        send_floating(out, type, value->floating);
    } else if (type == TYPE_NUMERIC) {
        send_numeric(out, value->numeric);
    } else if (type == TYPE_INTERVAL) {
        put(out, value->interval.microseconds, sizeof(int64_t));
        put(out, value->interval.days, WORD_BYTES);
        put(out, value->interval.months, WORD_BYTES);
    } else {
        buffer_append(out, value->bytes);
    }
}

static Error *malformed(Arena *arena, const char *what)
{
    return error_new(arena, SQLSTATE_INVALID_BINARY_REPRESENTATION, "%s", what);
}

static Error *take_bytes(Arena *arena, Bytes *rest, size_t size, Bytes *taken)
{
    if (rest->size < size)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "insufficient data left in message");
    *taken = (Bytes){rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return NULL;
}

static Error *take_signed(Arena *arena, Bytes *rest, size_t size, int64_t *number)
{
    Bytes bytes = {0};
    TRY(take_bytes(arena, rest, size, &bytes));
    uint64_t sign_bit = UINT64_C(1) << (8 * size - 1);
    *number = (int64_t)((big_endian_read(bytes.data, size) ^ sign_bit) - sign_bit);
    return NULL;
}

static Error *take_words(Arena *arena, Bytes *rest, size_t size, int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(take_signed(arena, rest, size, &words[i]));
    return NULL;
}

static Error *take_digits(Arena *arena, Bytes *rest, size_t group_count, Buffer *digits)
{
    for (size_t i = 0; i < group_count; i++) {
        int64_t group = 0;
        TRY(take_signed(arena, rest, GROUP_BYTES, &group));
        if (group < 0 || group >= GROUP_BASE)
            return malformed(arena, "invalid digit in external \"numeric\" value");
        for (int unit = GROUP_BASE / 10; unit > 0; unit /= 10)
            buffer_append_byte(digits, (uint8_t)('0' + group / unit % 10));
    }
    return NULL;
}

/* Digits beyond the scale are dropped. */
static Error *receive_numeric(Arena *arena, Bytes *rest, Numeric *number)
{
    int64_t header[4];
    TRY(take_words(arena, rest, GROUP_BYTES, header, COUNT_OF(header)));
    uint16_t group_count = (uint16_t)header[0];
    int64_t weight = header[1];
    uint16_t sign = (uint16_t)header[2];
    uint16_t scale = (uint16_t)header[3];
    bool is_special = sign == SIGN_NAN || sign == SIGN_INFINITY || sign == SIGN_MINUS_INFINITY;
    if (!is_special && sign != SIGN_PLUS && sign != SIGN_MINUS)
        return malformed(arena, "invalid sign in external \"numeric\" value");
    if (scale > NUMERIC_MAX_SCALE)
        return malformed(arena, "invalid scale in external \"numeric\" value");

    Buffer digits = {.arena = arena};
    TRY(take_digits(arena, rest, group_count, &digits));
    if (is_special) {
        *number = numeric_special((sign == SIGN_INFINITY) - (sign == SIGN_MINUS_INFINITY));
        return NULL;
    }
    int64_t given_scale = GROUP_DIGITS * (group_count - weight - 1);
    if (given_scale > scale)
        digits.size -= MIN(digits.size, (size_t)(given_scale - scale));
    *number = (Numeric){0};
    if (digits.size > 0)
        TRY(numeric_from_digits(arena, buffer_bytes(&digits), MIN(given_scale, scale), number));
    if (sign == SIGN_MINUS)
        *number = numeric_negate(*number);
    return numeric_extend_scale(arena, *number, scale, number);
}

static Error *receive_integer(Arena *arena, Type type, Bytes *rest, int64_t *integer)
{
    TRY(take_signed(arena, rest, (size_t)type_traits[type.id].size, integer));
    if (type.id == TYPE_BOOLEAN)
        *integer = *integer != 0;
    if (type_is_identifier(type.id) || type.id == TYPE_XID)
        *integer = (uint32_t)*integer;
    if (type_category(type.id) != CATEGORY_DATETIME)
        return NULL;

    bool is_timestamp = type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ;
    if (is_timestamp && !timestamp_is_finite(*integer))
        return NULL;
    if (is_timestamp)
        TRY(timestamp_make(arena, *integer, integer));
    if (!value_is_in_range(type.id, *integer))
        return datetime_out_of_range(arena, type_traits[type.id].catalog_name);
    if (type.length > 0)
        *integer = microseconds_round(*integer, type.scale);
    return NULL;
}

static Error *receive_floating(Arena *arena, TypeId type, Bytes *rest, double *floating)
{
    int64_t bits = 0;
    TRY(take_signed(arena, rest, (size_t)type_traits[type].size, &bits));
    float narrow = 0;
    memcpy(&narrow, &(int32_t){(int32_t)bits}, sizeof narrow);
    *floating = type == TYPE_REAL ? narrow : floating_from_bits((uint64_t)bits);
    return NULL;
}

static Error *receive_interval(Arena *arena, Type type, Bytes *rest, Interval *interval)
{
    int64_t microseconds = 0;
    int64_t days_and_months[2];
    TRY(take_signed(arena, rest, sizeof microseconds, &microseconds));
    TRY(take_words(arena, rest, WORD_BYTES, days_and_months, COUNT_OF(days_and_months)));
    TRY(interval_from_parts(arena, days_and_months[1], days_and_months[0], microseconds, interval));
    *interval = interval_fit(type, *interval);
    return NULL;
}

static Error *receive_bytes(Arena *arena, Type type, Bytes *rest, Value *value)
{
    bool has_fixed_size =
        type.id == TYPE_UUID || type.id == TYPE_QUOTED_CHAR || type_is_reference(type.id);
    Bytes bytes = {0};
    TRY(take_bytes(arena, rest, has_fixed_size ? (size_t)type_traits[type.id].size : rest->size,
                   &bytes));
    if (!has_fixed_size && type.id != TYPE_BYTEA)
        return value_parse(arena, type, bytes, value);

    if (type.id == TYPE_QUOTED_CHAR && big_endian_read(bytes.data, 1) == 0)
        bytes.size = 0;
    value->bytes =
        type_is_reference(type.id)
            ? reference_create(arena, (uint32_t)big_endian_read(bytes.data, OID_BYTES), NULL)
            : bytes_copy(arena, bytes);
    return NULL;
}

static Error *receive_array_header(Arena *arena, TypeId type, Bytes *rest, int64_t *count)
{
    int64_t header[3];
    TRY(take_words(arena, rest, WORD_BYTES, header, COUNT_OF(header)));
    int64_t dimension_count = header[0];
    int64_t has_nulls = header[1];
    uint32_t element_oid = (uint32_t)header[2];
    if (dimension_count < 0)
        return malformed(arena, "invalid number of dimensions");
    if (has_nulls != 0 && has_nulls != 1)
        return malformed(arena, "invalid array flags");
    if (element_oid != type_traits[type_element(type)].oid)
        return error_new(arena, SQLSTATE_DATATYPE_MISMATCH,
                         "binary data has array element type %u instead of expected %u",
                         element_oid, type_traits[type_element(type)].oid);
    if (dimension_count > 1)
        return array_refuse_dimensions(arena);

    int64_t count_and_bound[2] = {0};
    TRY(take_words(arena, rest, WORD_BYTES, count_and_bound, 2 * (size_t)dimension_count));
    *count = count_and_bound[0];
    if (*count < 0)
        return malformed(arena, "invalid array size");
    return *count == 0 || count_and_bound[1] == lower_bound_of(type)
               ? NULL
               : array_refuse_lower_bound(arena);
}

static Error *receive_array(Arena *arena, Type type, Bytes *rest, Bytes *array)
{
    int64_t count = 0;
    TRY(receive_array_header(arena, type.id, rest, &count));
    ArrayBuilder builder = array_builder_create(arena, type_element(type.id));
    for (int64_t i = 0; i < count; i++) {
        int64_t size = 0;
        TRY(take_signed(arena, rest, WORD_BYTES, &size));
        if (size < (type_is_vector(type.id) ? 0 : NULL_SIZE) || size > (int64_t)rest->size)
            return malformed(arena, "invalid size of an array's element");
        Value element = NULL_VALUE;
        if (size != NULL_SIZE) {
            Bytes bytes = {0};
            TRY(take_bytes(arena, rest, (size_t)size, &bytes));
            TRY(value_receive(arena, type_scalar(type), bytes, &element));
        }
        TRY(array_builder_append(&builder, element));
    }
    *array = array_builder_finish(&builder);
    return NULL;
}

static Error *receive(Arena *arena, Type type, Bytes *rest, Value *value)
{
    if (type.id == TYPE_ARRAY_ENTRY)
        return error_unsupported(arena, "input of type %s", type_name(type.id));
    if (type_is_array(type.id))
        return receive_array(arena, type, rest, &value->bytes);
    switch (type_representation(type.id)) {
    case AS_INTEGER:
        return receive_integer(arena, type, rest, &value->integer);
    case AS_FLOAT:
        return receive_floating(arena, type.id, rest, &value->floating);
    case AS_NUMERIC:
        TRY(receive_numeric(arena, rest, &value->numeric));
        return numeric_fit(arena, type, value->numeric, &value->numeric);
    case AS_INTERVAL:
        return receive_interval(arena, type, rest, &value->interval);
    case AS_BYTES:
        return receive_bytes(arena, type, rest, value);
    }
    UNREACHABLE();
}

Error *value_receive(Arena *arena, Type type, Bytes bytes, Value *value)
{
    *value = (Value){0};
    TRY(receive(arena, type, &bytes, value));
    return bytes.size == 0 ? NULL : malformed(arena, "incorrect binary data format");
}
