#include "server/pgwire/client_input.h"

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

/* WIRE-22 */
Error *client_input_take(ClientInput *input, Arena *arena, Phase phase, Message *message)
{
    size_t kind_size = phase == PHASE_START_UP ? 0 : 1;
    TRY(await_bytes(input, arena, NO_DEADLINE, 1));
    uint8_t kind = kind_size > 0 ? input->data[input->start] : FRONTEND_START_UP;
    size_t longest = longest_message(phase, kind);
    if (longest == 0)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "invalid frontend message type %d",
                         kind);

    TRY(await_bytes(input, arena, NO_DEADLINE, kind_size + LENGTH_BYTES));
    size_t length = big_endian_read(input->data + input->start + kind_size, LENGTH_BYTES);
    TRY(check_length(arena, phase, length, longest));
    TRY(await_bytes(input, arena, NO_DEADLINE, kind_size + length));

    const uint8_t *body = input->data + input->start + kind_size + LENGTH_BYTES;
    *message = (Message){.kind = kind, .rest = {body, length - LENGTH_BYTES}};
    input->start += kind_size + length;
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
