/* The server that is being checked, and how to reach it. See spec/conformance.md. */
#pragma once

#include <postgresql/libpq-fe.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/list.h"

#define ISOLATION_SETTING "default_transaction_isolation"

/* libpq's connection parameters, in two lists of one length. */
typedef struct Target {
    TextList keywords;
    TextList values;
    const char *printable;   /* a URL that means the same, but holds no secret */
    const char *own_options; /* from the URL or PGOPTIONS, or empty */
    unsigned timeout_seconds;
    TextList settings;    /* NAME=VALUE, that a session starts with unless `own_options` differ */
    bool refuses_options; /* so the settings cannot come with the start-up packet */
    bool refuses_simple;  /* so SQL goes by the extended protocol */
} Target;

/* Whatever is NULL is left to the URL and the PG* variables. */
typedef struct Credentials {
    const char *user;
    const char *password;
    const char *database;
} Credentials;

/* Reads a URI or a string of `key=value` pairs. The error quotes none of it. */
Error *target_parse(Arena *arena, const char *url, unsigned timeout_seconds, Target *target);

/* A refusal has the server's SQLSTATE. On success the caller must PQfinish the connection. */
Error *target_connect(Arena *arena, const Target *target, Credentials credentials,
                      PGconn **connection);

/* The error that `result` holds, or else NULL. No result at all is the connection's failure. */
Error *target_error(Arena *arena, const PGconn *connection, const PGresult *result);

/* False if the connection has failed. It does not wait: target_transfer sends what is left. */
bool target_send(const Target *target, PGconn *connection, const char *sql);

/* Sends and receives what it can, having waited at most so long for the socket. */
void target_transfer(PGconn *connection, int milliseconds);

/* Waits until the data has left, or breaks the connection. Other failures show in COPY's result. */
Error *target_send_copy_data(Arena *arena, const Target *target, PGconn *connection, Bytes data);

/*
 * Waits for the end of what was sent. On success the caller must PQclear `*result`, the last one.
 * Past the timeout it cancels the statement and breaks the connection.
 */
Error *target_await(Arena *arena, const Target *target, PGconn *connection, PGresult **result);

/* Sends SQL of the harness's own and waits. `values`, unless NULL, gets the first column. */
Error *target_execute(Arena *arena, const Target *target, PGconn *connection, const char *sql,
                      TextList *values);

/* Asks the server to stop the connection's statement. Returns within seconds, whatever it does. */
void target_cancel(PGconn *connection);

/* Whether the server says that the session's statement waits for another. `watcher` asks it. */
Error *target_sees_blocked(Arena *arena, const Target *target, PGconn *watcher,
                           const PGconn *connection, bool *is_blocked);

Error *target_silence_error(Arena *arena, const Target *target);

const char *quoted_name(Arena *arena, const char *name);
