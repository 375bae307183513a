/*
 * The connections of `send` and `receive` records, in one run.
 *
 * A `receive` that prints nothing only lets time pass, so leaving it out changes no later record.
 * The demo relies on that: nothing here may count records, or remember where one has ended.
 */
#pragma once

#include "harness/script/script.h"
#include "server/pgwire/message.h"
#include "sql/catalog/scram.h"

/* Hears what the records print, and what they leave out. It borrows all, and changes nothing. */
typedef struct TrafficListener {
    void (*hear_identity)(void *context, uint64_t connection, const ScramVerifier *verifier);
    void (*hear_reply)(void *context, uint64_t connection, Message reply);

    /* `reason` is NULL unless an Identify has failed. */
    void (*hear_end)(void *context, uint64_t connection, const Error *reason);

    /* A statement has made this verifier of this password. */
    void (*hear_password)(void *context, const char *password, const char *verifier);

    void *context;
} TrafficListener;

typedef struct Traffic Traffic;

/* The first call makes the driver's Traffic. The others accept NULL for none. */
Performer traffic_perform;

bool traffic_has_connections(const Traffic *traffic);

/* Whether some connection is owed an answer, and the cluster is at work. */
bool traffic_is_busy(const Traffic *traffic);

/* Whether the connection is open, and its node has yet to read some of what it has sent. */
bool traffic_has_unread_input(const Traffic *traffic, uint64_t connection);

/* Breaks every connection. */
void traffic_stop(Traffic *traffic);

/* For the run's tally. */
void traffic_count_statement(Traffic *traffic, const StatementResult *result);
