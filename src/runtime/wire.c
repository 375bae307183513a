#include "runtime/wire.h"

static bool take_varint(Bytes *bytes, uint64_t *integer)
{
    *integer = 0;
    for (unsigned shift = 0; shift < 64 && bytes->size > 0; shift += 7) {
        uint8_t byte = *bytes->data++;
        bytes->size--;
        *integer |= (uint64_t)(byte % WIRE_VARINT_CONTINUES) << shift;
        if (byte < WIRE_VARINT_CONTINUES)
            return true;
    }
    return false;
}

static bool take_size(Bytes *message, WireType type, uint64_t *size)
{
    if (type == WIRE_BYTES)
        return take_varint(message, size);
    *size = type == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
    return type == WIRE_FIXED64 || type == WIRE_FIXED32;
}

bool wire_take_field(Bytes *message, WireField *field)
{
    uint64_t tag = 0;
    if (!take_varint(message, &tag) || tag >> WIRE_TYPE_BITS == 0 || tag > UINT32_MAX)
        return false;
    *field = (WireField){.number = (uint32_t)(tag >> WIRE_TYPE_BITS),
                         .type = (WireType)(tag % (1 << WIRE_TYPE_BITS))};
    if (field->type == WIRE_VARINT)
        return take_varint(message, &field->integer);

    uint64_t size = 0;
    if (!take_size(message, field->type, &size) || size > message->size)
        return false;
    field->bytes = (Bytes){message->data, size};
    *message = (Bytes){message->data + size, message->size - size};
    return true;
}
