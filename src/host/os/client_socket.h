/* A client's connection as the Socket of a node. */
#pragma once

#include "host/os/client_tls.h"
#include "host/os/tcp.h"
#include "runtime/socket.h"

/*
 * Takes the connection, and borrows `tls`. Give the result to runtime_accept before the loop goes
 * on, or close it.
 */
Socket *client_socket_create(TcpConnection *connection, const ClientTls *tls);
