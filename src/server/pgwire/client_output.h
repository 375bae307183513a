/* Gathers messages for a client, so that they leave in few writes and a retry can take them back.
 */
#pragma once

#include "base/buffer.h"
#include "runtime/socket.h"

enum {
    OUTPUT_HELD_BYTES = 64 * 1024
};

typedef struct ClientOutput {
    Socket *socket;
    Buffer buffer;         /* to append whole messages to. Its arena is emptied along with it. */
    size_t sent_size;      /* of the buffer, after a flush that has failed */
    uint64_t earlier_size; /* of all that it held before */
    uint64_t offered_size; /* of all that the client may have seen */
} ClientOutput;

ClientOutput client_output_create(Socket *socket);
void client_output_free(ClientOutput *output);

static inline bool client_output_is_full(const ClientOutput *output)
{
    return output->buffer.size >= OUTPUT_HELD_BYTES;
}

/* It borrows from the buffer. */
Bytes client_output_unsent(const ClientOutput *output);

/* Fails as socket_write does if the client takes nothing for so long. It may be tried again. */
Error *client_output_flush(ClientOutput *output, Arena *arena, Nanoseconds patience);

/* As in recipient.h. */
uint64_t client_output_mark(const ClientOutput *output);
bool client_output_retract(ClientOutput *output, uint64_t mark);
