#include "sql/types/types_fixture.h"

#include <string.h>

#include "base/base_fixture.h"
#include "sql/types/array.h"
#include "sql/types/catalog_types.h"

Value test_value(Arena *arena, TypeId type, const char *text)
{
    Value value = NULL_VALUE;
    if (text)
        assert_ok(value_parse(arena, type_of(type), bytes_of_text(text), &value));
    return value;
}

const char *test_outcome(Arena *arena, const Error *error, TypeId type, const Value *value)
{
    if (error)
        return error->sqlstate;
    Buffer text = {.arena = arena};
    value_format(&text, type, value);
    return buffer_text(&text);
}

void check_inputs(Arena *arena, Type type, const InputCase *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Value value = {0};
        Error *error = value_parse(arena, type, bytes_of_text(cases[i][0]), &value);
        const char *outcome = test_outcome(arena, error, type.id, &value);
        if (strcmp(outcome, cases[i][1]) != 0)
            fail_msg("'%s' gave '%s', not '%s'", cases[i][0], outcome, cases[i][1]);
    }
}

/* Near a power of two, or anywhere, or tiny; and of either sign. */
static int64_t random_integer(RandomStream *random, unsigned bits)
{
    uint64_t power = UINT64_C(1) << random_below(random, bits);
    uint64_t kind = random_below(random, 3);
    uint64_t magnitude = kind == 0 ? power - 1 : random_below(random, kind == 1 ? power : 3);
    return random_below(random, 2) ? (int64_t)magnitude : ~(int64_t)magnitude;
}

static int64_t random_held_as_integer(RandomStream *random, TypeId type)
{
    int64_t integer = 0;
    do {
        integer = random_integer(random, 64);
    } while (!value_is_in_range(type, integer));
    return integer;
}

static double random_floating(RandomStream *random, TypeId type)
{
    static const double edges[] = {0.0, -0.0, 1, -1, NAN, -NAN, INFINITY, -INFINITY};
    double floating = random_below(random, 3) == 0 ? edges[random_below(random, COUNT_OF(edges))]
                                                   : floating_from_bits(random_next(random));
    if (type == TYPE_DOUBLE)
        return floating;
    int exponent = 0;
    double fraction = frexp(floating, &exponent);
    return (float)ldexp(fraction, exponent % 150);
}

static Numeric random_numeric(Arena *arena, RandomStream *random)
{
    static const char *const alphabets[] = {"01", "09", "0123456789"};
    static const size_t lengths[] = {1, 1, 2, 3, 10, 19, 20, 38, 39, 40, 80};
    const char *alphabet = alphabets[random_below(random, COUNT_OF(alphabets))];
    Buffer text = {.arena = arena};
    buffer_append_byte(&text, random_below(random, 2) ? '-' : '+');
    for (size_t i = lengths[random_below(random, COUNT_OF(lengths))]; i > 0; i--)
        buffer_append_byte(&text, (uint8_t)alphabet[random_below(random, strlen(alphabet))]);
    uint64_t scale_limit = random_below(random, 4) == 0 ? 300 : 3;
    buffer_format(&text, "e-%d", (int)random_below(random, scale_limit));
    return test_value(arena, TYPE_NUMERIC, buffer_text(&text)).numeric;
}

/* Not always UTF-8: the encodings must not care. */
static Bytes random_string(Arena *arena, RandomStream *random)
{
    static const uint8_t alphabet[] = {' ', ' ', 'a', 0x00, 0x01, 0xff};
    Buffer text = {.arena = arena};
    for (size_t i = random_below(random, 8) == 0 ? 200 : random_below(random, 4); i > 0; i--)
        buffer_append_byte(&text, alphabet[random_below(random, sizeof alphabet)]);
    return buffer_bytes(&text);
}

static Interval random_interval(RandomStream *random)
{
    Interval interval = {0};
    if (random_below(random, 2)) {
        interval.months = (int32_t)random_integer(random, 32);
        interval.days = (int32_t)random_integer(random, 32);
        interval.microseconds = random_integer(random, 64);
    } else {
        interval.months = (int32_t)random_integer(random, 2);
        interval.days = (int32_t)random_integer(random, 2) * DAYS_PER_MONTH;
    }
    return interval;
}

static Bytes random_uuid(Arena *arena, RandomStream *random)
{
    Buffer uuid = {.arena = arena};
    while (uuid.size < UUID_BYTES)
        buffer_append_big_endian(&uuid, (uint64_t)random_integer(random, 10), sizeof(uint64_t));
    return buffer_bytes(&uuid);
}

static Bytes random_array(Arena *arena, RandomStream *random, TypeId element_type)
{
    ArrayBuilder builder = array_builder_create(arena, element_type);
    for (size_t i = random_below(random, 4); i > 0; i--)
        assert_ok(array_builder_append(&builder, test_random_value(arena, random, element_type)));
    return array_builder_finish(&builder);
}

Value test_random_value(Arena *arena, RandomStream *random, TypeId type)
{
    if (random_below(random, 10) == 0)
        return NULL_VALUE;
    if (type_is_array(type))
        return (Value){.bytes = random_array(arena, random, type_element(type))};
    if (type == TYPE_QUOTED_CHAR)
        return (Value){.bytes = quoted_char_parse(arena, random_string(arena, random))};
    if (type == TYPE_UUID || type_is_reference(type))
        return (Value){.bytes = random_uuid(arena, random)};
    if (type == TYPE_NUMERIC && random_below(random, 10) == 0)
        return (Value){.numeric = numeric_special((int)random_below(random, 3) - 1)};
    switch (type_representation(type)) {
    case AS_INTEGER:
        return (Value){.integer = random_held_as_integer(random, type)};
    case AS_FLOAT:
        return (Value){.floating = random_floating(random, type)};
    case AS_NUMERIC:
        return (Value){.numeric = random_numeric(arena, random)};
    case AS_BYTES:
        return (Value){.bytes = random_string(arena, random)};
    case AS_INTERVAL:
        return (Value){.interval = random_interval(random)};
    }
    UNREACHABLE();
}
