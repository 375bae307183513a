#include "server/pgwire/client_input.h"

#include "runtime/sharing.h"

enum {
    USUAL_CAPACITY = 16 * 1024,
    BYTES_READ_PER_NANOSECOND = 4,
};

#define MESSAGE_COST ((Nanoseconds)200)

void client_input_free(ClientInput *input)
{
    heap_free(runtime_heap(input->socket->runtime), input->data);
}

static size_t waiting_size(const ClientInput *input)
{
    return input->end - input->start;
}

/* Moves what waits to the front. It doubles only when full, whatever `wanted` promises. */
static void make_room(ClientInput *input, size_t wanted)
{
    size_t waiting = waiting_size(input);
    size_t capacity = input->capacity;
    if (wanted <= USUAL_CAPACITY)
        capacity = USUAL_CAPACITY;
    else if (waiting == capacity)
        capacity = MIN(2 * capacity, wanted);

    uint8_t *data = input->data;
    if (capacity != input->capacity)
        data = heap_allocate(runtime_heap(input->socket->runtime), capacity);
    if (waiting > 0 && data != input->data + input->start)
        memmove(data, input->data + input->start, waiting);
    if (data != input->data)
        client_input_free(input);
    *input = (ClientInput){input->socket, data, capacity, 0, waiting, input->taken_count};
}

static Error *await_bytes(ClientInput *input, Arena *arena, Nanoseconds deadline, size_t wanted)
{
    while (waiting_size(input) < wanted) {
        size_t size = 0;
        if (wanted > USUAL_CAPACITY && waiting_size(input) == input->capacity)
            TRY(fiber_check_memory(arena, MIN(2 * input->capacity, wanted)));
        make_room(input, wanted);
        TRY(socket_read(input->socket, arena, deadline, input->data + input->end,
                        input->capacity - input->end, &size));
        input->end += size;
    }
    return NULL;
}

/* 0 for a kind that has no place in the phase. */
static size_t longest_message(Phase phase, uint8_t kind)
{
    if (phase == PHASE_START_UP)
        return SHORT_MESSAGE_MAX_BYTES;
    if (phase == PHASE_AUTHENTICATION)
        return kind == FRONTEND_SASL_RESPONSE ? SHORT_MESSAGE_MAX_BYTES : 0;
    switch (kind) {
    case FRONTEND_BIND:
    case FRONTEND_COPY_DATA:
    case FRONTEND_FUNCTION_CALL:
    case FRONTEND_PARSE:
    case FRONTEND_QUERY:
        return MESSAGE_MAX_BYTES;
    case FRONTEND_CLOSE:
    case FRONTEND_COPY_DONE:
    case FRONTEND_COPY_FAIL:
    case FRONTEND_DESCRIBE:
    case FRONTEND_EXECUTE:
    case FRONTEND_FLUSH:
    case FRONTEND_SYNC:
    case FRONTEND_TERMINATE:
        return SHORT_MESSAGE_MAX_BYTES;
    default:
        return 0;
    }
}

static Error *check_length(Arena *arena, Phase phase, size_t length, size_t longest)
{
    if (length >= LENGTH_BYTES && length <= longest)
        return NULL;
    if (length >= LENGTH_BYTES && longest == MESSAGE_MAX_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "message of %zu bytes exceeds the maximum allowed (%zu)", length, longest);
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "invalid %s",
                     phase == PHASE_START_UP ? "length of startup packet" : "message length");
}

static size_t header_size(Phase phase)
{
    return phase == PHASE_START_UP ? LENGTH_BYTES : HEADER_BYTES;
}

/* WIRE-22 */
Error *client_message_size(Arena *arena, Phase phase, Bytes start, size_t *size)
{
    size_t kind_size = header_size(phase) - LENGTH_BYTES;
    *size = header_size(phase);
    if (start.size == 0)
        return NULL;
    uint8_t kind = kind_size > 0 ? start.data[0] : FRONTEND_START_UP;
    size_t longest = longest_message(phase, kind);
    if (longest == 0)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "invalid frontend message type %d",
                         kind);
    if (start.size < *size)
        return NULL;
    size_t length = big_endian_read(start.data + kind_size, LENGTH_BYTES);
    *size = kind_size + length;
    return check_length(arena, phase, length, longest);
}

Message client_message_of(Phase phase, Bytes bytes)
{
    return (Message){.kind = phase == PHASE_START_UP ? FRONTEND_START_UP : bytes.data[0],
                     .rest = {bytes.data + header_size(phase), bytes.size - header_size(phase)}};
}

Error *client_input_take(ClientInput *input, Arena *arena, Phase phase, Message *message)
{
    size_t size = 1;
    do {
        TRY(await_bytes(input, arena, NO_DEADLINE, size));
        TRY(client_message_size(arena, phase,
                                (Bytes){input->data + input->start, waiting_size(input)}, &size));
    } while (waiting_size(input) < size);

    *message = client_message_of(phase, (Bytes){input->data + input->start, size});
    size_t length = LENGTH_BYTES + message->rest.size;
    input->start += size;
    input->taken_count++;

    /* Or a client that always has more to send would keep the node to itself. */
    fiber_work(input->socket->runtime,
               MESSAGE_COST + (Nanoseconds)length / BYTES_READ_PER_NANOSECOND);
    return NULL;
}

bool client_input_awaits_sync(ClientInput *input, Arena *arena, Nanoseconds deadline)
{
    static const uint8_t sync[HEADER_BYTES] = {FRONTEND_SYNC, 0, 0, 0, LENGTH_BYTES};
    return !await_bytes(input, arena, deadline, sizeof sync) &&
           memcmp(input->data + input->start, sync, sizeof sync) == 0;
}

bool client_input_has_more(ClientInput *input)
{
    if (waiting_size(input) == 0) {
        make_room(input, 1);
        input->end =
            input->socket->operations->receive(input->socket, input->data, input->capacity);
    }
    return waiting_size(input) > 0;
}
