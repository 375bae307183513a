#include "runtime/message.h"

#include <string.h>

void *message_new(Arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = arena_allocate_uninitialized(arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

/* A repeated field has no room to note its capacity, so that is the next power of two. */
void *message_make_room(Arena *arena, void *items, size_t count, size_t item_size)
{
    bool is_full = count == 0 || (count >= 4 && (count & (count - 1)) == 0);
    size_t capacity = 0;
    return is_full ? list_grow(arena, items, count, &capacity, item_size) : items;
}

Bytes message_pack(Arena *arena, const ProtobufCMessage *message)
{
    uint8_t *data =
        arena_allocate_uninitialized(arena, protobuf_c_message_get_packed_size(message));
    return (Bytes){data, protobuf_c_message_pack(message, data)};
}

static void *allocate_in_arena(void *arena, size_t size)
{
    return arena_allocate_uninitialized(arena, size);
}

static void leave_to_arena(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Bytes bytes)
{
    ProtobufCAllocator allocator = {allocate_in_arena, leave_to_arena, arena};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
}

ErrorMessage *error_to_message(Arena *arena, const Error *error)
{
    if (!error)
        return NULL;
    ErrorMessage *message = NEW_MESSAGE(arena, error_message);
    message->sqlstate = arena_copy_text(arena, error->sqlstate);
    message->text = arena_copy_text(arena, error->message);
    message->position = error->position;
    return message;
}

Error *error_from_message(Arena *arena, const ErrorMessage *message)
{
    if (!message)
        return NULL;
    bool is_well_formed = strlen(message->sqlstate) == strlen(SQLSTATE_PROTOCOL_VIOLATION);
    const char *sqlstate = is_well_formed ? message->sqlstate : SQLSTATE_PROTOCOL_VIOLATION;
    Error *error = error_new(arena, sqlstate, "%s", message->text);
    error->position = message->position;
    return error;
}
