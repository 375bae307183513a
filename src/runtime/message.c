#include "runtime/message.h"

#include <string.h>

#include "runtime/wire.h"

enum {
    MAX_MESSAGE_DEPTH = 5000, /* the deepest subplan has 4,000 levels */
    MAX_GROWTH = 256,         /* an empty message grows most: two bytes become its whole struct */
};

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

/* The library copies a field's earlier parts for each later one, which is quadratic if let be. */
typedef struct Allowance {
    Arena *arena;
    size_t bytes_left;
} Allowance;

static void *allocate_in_arena(void *context, size_t size)
{
    Allowance *allowance = context;
    if (size > allowance->bytes_left)
        return NULL;
    allowance->bytes_left -= size;
    return arena_allocate_uninitialized(allowance->arena, size);
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

/* The library recurses without a check. Each level takes two bytes, so few fields need a look. */
static bool nests_within(const ProtobufCMessageDescriptor *descriptor, Bytes bytes, size_t levels)
{
    if (bytes.size < 2 * levels)
        return true;
    if (levels == 0)
        return false;
    for (WireField field; bytes.size > 0;) {
        if (!wire_take_field(&bytes, &field))
            return false;
        if (field.bytes.size < 2 * (levels - 1))
            continue;
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(descriptor, field.number);
        if (known && known->type == PROTOBUF_C_TYPE_MESSAGE &&
            !nests_within(known->descriptor, field.bytes, levels - 1))
            return false;
    }
    return true;
}

/* RUN-12 */
void *message_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Bytes bytes)
{
    if (!nests_within(descriptor, bytes, MAX_MESSAGE_DEPTH))
        return NULL;
    Allowance allowance = {arena, descriptor->sizeof_message + MAX_GROWTH * bytes.size};
    ProtobufCAllocator allocator = {allocate_in_arena, leave_to_arena, &allowance};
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
