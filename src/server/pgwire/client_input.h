/* Cuts what a client sends into messages. Its memory grows only with the bytes that have come. */
#pragma once

#include "runtime/socket.h"
#include "server/pgwire/message.h"

enum {
    SHORT_MESSAGE_MAX_BYTES = 10000, /* all before logging in, and those that hold only a name */
    MESSAGE_MAX_BYTES = 64 * 1024 * 1024,
};

/* Start one with `ClientInput input = {.socket = socket}`. */
typedef struct ClientInput {
    Socket *socket;
    uint8_t *data;
    size_t capacity;
    size_t start; /* of what has not been taken */
    size_t end;
    uint64_t taken_count; /* of messages */
} ClientInput;

void client_input_free(ClientInput *input);

/* What the client may send next. */
typedef enum Phase {
    PHASE_START_UP,
    PHASE_AUTHENTICATION,
    PHASE_QUERIES,
} Phase;

/*
 * The size of the message that starts with these bytes, or while they are too few to tell, that of
 * its header. 08P01 or 54000 if the kind or the length is not permitted.
 */
Error *client_message_size(Arena *arena, Phase phase, Bytes start, size_t *size);

/* Borrows all the bytes of one message. */
Message client_message_of(Phase phase, Bytes bytes);

/*
 * The message lasts until the input is next used. Fails as socket_read does, and may then be tried
 * again; or for good, with 08P01 or 54000, if the kind or the length is not permitted.
 */
Error *client_input_take(ClientInput *input, Arena *arena, Phase phase, Message *message);

/* Whether the next message is a Sync, and arrives by the deadline. */
bool client_input_awaits_sync(ClientInput *input, Arena *arena, Nanoseconds deadline);

/* Whether anything has arrived that has not been taken. Does not yield. */
bool client_input_has_more(ClientInput *input);
