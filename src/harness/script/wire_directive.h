/* The `wire` directive: a client's messages, and the node's replies. See spec/protocol-tests.md. */
#pragma once

#include "harness/script/script.h"
#include "harness/wire/wire_client.h"

/* What the first record with its name declares. */
typedef struct NamedConnection {
    size_t number; /* from 0 */
    NodeId gateway;
    const char *user;     /* or NULL for the superuser */
    const char *database; /* or NULL for the first */
    bool starts_itself;   /* the file has its start-up packets */
} NamedConnection;

typedef enum WireAction {
    WIRE_RECEIVE,
    WIRE_CANCEL,
    WIRE_HANG_UP,
    WIRE_RESET,
    WIRE_STOP_READING,
    WIRE_START_READING,
    WIRE_SEND,
} WireAction;

typedef struct WireStep {
    WireAction action;
    Bytes bytes; /* to send */
} WireStep;

/* A record's details. */
typedef struct WireExchange {
    const NamedConnection *connection;
    LIST(WireStep) steps;
    const char *sent_text; /* the bodies of its messages, with blanks for their zero bytes */
    Nanoseconds wait;      /* unless 0, it ends after so long, and leaves the replies to the next */
} WireExchange;

HeaderReader wire_read;
RecordFinisher wire_read_steps;
Performer wire_perform;

/* One line. `client` is connected to `gateway`. */
Error *wire_step_read(Arena *arena, Script *script, Bytes line, WireStep *step);
Error *wire_step_take(Driver *driver, Arena *arena, const Record *record, WireClient *client,
                      NodeId gateway, WireStep step);

/* The connections of one run, by their numbers. */
typedef LIST(WireClient *) WireClientList;

bool wire_clients_are_connected(WireClientList clients);
void wire_clients_close(WireClientList *clients);
