/* How protobuf-c lays a field out in a struct, and protobuf on the wire. For packing and unpacking.
 */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "runtime/wire.h"

typedef ProtobufCFieldDescriptor Field;

typedef struct FieldLayout {
    uint8_t size; /* of one value in a struct */
    uint8_t wire_type;
} FieldLayout;

static inline FieldLayout field_layout(const Field *field)
{
    static const FieldLayout layouts[] = {
        [PROTOBUF_C_TYPE_INT32] = {4, WIRE_VARINT},
        [PROTOBUF_C_TYPE_SINT32] = {4, WIRE_VARINT},
        [PROTOBUF_C_TYPE_UINT32] = {4, WIRE_VARINT},
        [PROTOBUF_C_TYPE_BOOL] = {sizeof(protobuf_c_boolean), WIRE_VARINT},
        [PROTOBUF_C_TYPE_ENUM] = {4, WIRE_VARINT},
        [PROTOBUF_C_TYPE_INT64] = {8, WIRE_VARINT},
        [PROTOBUF_C_TYPE_SINT64] = {8, WIRE_VARINT},
        [PROTOBUF_C_TYPE_UINT64] = {8, WIRE_VARINT},
        [PROTOBUF_C_TYPE_SFIXED32] = {4, WIRE_FIXED32},
        [PROTOBUF_C_TYPE_FIXED32] = {4, WIRE_FIXED32},
        [PROTOBUF_C_TYPE_FLOAT] = {4, WIRE_FIXED32},
        [PROTOBUF_C_TYPE_SFIXED64] = {8, WIRE_FIXED64},
        [PROTOBUF_C_TYPE_FIXED64] = {8, WIRE_FIXED64},
        [PROTOBUF_C_TYPE_DOUBLE] = {8, WIRE_FIXED64},
        [PROTOBUF_C_TYPE_STRING] = {sizeof(char *), WIRE_BYTES},
        [PROTOBUF_C_TYPE_BYTES] = {sizeof(ProtobufCBinaryData), WIRE_BYTES},
        [PROTOBUF_C_TYPE_MESSAGE] = {sizeof(ProtobufCMessage *), WIRE_BYTES},
    };
    return layouts[field->type];
}

/* Its `quantifier_offset` then leads to the number of the field that is set. */
static inline bool field_is_in_oneof(const Field *field)
{
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

/* The value is then an array, and `quantifier_offset` leads to its length. */
static inline bool field_is_repeated(const Field *field)
{
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

#define MEMBER_AT(Type, message, offset) (*(Type *)((const char *)(message) + (offset)))
