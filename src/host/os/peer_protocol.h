/*
 * What passes between real nodes: the preamble, TLS by the cluster's key, and then frames, each
 * after its size in four bytes. The first frame each way is a message of spec/proto/peer.proto.
 */
#pragma once

#include "host/os/os_state.h"
#include "proto/peer.pb-c.h"
#include "runtime/message.h"

/* No client starts so, since PostgreSQL's first message starts with a small size. */
#define PEER_PREAMBLE_START "ORRERY-PEER-"

#define SAME_BUILD_ADVICE "run the same build on every node"

enum {
    PEER_VERSION = 2, /* of all that nodes say to each other, but for plans; one digit */
    PEER_PREAMBLE_BYTES = sizeof PEER_PREAMBLE_START "2\n" - 1,
    FRAME_HEADER_BYTES = 4,
    MOST_FRAME_BYTES = 1 << 30,
    HANDSHAKE_MS = 5000,
};

typedef enum FrameStatus {
    FRAME_INCOMPLETE,
    FRAME_COMPLETE,
    FRAME_TOO_LARGE,
} FrameStatus;

void peer_frame_append(ByteQueue *queue, Bytes frame);

/* Borrows the first frame. Its header and it are then to be dropped from the queue. */
FrameStatus peer_frame_peek(const ByteQueue *queue, Bytes *frame);

/*
 * Fills in who this node is, and sends the greeting. `address` is well-formed. The caller gives the
 * connection a watcher.
 */
TcpConnection *peer_dial(OsHost *host, const char *address, PeerGreeting *greeting);

/* Likewise for the answer. */
void peer_answer(OsHost *host, TcpConnection *connection, PeerAnswer *answer);

/* Answers, and closes the connection. A refusal for good goes to the log as well. */
void peer_turn_away(OsHost *host, TcpConnection *connection, PeerAnswer__Verdict verdict,
                    const char *reason);

/*
 * Consumes a greeting or an answer. `*message` is NULL if it is still to come. Fails if it never
 * will, with 08004 if the other end has another key.
 */
Error *peer_take_message(Arena *arena, TcpConnection *connection,
                         const ProtobufCMessageDescriptor *descriptor, void **message);

/* The same for an answer, and fails unless it is a welcome: with 08004 if that is for good. */
Error *peer_take_welcome(Arena *arena, TcpConnection *connection, PeerAnswer **answer);

/* Why the connection has ended, or NULL. */
const char *peer_ending(const TcpConnection *connection);
