/* The server that is being checked, and how to reach it. See spec/conformance.md. */
#pragma once

#include <postgresql/libpq-fe.h>

#include "base/error.h"
#include "base/list.h"

/* libpq's connection parameters, in two lists of one length. */
typedef struct Target {
    TextList keywords;
    TextList values;
    const char *printable; /* a URL that means the same, but holds no secret */
    unsigned timeout_seconds;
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

/* Runs SQL of the harness's own and waits. `values`, unless NULL, gets the first column. */
Error *target_execute(Arena *arena, PGconn *connection, const char *sql, TextList *values);

const char *quoted_name(Arena *arena, const char *name);
