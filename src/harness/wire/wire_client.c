#include "harness/wire/wire_client.h"

#include "sql/catalog/object.h"

WireClient *wire_client_open(Arena *arena, Simulator *simulator, Node *node, SocketOptions options)
{
    WireClient *client = NEW(arena, WireClient);
    *client = (WireClient){simulator, simulated_socket_open(simulator, options),
                           node ? node_clients(node) : NULL, .input = {.arena = arena}};
    return client;
}

static bool asks_for_encryption(Bytes bytes)
{
    Message packet = {.rest = bytes};
    int32_t length = message_take_32(&packet);
    int32_t code = message_take_32(&packet);
    return length == 2 * LENGTH_BYTES && (code == SSL_REQUEST || code == GSSENC_REQUEST);
}

void wire_client_send(WireClient *client, Bytes bytes)
{
    if (bytes.size == 0)
        return;
    client->has_started_up |= !asks_for_encryption(bytes);
    client->awaited_letters += !client->has_started_up;
    simulated_socket_send(client->socket, bytes);
}

Error *wire_client_say(WireClient *client, Arena *arena, const char *lines)
{
    while (*lines) {
        size_t size = strcspn(lines, "\n");
        Buffer message = {.arena = arena};
        TRY(notation_read_request(arena, (Bytes){(const uint8_t *)lines, size}, &message));
        wire_client_send(client, buffer_bytes(&message));
        lines += size + (lines[size] == '\n');
    }
    return NULL;
}

void wire_client_introduce(WireClient *client, const char *user, const char *database)
{
    const char *const texts[] = {"user", user ? user : FIRST_NAME, "database",
                                 database ? database : FIRST_NAME, ""};
    Buffer packet = {.arena = client->input.arena};
    size_t start = message_begin(&packet, FRONTEND_START_UP);
    message_put_32(&packet, PROTOCOL_3_0);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        message_put_text(&packet, texts[i]);
    message_end(&packet, start);
    wire_client_send(client, buffer_bytes(&packet));
}

bool wire_client_is_answered(const WireClient *client)
{
    return simulated_socket_has_ended(client->socket) ||
           (simulated_socket_is_still(client->socket) &&
            client_service_waits_on(client->service, simulated_socket_node_side(client->socket)));
}

static bool is_answered(void *client)
{
    return wire_client_is_answered(client);
}

Error *wire_client_await(WireClient *client, Arena *arena, Nanoseconds patience)
{
    Nanoseconds now = simulator_now(client->simulator);
    return simulator_run_until(client->simulator, arena, is_answered, client,
                               patience == NO_DEADLINE ? patience : now + patience);
}

static Bytes untaken_input(WireClient *client)
{
    if (client->taken_size == client->input.size)
        client->taken_size = client->input.size = 0;
    buffer_extend(&client->input, 0);
    simulated_socket_receive(client->socket, &client->input);
    return (Bytes){client->input.data + client->taken_size,
                   client->input.size - client->taken_size};
}

bool wire_client_take(WireClient *client, Message *reply)
{
    Bytes input = untaken_input(client);
    if (!take_reply(&input, reply))
        return false;
    client->taken_size = client->input.size - input.size;
    if (reply->kind == BACKEND_KEY_DATA) {
        Message key = *reply;
        client->process = (uint32_t)message_take_32(&key);
        client->secret = (uint32_t)message_take_32(&key);
    }
    return true;
}

/* An error may come in place of a letter. */
static void transcribe_letters(WireClient *client, Buffer *out)
{
    for (; client->awaited_letters > 0; client->awaited_letters--) {
        Bytes input = untaken_input(client);
        if (input.size == 0 || input.data[0] == BACKEND_ERROR)
            return;
        buffer_format(out, "Encryption %c\n", input.data[0]);
        client->taken_size++;
    }
}

void wire_client_transcribe(WireClient *client, Buffer *out)
{
    transcribe_letters(client, out);
    for (Message reply; wire_client_take(client, &reply);) {
        notation_write_reply(out, reply);
        buffer_append_byte(out, '\n');
    }
    if (simulated_socket_has_ended(client->socket) && !client->has_shown_end) {
        buffer_append_text(out, "Closed\n");
        client->has_shown_end = true;
    }
}
