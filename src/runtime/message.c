#include "runtime/message.h"

#include <string.h>

void *message_new(Arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = arena_allocate_uninitialized(arena, descriptor->sizeof_message);
    descriptor->message_init(message);
    return message;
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
