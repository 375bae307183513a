/*
 * A client's connection to a simulated node. The seed cuts the bytes into fragments, delays each,
 * and chooses how many the connection holds. Call these between runs, or from a run's predicate.
 */
#pragma once

#include "base/buffer.h"
#include "host/sim/simulator.h"
#include "runtime/socket.h"

typedef struct SimulatedSocket SimulatedSocket;

typedef struct SocketOptions {
    NodeId node;
    uint64_t label; /* keys its choices, and those of the fiber that serves it */
    bool is_trusted;
    bool requires_tls;
    bool offers_tls;     /* which gives it a channel binding, and encrypts nothing */
    uint64_t reset_pace; /* unless 0, one fragment in so many is lost and the connection with it */
    bool is_quick;       /* it has the widest window and fragments, and a steady 250 MB/s */
} SocketOptions;

/* It has ended at once if the node serves no clients. It lasts until closed or the simulator's end.
 */
SimulatedSocket *simulated_socket_open(Simulator *simulator, SocketOptions options);

/* What was sent still arrives, and then the end of input. What the node sends then breaks it. */
void simulated_socket_close(SimulatedSocket *socket);

/* Copies the bytes, and takes any number. */
void simulated_socket_send(SimulatedSocket *socket, Bytes bytes);

/* Appends what has arrived. */
void simulated_socket_receive(SimulatedSocket *socket, Buffer *out);

/* Ends the client's side alone, or both at once with the loss of all that is on its way. */
void simulated_socket_shut(SimulatedSocket *socket);
void simulated_socket_reset(SimulatedSocket *socket);

/* While the client does not read, nothing arrives, and the node soon has no room to send. */
void simulated_socket_set_reading(SimulatedSocket *socket, bool is_reading);

/* One byte that is under way arrives all the same, which makes room for another. */
void simulated_socket_read_byte(SimulatedSocket *socket);

/* Whether nothing more will arrive. */
bool simulated_socket_has_ended(const SimulatedSocket *socket);

/* Whether nothing is on its way, and the node has last looked for input in vain. */
bool simulated_socket_is_still(const SimulatedSocket *socket);

/* Whether the node has yet to take some of what was sent. */
bool simulated_socket_has_unread_input(const SimulatedSocket *socket);

const Socket *simulated_socket_node_side(const SimulatedSocket *socket);
