#include "host/os/peer_protocol.h"

#include <arpa/inet.h>

#include "host/os/log.h"

void peer_frame_append(ByteQueue *queue, Bytes frame)
{
    uint32_t header = htonl((uint32_t)frame.size);
    byte_queue_append(queue, (Bytes){(uint8_t *)&header, FRAME_HEADER_BYTES});
    byte_queue_append(queue, frame);
}

FrameStatus peer_frame_peek(const ByteQueue *queue, Bytes *frame)
{
    Bytes bytes = byte_queue_peek(queue);
    if (bytes.size < FRAME_HEADER_BYTES)
        return FRAME_INCOMPLETE;
    *frame =
        (Bytes){bytes.data + FRAME_HEADER_BYTES, big_endian_read(bytes.data, FRAME_HEADER_BYTES)};
    if (frame->size > MOST_FRAME_BYTES)
        return FRAME_TOO_LARGE;
    return frame->size <= bytes.size - FRAME_HEADER_BYTES ? FRAME_COMPLETE : FRAME_INCOMPLETE;
}

static void send_message(OsHost *host, TcpConnection *connection, const ProtobufCMessage *message)
{
    peer_frame_append(&connection->output, message_pack(host->scratch, message));
    tcp_flush(connection);
}

TcpConnection *peer_dial(OsHost *host, const char *address, PeerGreeting *greeting)
{
    Address parsed;
    const Error *error = address_parse(host->scratch, address, &parsed);
    ASSERT(!error);
    TcpConnection *connection = tcp_dial(&host->network, parsed);
    connection->input_limit = SIZE_MAX;
    tcp_set_timeout(connection, HANDSHAKE_MS);
    const char *preamble = arena_format(host->scratch, PEER_PREAMBLE_START "%d\n", PEER_VERSION);
    byte_queue_append(&connection->output, bytes_of_text(preamble));
    tcp_start_tls(connection, cluster_key_connect(host->settings.cluster_key));

    greeting->cluster = (char *)host->cluster;
    greeting->node = host->host.node;
    greeting->run = host->host.run_number;
    greeting->address = (char *)host->settings.address;
    send_message(host, connection, &greeting->base);
    return connection;
}

void peer_answer(OsHost *host, TcpConnection *connection, PeerAnswer *answer)
{
    answer->cluster = (char *)host->cluster;
    answer->node = host->host.node;
    answer->run = host->host.run_number;
    send_message(host, connection, &answer->base);
}

void peer_turn_away(OsHost *host, TcpConnection *connection, PeerAnswer__Verdict verdict,
                    const char *reason)
{
    if (verdict == PEER_ANSWER__VERDICT__REFUSED)
        log_sparingly("refused the node at %s: %s", connection->remote, reason);
    PeerAnswer answer = PEER_ANSWER__INIT;
    answer.verdict = verdict;
    answer.reason = (char *)reason;
    peer_answer(host, connection, &answer);
    tcp_close(connection);
}

const char *peer_ending(const TcpConnection *connection)
{
    if (connection->failure)
        return connection->failure;
    return connection->has_input_ended ? "the other end has closed the connection" : NULL;
}

Error *peer_take_message(Arena *arena, TcpConnection *connection,
                         const ProtobufCMessageDescriptor *descriptor, void **message)
{
    *message = NULL;
    Bytes frame = {0};
    FrameStatus status = peer_frame_peek(&connection->input, &frame);
    if (status == FRAME_COMPLETE) {
        *message = message_unpack(arena, descriptor, frame);
        tcp_consume(connection, FRAME_HEADER_BYTES + frame.size);
    }
    if (status != FRAME_INCOMPLETE)
        return *message ? NULL : error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "it sent nonsense");
    if (connection->has_heard_no_tls) /* version 1 takes any other for a client, and says so */
        return error_new(
            arena, SQLSTATE_CONNECTION_REJECTED,
            "it runs an older build of Orrery, or is no Orrery node: " SAME_BUILD_ADVICE);
    if (connection->has_tls_failed)
        return error_new(arena, SQLSTATE_CONNECTION_REJECTED,
                         "it has another cluster key, or is no Orrery node");
    const char *ending = peer_ending(connection);
    return ending ? error_new(arena, SQLSTATE_CONNECTION_FAILURE, "%s", ending) : NULL;
}

Error *peer_take_welcome(Arena *arena, TcpConnection *connection, PeerAnswer **answer)
{
    TRY(peer_take_message(arena, connection, &peer_answer__descriptor, (void **)answer));
    if (!*answer || (*answer)->verdict == PEER_ANSWER__VERDICT__WELCOME)
        return NULL;
    bool is_final = (*answer)->verdict != PEER_ANSWER__VERDICT__LATER;
    return error_new(arena, is_final ? SQLSTATE_CONNECTION_REJECTED : SQLSTATE_CANNOT_CONNECT_NOW,
                     "%s", (*answer)->reason);
}
