/* Protobuf's wire format, read with no schema. */
#pragma once

#include "base/bytes.h"

typedef enum WireType {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
} WireType;

enum {
    WIRE_TYPE_BITS = 3,
    WIRE_VARINT_CONTINUES = 0x80,
};

typedef struct WireField {
    uint32_t number;
    WireType type;
    uint64_t integer; /* of a varint */
    Bytes bytes;      /* of the others */
} WireField;

/* Takes a field from the front of `*message`, which it borrows from. False if malformed. */
bool wire_take_field(Bytes *message, WireField *field);
