#include "server/pgwire/client_output.h"

/* An arena that has grown beyond this, by long rows or by the scratch work of formatting, goes. */
enum {
    KEPT_ARENA_BYTES = 8 * OUTPUT_HELD_BYTES
};

static Buffer create_buffer(const Socket *socket)
{
    return (Buffer){.arena = arena_create(runtime_heap(socket->runtime))};
}

ClientOutput client_output_create(Socket *socket)
{
    return (ClientOutput){.socket = socket, .buffer = create_buffer(socket)};
}

void client_output_free(ClientOutput *output)
{
    arena_destroy(output->buffer.arena);
}

static void empty(ClientOutput *output)
{
    output->earlier_size += output->buffer.size;
    output->buffer.size = output->sent_size = 0;
    if (arena_size(output->buffer.arena) > KEPT_ARENA_BYTES) {
        client_output_free(output);
        output->buffer = create_buffer(output->socket);
    }
}

Bytes client_output_unsent(const ClientOutput *output)
{
    size_t size = output->buffer.size - output->sent_size;
    return (Bytes){size > 0 ? output->buffer.data + output->sent_size : NULL, size};
}

Error *client_output_flush(ClientOutput *output, Arena *arena, Nanoseconds patience)
{
    output->offered_size = client_output_mark(output);
    while (output->sent_size < output->buffer.size) {
        Bytes rest = client_output_unsent(output);
        Nanoseconds deadline = runtime_now(output->socket->runtime) + patience;
        TRY(socket_write_some(output->socket, arena, deadline, &rest));
        output->sent_size = output->buffer.size - rest.size;
    }
    empty(output);
    return NULL;
}

uint64_t client_output_mark(const ClientOutput *output)
{
    return output->earlier_size + output->buffer.size;
}

bool client_output_retract(ClientOutput *output, uint64_t mark)
{
    if (mark < output->offered_size)
        return false;
    output->buffer.size = mark - output->earlier_size;
    return true;
}
