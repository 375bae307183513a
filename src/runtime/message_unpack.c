/*
 * Unpacks proto3 by protobuf-c's descriptors, in one pass. The library's own way is several times
 * slower, recurses without a limit, and is quadratic for a message that comes in many parts.
 */
#include <endian.h>

#include "runtime/field_layout.h"
#include "runtime/message.h"

enum {
    MAX_MESSAGE_DEPTH = 5000, /* the deepest subplan has 4,000 levels */
};

typedef struct Unpacker {
    Arena *arena;
    size_t depth;
} Unpacker;

/* Each function below reads from `next` up to `end`. It returns what is next, or NULL if malformed.
 */
typedef const uint8_t *Cursor;

static inline Cursor take_varint(Cursor next, Cursor end, uint64_t *integer)
{
    if (next < end && *next < WIRE_VARINT_CONTINUES) {
        *integer = *next;
        return next + 1;
    }
    *integer = 0;
    for (unsigned shift = 0; shift < 64 && next < end; shift += 7) {
        *integer |= (uint64_t)(*next % WIRE_VARINT_CONTINUES) << shift;
        if (*next++ < WIRE_VARINT_CONTINUES)
            return next;
    }
    return NULL;
}

static inline Cursor take_counted(Cursor next, Cursor end, Bytes *bytes)
{
    uint64_t size = 0;
    next = take_varint(next, end, &size);
    if (!next || size > (size_t)(end - next))
        return NULL;
    *bytes = (Bytes){next, size};
    return next + size;
}

static inline Cursor take_fixed(Cursor next, Cursor end, size_t size, uint64_t *bits)
{
    if (size > (size_t)(end - next))
        return NULL;
    *bits = 0;
    memcpy(bits, next, size);
    *bits = le64toh(*bits);
    return next + size;
}

static inline Cursor take_bits(Cursor next, Cursor end, unsigned wire_type, uint64_t *bits)
{
    if (wire_type == WIRE_VARINT)
        return take_varint(next, end, bits);
    if (wire_type == WIRE_FIXED64)
        return take_fixed(next, end, sizeof(uint64_t), bits);
    return wire_type == WIRE_FIXED32 ? take_fixed(next, end, sizeof(uint32_t), bits) : NULL;
}

static inline Cursor take_number(Cursor next, Cursor end, const Field *field, void *value)
{
    FieldLayout layout = field_layout(field);
    uint64_t bits = 0;
    next = take_bits(next, end, layout.wire_type, &bits);
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        bits = bits != 0;
    else if (field->type == PROTOBUF_C_TYPE_SINT32)
        bits = (uint32_t)bits >> 1 ^ -(bits & 1);
    else if (field->type == PROTOBUF_C_TYPE_SINT64)
        bits = bits >> 1 ^ -(bits & 1);

    if (layout.size == sizeof bits)
        memcpy(value, &bits, sizeof bits);
    else
        memcpy(value, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
    return next;
}

static void *add_item(Arena *arena, ProtobufCMessage *message, const Field *field)
{
    size_t size = field_layout(field).size;
    size_t count = MEMBER_AT(size_t, message, field->quantifier_offset)++;
    char **items = &MEMBER_AT(char *, message, field->offset);
    *items = message_make_room(arena, *items, count, size);
    return *items + count * size;
}

static Cursor take_packed_numbers(Arena *arena, Cursor next, Cursor end, ProtobufCMessage *message,
                                  const Field *field)
{
    Bytes numbers = {0};
    end = take_counted(next, end, &numbers);
    for (next = numbers.data; next && next < end;)
        next = take_number(next, end, field, add_item(arena, message, field));
    return next;
}

/* What a newer version has added is kept, and packed again. */
static Cursor take_unknown(Arena *arena, Cursor next, Cursor end, ProtobufCMessage *message,
                           uint32_t number, unsigned wire_type)
{
    Cursor after = wire_type == WIRE_BYTES ? take_counted(next, end, &(Bytes){0})
                                           : take_bits(next, end, wire_type, &(uint64_t){0});
    if (!after || number == 0)
        return NULL;
    ProtobufCMessageUnknownField unknown = {number, wire_type, (size_t)(after - next),
                                            (uint8_t *)next};
    MESSAGE_APPEND(arena, message, unknown_fields, unknown);
    return after;
}

static bool take_fields(Unpacker *unpacker, Bytes bytes, ProtobufCMessage *message);

/* A message that comes again is merged into what came before, unless `is_first`. */
static inline Cursor take_contents(Unpacker *unpacker, Cursor next, Cursor end, const Field *field,
                                   void *value, bool is_first)
{
    Bytes bytes = {0};
    next = take_counted(next, end, &bytes);
    if (!next)
        return NULL;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        ProtobufCMessage **inner = value;
        if (is_first || !*inner)
            *inner = message_new(unpacker->arena, field->descriptor);
        return take_fields(unpacker, bytes, *inner) ? next : NULL;
    }
    if (field->type == PROTOBUF_C_TYPE_STRING)
        *(char **)value = bytes_to_text(unpacker->arena, bytes);
    else
        *(ProtobufCBinaryData *)value = bytes_to_field(bytes.size > 0 ? bytes : (Bytes){0});
    return next;
}

