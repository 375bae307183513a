/* One real client, which the files of the reception share. */
#pragma once

#include "harness/demo/reception.h"
#include "harness/script/traffic_directives.h"
#include "server/pgwire/client_input.h"
#include "server/pgwire/scram_exchange.h"

typedef enum VisitStage {
    VISIT_NEGOTIATING,
    VISIT_CHOOSING,    /* a mechanism */
    VISIT_OPENING,     /* its exchange, if it did not with its choice */
    VISIT_IDENTIFYING, /* the cluster is looking its user up */
    VISIT_PROVING,
    VISIT_CONNECTED, /* to a simulated node */
    VISIT_CANCELLING,
    VISIT_OVER, /* its connection is closed */
} VisitStage;

typedef struct Visitor {
    Reception *reception;
    Arena *arena;
    TcpConnection *connection;
    NodeId gateway;
    VisitStage stage;
    uint64_t number; /* in the records; 0 until it is to be identified */

    bool has_asked_for_tls;
    bool has_asked_for_gssapi;
    Bytes start_up; /* the whole packet */
    const char *user;
    ScramExchange exchange;

    uint32_t process; /* these two are its key for cancelling */
    uint32_t secret;
    bool has_hung_up;
    bool has_stopped_reading;
    size_t undelivered;           /* when it was last found behind */
    const char *secret_statement; /* the name of one whose parameters are passwords, or NULL */
} Visitor;

struct Reception {
    Arena *arena;
    Vault *vault;
    const ClientTls *tls;
    TrafficListener listener;
    LIST(Visitor *) visitors; /* oldest first */
    Visitor *last_heard;      /* or NULL */
    uint64_t last_number;
};

/* Queues the bytes for the client. */
void visitor_send(Visitor *visitor, const Buffer *bytes);

/* Each takes a whole message, and appends any steps to `lines`, whose arena is for scratch. */
Error *visitor_log_in(Visitor *visitor, Bytes bytes, Buffer *lines);
void visitor_relay(Visitor *visitor, Bytes bytes, Buffer *lines);

/* Goes on with the log-in, given the verifier that the cluster has for the user. */
void visitor_challenge(Visitor *visitor, const ScramVerifier *simulated);
