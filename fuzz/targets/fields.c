#include "fuzz/targets/fields.h"

bool wire_split(Arena *arena, Bytes message, WireFieldList *fields)
{
    *fields = (WireFieldList){0};
    while (message.size > 0) {
        WireField field;
        if (!wire_take_field(&message, &field))
            return false;
        APPEND(arena, fields, field);
    }
    return true;
}

static void append_varint(Buffer *message, uint64_t integer)
{
    for (; integer >= WIRE_VARINT_CONTINUES; integer >>= 7)
        buffer_append_byte(message, (uint8_t)(integer | WIRE_VARINT_CONTINUES));
    buffer_append_byte(message, (uint8_t)integer);
}

void wire_append(Buffer *message, WireField field)
{
    append_varint(message, (uint64_t)field.number << WIRE_TYPE_BITS | field.type);
    if (field.type == WIRE_VARINT || field.type == WIRE_BYTES)
        append_varint(message, field.type == WIRE_VARINT ? field.integer : field.bytes.size);
    if (field.type != WIRE_VARINT)
        buffer_append(message, field.bytes);
}

void wire_append_bytes(Buffer *message, uint32_t number, Bytes bytes)
{
    wire_append(message, (WireField){number, WIRE_BYTES, .bytes = bytes});
}

Bytes wire_join(Arena *arena, WireFieldList fields)
{
    Buffer message = {.arena = arena};
    EACH(field, fields)
        wire_append(&message, *field);
    return buffer_bytes(&message);
}
