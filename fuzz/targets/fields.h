/* Takes protobuf messages apart at any depth, and puts them together, with no schema. */
#pragma once

#include "base/buffer.h"
#include "runtime/wire.h"

typedef LIST(WireField) WireFieldList;

/* The fields borrow from the message. False if it is not one. */
bool wire_split(Arena *arena, Bytes message, WireFieldList *fields);

void wire_append(Buffer *message, WireField field);
void wire_append_bytes(Buffer *message, uint32_t number, Bytes bytes);
Bytes wire_join(Arena *arena, WireFieldList fields);
