/* A listening TCP port. */
#pragma once

#include "host/os/tcp.h"

/* Takes the connection, and must give it a watcher or abort it. */
typedef void ListenerCallback(void *owner, TcpConnection *connection);

typedef struct Listener {
    TcpNetwork *network;
    ListenerCallback *on_connection;
    void *owner;
    uv_tcp_t tcp;
} Listener;

/*
 * Set the first three fields before. A port of 0 becomes the one that the system picks. Even if it
 * fails, close it, and keep the memory until the loop has run again.
 */
Error *listener_open(Listener *listener, Arena *arena, Address *address);
void listener_close(Listener *listener);
