/* A client that speaks PostgreSQL's protocol to a simulated node, message by message. */
#pragma once

#include "harness/wire/notation.h"
#include "host/sim/simulated_socket.h"
#include "server/node/node.h"

typedef struct WireClient {
    Simulator *simulator;
    SimulatedSocket *socket;
    const ClientService *service; /* gone once its node has gone down */
    Buffer input;
    size_t taken_size;
    bool has_started_up;
    size_t awaited_letters; /* that answer requests for encryption, and are no messages */
    bool has_shown_end;
    uint32_t process; /* these two are from BackendKeyData */
    uint32_t secret;
} WireClient;

/* `node` is NULL if it is down. The client lives in the arena, and its socket must be closed. */
WireClient *wire_client_open(Arena *arena, Simulator *simulator, Node *node, SocketOptions options);

/* One whole message, or any other bytes. */
void wire_client_send(WireClient *client, Bytes bytes);

/* Each line of the text in the notation. An error is about the notation. */
Error *wire_client_say(WireClient *client, Arena *arena, const char *lines);

/* A start-up message. NULL stands for the superuser, and for the first database. */
void wire_client_introduce(WireClient *client, const char *user, const char *database);

/* Whether the node has done all that it was asked and waits for more, or the connection has ended.
 */
bool wire_client_is_answered(const WireClient *client);

/* Runs the cluster until it is, or `patience` (or NO_DEADLINE) has passed. An error is a stall. */
Error *wire_client_await(WireClient *client, Arena *arena, Nanoseconds patience);

/* The next whole message that has arrived, which lasts until the next call. */
bool wire_client_take(WireClient *client, Message *reply);

/* Takes all that has arrived, and appends a line for each message. "Closed" comes last, once. */
void wire_client_transcribe(WireClient *client, Buffer *out);
