/* protobuf-c messages in arenas. Messages borrow whatever their fields point to. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/bytes.h"
#include "base/error.h"
#include "proto/error.pb-c.h"

/* `FlowSpec *flow = NEW_MESSAGE(arena, flow_spec)` */
#define NEW_MESSAGE(arena, name) message_new(arena, &name##__descriptor)

/* Appends to a repeated field that nothing else has filled. */
#define MESSAGE_APPEND(arena, message, field, value)                                               \
    do {                                                                                           \
        __typeof__(*(message)->field) appended_value = (value);                                    \
        (message)->field = message_make_room(arena, (message)->field, (message)->n_##field,        \
                                             sizeof appended_value);                               \
        (message)->field[(message)->n_##field++] = appended_value;                                 \
    } while (0)

void *message_new(Arena *arena, const ProtobufCMessageDescriptor *descriptor);
void *message_make_room(Arena *arena, void *items, size_t count, size_t item_size);

Bytes message_pack(Arena *arena, const ProtobufCMessage *message);

/* A message that shares nothing with `bytes`, or NULL if they are malformed. */
void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Bytes bytes);

static inline ProtobufCBinaryData bytes_to_field(Bytes bytes)
{
    return (ProtobufCBinaryData){.len = bytes.size, .data = (uint8_t *)bytes.data};
}

static inline Bytes bytes_of_field(ProtobufCBinaryData field)
{
    return (Bytes){field.data, field.len};
}

/* Both copy the text, and map NULL to NULL. */
ErrorMessage *error_to_message(Arena *arena, const Error *error);
Error *error_from_message(Arena *arena, const ErrorMessage *message);
