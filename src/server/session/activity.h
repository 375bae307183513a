/* A node's register of its sessions: their numbers, what each is doing, and how to stop one. */
#pragma once

#include <sys/queue.h>

#include "proto/activity.pb-c.h"
#include "runtime/rpc.h"
#include "server/session/services.h"

/* The register lives in the arena, and borrows the services. Does not yield. */
SessionRegister *session_register_start(const Services *services, Arena *arena);

/* A positive number that names this node, and none of its open sessions. */
uint32_t process_take(SessionRegister *sessions);
NodeId process_node(uint32_t process);

/* The connection that a session serves. */
typedef struct SessionClient {
    uint32_t process;
    const char *address;
    void (*end)(void *context, const Error *reason); /* must cancel the session, and not yield */
    void *context;
} SessionClient;

/* Such a session is not listed until it has logged in. It borrows the address and the context. */
Session *session_open_for(const Services *services, SessionClient client);

/* The rest is for this folder. */

enum {
    SHOWN_STATEMENT_BYTES = 1024
};

typedef struct Activity {
    SessionClient client; /* with no connection, only the process is set */
    bool is_listed;
    bool is_terminated;
    int64_t started; /* a timestamptz, as are the next two */
    int64_t statement_started;
    int64_t call_ended;
    char statement[SHOWN_STATEMENT_BYTES + 1];
    TAILQ_ENTRY(Session) siblings;
} Activity;

/* From an ActivityRequest to ActivityReports, and from a SignalRequest to a SignalResponse. */
extern const RpcMethod activity_method, signal_method;

void activity_open(Session *session, SessionClient client);
void activity_close(Session *session);

/* As a statement starts. Accepts NULL. */
void activity_note_statement(Session *session, const Statement *statement);

/* Both give 57P01 once a session with no connection has been terminated, and the second else
 * `error`. */
Error *activity_start_call(const Session *session, Arena *arena);
Error *activity_end_call(Session *session, Arena *arena, Error *error);
