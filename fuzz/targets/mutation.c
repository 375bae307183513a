#include "fuzz/targets/mutation.h"

#include <ctype.h>

#include "fuzz/targets/fields.h"
#include "harness/script/words.h"

enum {
    MOST_GROWTH_BYTES = 16,
    SMALL_INTEGER_END = 36, /* past every type, kind and field number */
};

static uint64_t draw(Mutator *mutator, uint64_t bound)
{
    return random_below(&mutator->random, bound);
}

static uint64_t integer_near(Mutator *mutator, uint64_t integer)
{
    static const uint64_t edges[] = {UINT16_MAX, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    switch (draw(mutator, 4)) {
    case 0:
        return draw(mutator, SMALL_INTEGER_END);
    case 1:
        integer = edges[draw(mutator, COUNT_OF(edges))];
        break;
    default:
        break;
    }
    return integer + draw(mutator, 5) - 2;
}

/* The bytes may be a packed list of small integers, such as types or the words of an expression. */
static Bytes mutate_bytes(Mutator *mutator, Bytes bytes)
{
    Buffer copy = {.arena = mutator->arena};
    buffer_append(&copy, bytes);
    if (bytes.size > 0 && draw(mutator, 2) == 0) {
        uint8_t *byte = &copy.data[draw(mutator, bytes.size)];
        *byte = (uint8_t)integer_near(mutator, *byte);
        return buffer_bytes(&copy);
    }
    buffer_extend(&copy, MOST_GROWTH_BYTES);
    return (Bytes){copy.data, mutator->mutate_bytes(copy.data, bytes.size, copy.size)};
}

/* Protobuf leaves out what is zero or empty, so such a field can be changed only by adding it. */
static WireField new_field(Mutator *mutator)
{
    WireField field = {.number = 1 + draw(mutator, draw(mutator, 4) ? 8 : SMALL_INTEGER_END)};
    field.type = draw(mutator, 3) ? WIRE_VARINT : WIRE_BYTES;
    field.integer = integer_near(mutator, 0);
    return field;
}

/* Larger fields have more in them to change. */
static WireField *draw_field(Mutator *mutator, WireFieldList fields)
{
    WireField *chosen = NULL;
    uint64_t total = 0;
    EACH(field, fields) {
        uint64_t weight = 2 + field->bytes.size;
        total += weight;
        if (draw(mutator, total) < weight)
            chosen = field;
    }
    return chosen;
}

Bytes mutate_message(Mutator *mutator, Bytes message)
{
    WireFieldList fields;
    if (!wire_split(mutator->arena, message, &fields) || draw(mutator, 2 + message.size) == 0)
        return mutate_bytes(mutator, message);

    WireField *field = draw_field(mutator, fields);
    uint64_t choice = draw(mutator, 24);
    if (!field || choice == 0)
        APPEND(mutator->arena, &fields, new_field(mutator));
    else if (choice == 1)
        APPEND(mutator->arena, &fields, *field);
    else if (choice == 2)
        REMOVE_AT(fields, (size_t)(field - fields.items));
    else if (field->type == WIRE_BYTES)
        field->bytes = mutate_message(mutator, field->bytes);
    else if (field->type == WIRE_VARINT)
        field->integer = integer_near(mutator, field->integer);
    else
        field->bytes.data = arena_copy(mutator->arena, &(uint64_t){integer_near(mutator, 0)}, 8);
    return wire_join(mutator->arena, fields);
}

Bytes cross_messages(Mutator *mutator, Bytes message, Bytes donor)
{
    WireFieldList fields;
    WireFieldList gifts;
    if (!wire_split(mutator->arena, message, &fields) ||
        !wire_split(mutator->arena, donor, &gifts) || gifts.count == 0)
        return donor;

    WireField gift = *draw_field(mutator, gifts);
    WireField *place = NULL;
    uint64_t place_count = 0;
    EACH(field, fields) {
        if (field->number == gift.number && draw(mutator, ++place_count) == 0)
            place = field;
    }
    if (place && gift.type == WIRE_BYTES && draw(mutator, 4) > 0)
        gift.bytes = cross_messages(mutator, place->bytes, gift.bytes);
    if (place)
        *place = gift;
    else
        APPEND(mutator->arena, &fields, gift);
    return wire_join(mutator->arena, fields);
}

/* The first place from `position` on that is not inside a word. */
static size_t boundary_from(Bytes text, size_t position)
{
    while (position > 0 && position < text.size && isalnum(text.data[position - 1]) &&
           isalnum(text.data[position]))
        position++;
    return MIN(position, text.size);
}

static Bytes draw_words(Mutator *mutator, Bytes text)
{
    size_t start = boundary_from(text, draw(mutator, text.size + 1));
    size_t end = boundary_from(text, start + draw(mutator, UINT64_C(2) << draw(mutator, 6)));
    return (Bytes){text.data + start, end - start};
}

Bytes cross_texts(Mutator *mutator, Bytes text, Bytes donor)
{
    Bytes replaced = draw_words(mutator, text);
    size_t start = (size_t)(replaced.data - text.data);
    Buffer crossed = {.arena = mutator->arena};
    buffer_append(&crossed, (Bytes){text.data, start});
    buffer_append(&crossed, draw_words(mutator, donor));
    buffer_append(&crossed, bytes_after(text, start + replaced.size));
    return buffer_bytes(&crossed);
}
