/*
 * The real clients of a demo. It encrypts and authenticates them outside the simulation, turns all
 * else that they do into the lines of `send` records, and passes them the replies.
 */
#pragma once

#include "harness/demo/vault.h"
#include "harness/script/traffic.h"
#include "host/os/client_tls.h"
#include "host/os/tcp.h"

typedef struct Reception Reception;

/* It lives in the arena, and borrows the rest. */
Reception *reception_create(Arena *arena, Vault *vault, const ClientTls *tls);

/* For the driver. */
const TrafficListener *reception_listener(Reception *reception);

/* Takes the connection. */
void reception_welcome(Reception *reception, TcpConnection *connection, NodeId gateway);

/* Sends the replies so far, and appends a line for each thing that a client has done since. */
void reception_gather(Reception *reception, const Traffic *traffic, Buffer *lines);

/* Tells every client why, and closes its connection. */
void reception_close(Reception *reception, const Error *reason);
