/*
 * What the two kinds of query in PostgreSQL's protocol ask of a session. The rules of session.h
 * hold. An error of any call fails the transaction, as that of a statement would.
 */
#pragma once

#include "server/session/recipient.h"

/* Of the 0A000 that asks a driver to prepare a statement again. */
#define CHANGED_RESULT_MESSAGE "cached plan must not change result type"

/* The simple query: as session_execute, but each statement's result goes to the recipient. */
Error *session_query(Session *session, Arena *arena, const char *sql, Recipient *recipient);

/* Outside BEGIN, the calls below share one transaction, which session_sync commits. */

/* At most one statement. "" names the unnamed one. TYPE_UNKNOWN, or no type, is to be inferred. */
Error *session_parse(Session *session, Arena *arena, const char *name, const char *sql,
                     TypeIdList types);

/* It borrows from the session, until the next call that is not a description. */
typedef struct Description {
    TypeIdList parameter_types;
    bool gives_rows;
    ColumnInfoList columns;
    const Conventions *conventions; /* under which to read parameters */
} Description;

Error *session_describe_statement(Session *session, Arena *arena, const char *name,
                                  Description *description);

/* Copies the values, one for each parameter. `note` is the caller's own: its result formats. */
Error *session_bind(Session *session, Arena *arena, const char *portal, const char *statement,
                    const Value *values, Bytes note);
Error *session_describe_portal(Session *session, Arena *arena, const char *name,
                               Description *description, Bytes *note);

typedef struct Fetch {
    const char *portal;
    uint64_t most_rows;  /* 0 for all */
    bool is_before_sync; /* nothing comes between, so it may commit, and be run again if that fails
                          */
} Fetch;

/* The recipient's start_rows is called on every fetch, and complete unless the portal is suspended.
 */
Error *session_fetch(Session *session, Arena *arena, Fetch fetch, Recipient *recipient,
                     bool *is_suspended);

/* A name that is not in use is no error. */
void session_close_statement(Session *session, const char *name);
void session_close_portal(Session *session, const char *name);

Error *session_sync(Session *session, Arena *arena);

/* For an error that the caller has found itself, such as a malformed parameter. */
void session_fail(Session *session);

/* A start-up parameter, after session_log_in: it becomes the value that RESET goes back to. */
Error *session_configure(Session *session, Arena *arena, const char *name, const char *value);

/* Those of ParameterStatus whose values have changed since the last call: all of them, at first. */
typedef struct ReportedSetting {
    const char *name;
    const char *value;
} ReportedSetting;
typedef LIST(ReportedSetting) ReportedSettingList;
ReportedSettingList session_changed_settings(Session *session, Arena *arena);

/* How long the client may now leave the session idle, or 0 for ever. */
Nanoseconds session_idle_timeout(const Session *session);

/* Stops portals, rolls back, drops temporary tables and closes the session. May yield. */
void session_disconnect(Session *session);

/*
 * Drops the temporary tables of the sessions that ended with a crash of this node. It is to be
 * called on an idle session until it has succeeded once in each run of the node.
 */
Error *session_drop_leftovers(Session *session, Arena *arena);