static inline Cursor take_field(Unpacker *unpacker, Cursor next, Cursor end,
                                ProtobufCMessage *message, const Field *field, unsigned wire_type)
{
    if (wire_type != field_layout(field).wire_type)
        return wire_type == WIRE_BYTES && field_is_repeated(field)
                   ? take_packed_numbers(unpacker->arena, next, end, message, field)
                   : NULL;

    void *value = (char *)message + field->offset;
    bool is_first = false;
    if (field_is_repeated(field)) {
        value = add_item(unpacker->arena, message, field);
        is_first = true;
    } else if (field_is_in_oneof(field)) {
        uint32_t *chosen = &MEMBER_AT(uint32_t, message, field->quantifier_offset);
        is_first = *chosen != field->id;
        *chosen = field->id;
    }
    return wire_type == WIRE_BYTES ? take_contents(unpacker, next, end, field, value, is_first)
                                   : take_number(next, end, field, value);
}

/* Fields are mostly numbered from 1 with no gap. NULL for an unknown one. */
static const Field *field_numbered(const ProtobufCMessageDescriptor *descriptor, uint32_t number)
{
    if (number - 1 < descriptor->n_fields && descriptor->fields[number - 1].id == number)
        return &descriptor->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(descriptor, number);
}

static bool take_fields(Unpacker *unpacker, Bytes bytes, ProtobufCMessage *message)
{
    if (++unpacker->depth > MAX_MESSAGE_DEPTH)
        return false;
    const ProtobufCMessageDescriptor *descriptor = message->descriptor;
    for (Cursor next = bytes.data, end = next + bytes.size; next < end;) {
        uint64_t tag = 0;
        next = take_varint(next, end, &tag);
        if (!next || tag > UINT32_MAX)
            return false;
        uint32_t number = (uint32_t)tag >> WIRE_TYPE_BITS;
        unsigned wire_type = tag % (1 << WIRE_TYPE_BITS);
        const Field *field = field_numbered(descriptor, number);
        next = field ? take_field(unpacker, next, end, message, field, wire_type)
                     : take_unknown(unpacker->arena, next, end, message, number, wire_type);
        if (!next)
            return false;
    }
    unpacker->depth--;
    return true;
}

/* RUN-12 */
void *message_unpack_borrowing(Arena *arena, const ProtobufCMessageDescriptor *descriptor,
                               Bytes bytes)
{
    ProtobufCMessage *message = message_new(arena, descriptor);
    return bytes.size == 0 || take_fields(&(Unpacker){.arena = arena}, bytes, message) ? message
                                                                                       : NULL;
}

void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Bytes bytes)
{
    return message_unpack_borrowing(arena, descriptor, bytes_copy(arena, bytes));
}
