/*
 * Packs proto3 by protobuf-c's descriptors, into the bytes that the library would give. It writes
 * from the end to the start, so each length is known when its turn comes. The library measures
 * first and then moves what it has written, and takes three times as long.
 */
#include <endian.h>

#include "runtime/field_layout.h"
#include "runtime/message.h"

enum {
    SHORT_MESSAGE_BYTES = 2048, /* a longer one is packed twice, first to measure it */
};

/*
 * Each function below is given the size of all that follows its part, and returns the size with
 * that part. What does not fit is only counted.
 */
typedef struct Room {
    uint8_t *end;
    size_t capacity;
} Room;

static inline size_t put_bytes(Room room, size_t size, const void *data, size_t count)
{
    size += count;
    if (count > 0 && size <= room.capacity)
        memcpy(room.end - size, data, count);
    return size;
}

static size_t put_long_varint(Room room, size_t size, uint64_t integer)
{
    size += (size_t)(63 - __builtin_clzll(integer)) / 7 + 1;
    if (size > room.capacity)
        return size;
    uint8_t *place = room.end - size;
    for (; integer >= WIRE_VARINT_CONTINUES; integer >>= 7)
        *place++ = (uint8_t)(integer | WIRE_VARINT_CONTINUES);
    *place = (uint8_t)integer;
    return size;
}

static inline size_t put_varint(Room room, size_t size, uint64_t integer)
{
    if (integer >= WIRE_VARINT_CONTINUES)
        return put_long_varint(room, size, integer);
    if (++size <= room.capacity)
        *(room.end - size) = (uint8_t)integer;
    return size;
}

static inline size_t put_tag(Room room, size_t size, uint32_t number, unsigned wire_type)
{
    return put_varint(room, size, (uint64_t)number << WIRE_TYPE_BITS | wire_type);
}

static inline size_t put_counted(Room room, size_t size, const void *data, size_t count)
{
    return put_varint(room, put_bytes(room, size, data, count), count);
}

/* A number of four bytes, or else the first eight: a number, a pointer or a length. */
static inline uint64_t bits_of(const Field *field, const void *value)
{
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (field_layout(field).size == sizeof narrow)
        memcpy(&narrow, value, sizeof narrow);
    else
        memcpy(&wide, value, sizeof wide);
    return narrow | wide;
}

static uint64_t zigzag(int64_t integer)
{
    return (uint64_t)integer << 1 ^ (integer < 0 ? UINT64_MAX : 0);
}

static size_t put_message(Room room, size_t size, const ProtobufCMessage *message);

__attribute__((always_inline)) static inline size_t put_value(Room room, size_t size,
                                                              const Field *field, const void *value)
{
    uint64_t bits = bits_of(field, value);
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE: {
        size_t grown = bits ? put_message(room, size, *(ProtobufCMessage *const *)value) : size;
        return put_varint(room, grown, grown - size);
    }
    case PROTOBUF_C_TYPE_BYTES:
        return put_counted(room, size, ((const ProtobufCBinaryData *)value)->data, bits);
    case PROTOBUF_C_TYPE_STRING: {
        const char *text = bits ? *(char *const *)value : "";
        return put_counted(room, size, text, strlen(text));
    }
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_INT64:
        return put_varint(room, size, bits);
    case PROTOBUF_C_TYPE_BOOL:
        return put_varint(room, size, bits != 0);
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_INT32:
        return put_varint(room, size, (uint64_t)(int32_t)bits);
    case PROTOBUF_C_TYPE_SINT32:
        return put_varint(room, size, zigzag((int32_t)bits));
    case PROTOBUF_C_TYPE_SINT64:
        return put_varint(room, size, zigzag((int64_t)bits));
    default:
        bits = htole64(bits);
        return field_layout(field).wire_type == WIRE_FIXED64 ? put_bytes(room, size, &bits, 8)
                                                             : put_bytes(room, size, &bits, 4);
    }
}

/* Numbers share one tag and one length. */
static size_t put_repeated(Room room, size_t size, const Field *field, const char *items,
                           size_t count)
{
    FieldLayout layout = field_layout(field);
    size_t size_before = size;
    while (count-- > 0) {
        size = put_value(room, size, field, items + count * layout.size);
        if (layout.wire_type == WIRE_BYTES)
            size = put_tag(room, size, field->id, WIRE_BYTES);
    }
    if (layout.wire_type == WIRE_BYTES)
        return size;
    return put_tag(room, put_varint(room, size, size - size_before), field->id, WIRE_BYTES);
}

static inline bool is_set(const ProtobufCMessage *message, const Field *field, const void *value)
{
    if (field_is_in_oneof(field))
        return MEMBER_AT(uint32_t, message, field->quantifier_offset) == field->id &&
               (field->type != PROTOBUF_C_TYPE_MESSAGE || bits_of(field, value) != 0);
    return bits_of(field, value) != 0 &&
           (field->type != PROTOBUF_C_TYPE_STRING || **(char *const *)value != '\0');
}

static size_t put_message(Room room, size_t size, const ProtobufCMessage *message)
{
    for (size_t i = message->n_unknown_fields; i-- > 0;) {
        const ProtobufCMessageUnknownField *unknown = &message->unknown_fields[i];
        size = put_bytes(room, size, unknown->data, unknown->len);
        size = put_tag(room, size, unknown->tag, unknown->wire_type);
    }
    const Field *fields = message->descriptor->fields;
    for (size_t i = message->descriptor->n_fields; i-- > 0;) {
        const Field *field = &fields[i];
        const void *value = (const char *)message + field->offset;
        if (field_is_repeated(field)) {
            size_t count = MEMBER_AT(size_t, message, field->quantifier_offset);
            if (count > 0)
                size = put_repeated(room, size, field, *(char *const *)value, count);
        } else if (is_set(message, field, value)) {
            size = put_value(room, size, field, value);
            size = put_tag(room, size, field->id, field_layout(field).wire_type);
        }
    }
    return size;
}

Bytes message_pack(Arena *arena, const ProtobufCMessage *message)
{
    uint8_t scratch[SHORT_MESSAGE_BYTES];
    Room room = {scratch + sizeof scratch, sizeof scratch};
    size_t size = put_message(room, 0, message);
    if (size <= room.capacity)
        return bytes_copy(arena, (Bytes){room.end - size, size});

    uint8_t *data = arena_allocate_uninitialized(arena, size);
    return (Bytes){data, put_message((Room){data + size, size}, 0, message)};
}
